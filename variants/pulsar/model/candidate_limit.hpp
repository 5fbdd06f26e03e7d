#pragma once

#include <string>

#include "reprise/errors.hpp"

namespace reprise::pulsar {

/// A list of candidates grows up to this, which takes 1.3 GB. None is ever cut short.
constexpr std::size_t most_candidates = std::size_t{1} << 26U;

class TooManyCandidates : public InputError {
 public:
  TooManyCandidates()
      : InputError(
            "more than " + std::to_string(most_candidates) +
            " cells are over the threshold; raise sigma, or ignore the interference that causes them") {}
};

}  // namespace reprise::pulsar
