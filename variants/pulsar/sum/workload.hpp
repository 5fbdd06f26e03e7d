// The poster's harmonic sums, over a batch of power spectra.
#pragma once

#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

struct HarmonicSum : SumProblem {
  static constexpr const char* name = "harmonic-sum";

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request) { return write_input(load, request); }

  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Series> series(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);
};

}  // namespace reprise::pulsar
