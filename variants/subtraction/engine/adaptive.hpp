// A subtraction that suits itself to the images, as `reprise subtract` does.
#pragma once

#include <functional>

#include "variants/subtraction/engine/diagnosis.hpp"
#include "variants/subtraction/engine/planning.hpp"

namespace reprise::subtraction {

/// Runs the pipeline on some backend.
using RunPipeline = std::function<Difference(const Pair&)>;

struct JudgedDifference {
  Difference output;
  Diagnosis diagnosis;
  std::array<double, 2> seeing{};  ///< By Side, in pixels.
  std::vector<std::string> notes;
};

/// Subtracts with the options as they are, and judges the result. Throws InputError.
JudgedDifference subtract_as_given(const Pair& pair, const RunPipeline& run);

/// Masks cosmic rays, repairs scattered bad pixels, plans the fit, and tries other orders if it is poor. This
/// changes the pair's pixels, and leaves the model that was used in its options. Throws InputError.
JudgedDifference subtract_adaptively(Pair& pair, const GivenSettings& given, bool masks_cosmic_rays,
                                     const RunPipeline& run, const ExposureSurvey* of_template = nullptr);

}  // namespace reprise::subtraction
