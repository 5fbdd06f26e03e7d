// A drawn pattern is symmetric, so the definition compares numbers that are equal but for rounding: a
// gradient lies on the edge between two bins of angle, or two samples are the same extremum. Either outcome
// is right, and a pattern that repeats has the same tie at every keypoint.
#pragma once

#include "variants/pcasift/model/job.hpp"

namespace reprise::pcasift {

/// The definition's features of one image, with each tie decided as it is in `actual`. Ties are found in the
/// definition's own pyramid, and `actual` only chooses among their outcomes. Whatever no tie explains stays
/// as it is in `expected`. Both must be in order.
Features decide_ties(const PcaSift::Input& input, const Frame& frame, std::span<const Feature> expected,
                     std::span<const Feature> actual);

}  // namespace reprise::pcasift
