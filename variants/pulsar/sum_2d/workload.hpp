// Equation 1 over the planes of frequency and acceleration that a Fourier-domain acceleration search makes.
#pragma once

#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

struct HarmonicSum2d : SumProblem {
  static constexpr const char* name = "harmonic-sum-2d";

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request) { return write_input(load, request); }
};

}  // namespace reprise::pulsar
