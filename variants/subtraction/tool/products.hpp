#pragma once

#include "variants/subtraction/tool/request.hpp"

namespace reprise::subtraction {

/// Throws InputError if an output cannot be written, or would replace an input or another output.
void require_safe_outputs(const SubtractRequest& request);

/// Writes every product, with HOTPANTS's header keywords, and only then gives any of them its name.
void write_products(const SubtractRequest& request, const FitsHeader& science_header,
                    const Difference& output, SubtractReport& report);

}  // namespace reprise::subtraction
