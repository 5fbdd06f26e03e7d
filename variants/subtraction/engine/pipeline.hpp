// What a caller of the pipeline needs to know about its failures.
#pragma once

#include "reprise/errors.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// The substamps cannot determine a kernel that varies this much. A lower order may do.
class TooFewSubstamps : public InputError {
 public:
  using InputError::InputError;
};

/// No kernel turns one image into the other, as when they show different fields.
class UnlikeImages : public InputError {
 public:
  using InputError::InputError;
};

/// The message for images in which no star was found. `is_starless` is indexed by Side.
std::string why_no_stars(const Pair& pair, std::array<bool, 2> is_starless, double threshold);

}  // namespace reprise::subtraction
