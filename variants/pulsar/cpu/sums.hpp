// The harmonic sums on the CPU. Each takes a batch of powers, and gives every cell's best sum or the
// candidates.
#pragma once

#include "support/host_array.hpp"
#include "variants/pulsar/model/screen.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

/// One cell after another, by the definition.
class PlainSums {
 public:
  explicit PlainSums(bool parallel) : parallel_(parallel) {}

  void best(const SumPlan& plan, const float* powers, BestSink sink) const;
  /// Throws TooManyCandidates.
  [[nodiscard]] Candidates candidates(const SumPlan& plan, const float* powers) const;

 private:
  bool parallel_;
};

/// Sums with vector instructions, and only the cells that pass the screen of model/screen.hpp. Later plans
/// may differ from the first only in having fewer series.
class FastSums {
 public:
  explicit FastSums(const SumPlan& plan) : screen_(choose_screen(plan)) {}

  static void best(const SumPlan& plan, const float* powers, BestSink sink);
  /// Throws TooManyCandidates.
  [[nodiscard]] Candidates candidates(const SumPlan& plan, const float* powers);

 private:
  Screen screen_;
  HostArray<std::uint8_t> bytes_;
};

}  // namespace reprise::pulsar
