// The two things that can become of a cell's sums. A sink is offered each stage's sum in turn, with a state
// that it may keep between launches and resume.
#pragma once

#include <vector>

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

/// A cell whose sum is over one stage's threshold.
struct Candidate {
  Place place;
  int harmonics = 0;
  float power = 0;

  /// The order of every list: by place, then harmonics.
  friend constexpr bool operator<(const Candidate& first, const Candidate& second) {
    if (first.place.series != second.place.series) return first.place.series < second.place.series;
    if (first.place.row != second.place.row) return first.place.row < second.place.row;
    if (first.place.cell != second.place.cell) return first.place.cell < second.place.cell;
    return first.harmonics < second.harmonics;
  }
};
using Candidates = std::vector<Candidate>;

/// Hands each candidate to `add`.
template <class Add>
struct CandidateSink {
  struct State {};

  Add add;

  REPRISE_HOST_DEVICE void offer(State& /*state*/, const Stage& stage, Place place, float sum) const {
    if (sum > stage.threshold && place.cell >= stage.first) add(Candidate{place, stage.harmonics, sum});
  }
  constexpr void keep(const State& /*state*/, const SumPlan& /*plan*/, Place /*place*/) const {}
  [[nodiscard]] constexpr State resume(const SumPlan& /*plan*/, Place /*place*/) const { return {}; }
};

/// Writes, for every cell, the sum that stands most deviations above noise, and its number of harmonics.
struct BestSink {
  struct State {
    float sum = 0;
    float snr = 0;
    int harmonics = 0;
  };

  float* sums = nullptr;
  std::uint8_t* harmonics = nullptr;

  static constexpr void offer(State& state, const Stage& stage, Place place, float sum) {
    const float snr = stage.snr(sum);
    const bool better = state.harmonics == 0 || (snr > state.snr && place.cell >= stage.first);
    state = {better ? sum : state.sum, better ? snr : state.snr, better ? stage.harmonics : state.harmonics};
  }
  constexpr void keep(const State& state, const SumPlan& plan, Place place) const {
    const std::int64_t index = plan.shape.index(place);
    sums[index] = state.sum;
    harmonics[index] = static_cast<std::uint8_t>(state.harmonics);
  }
  [[nodiscard]] constexpr State resume(const SumPlan& plan, Place place) const {
    const std::int64_t index = plan.shape.index(place);
    return {sums[index], plan.stage_of(harmonics[index]).snr(sums[index]), harmonics[index]};
  }
};

}  // namespace reprise::pulsar
