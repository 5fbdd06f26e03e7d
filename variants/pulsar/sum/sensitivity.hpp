// How well an output recovers the pulsars that were put into its input.
#pragma once

#include "variants/pulsar/sum/problem.hpp"

namespace reprise::pulsar {

/// From best sums, `recovered_snr` and the `best_harmonics` that gave it; from candidates, `detected_share`.
/// Each is a mean over the series, with its standard error.
Metrics sensitivity_metrics(const SumProblem::Input& input, const SumProblem::Output& output);

/// The same for each point of a sweep.
std::vector<Series> sensitivity_curves(const SumProblem::Input& input, const SumProblem::Output& output);

}  // namespace reprise::pulsar
