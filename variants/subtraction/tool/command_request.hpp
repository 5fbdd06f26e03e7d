// What `reprise subtract` asks for, whether for one frame, for a batch or under --sustain.
#pragma once

#include "variants/subtraction/engine/whole_subtraction.hpp"
#include "variants/subtraction/tool/request.hpp"

namespace reprise::subtraction {

/// A request that still lacks its images, its products and its backend. A parameter that `was_given` stands,
/// and the others suit themselves to the images. `noises` and `masks` are indexed by Side, and may be empty.
/// `centres` is a file of stars to fit, or empty. Throws InputError.
SubtractRequest command_request(const Parameters& parameters,
                                const std::function<bool(const std::string&)>& was_given, const Path& centres,
                                const std::array<std::string, 2>& noises = {},
                                const std::array<std::string, 2>& masks = {});

/// One job of a batch: subtract_files(), with the template taken from `templates`.
SubtractReport subtract_frame(SubtractRequest request, PreparedTemplates& templates, Outputs& outputs);

}  // namespace reprise::subtraction
