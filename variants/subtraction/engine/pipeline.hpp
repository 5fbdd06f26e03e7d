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

/// Why a centre that the user gave cannot serve; empty if it can.
std::string why_unusable(const Pair& pair, Point centre);

}  // namespace reprise::subtraction
