#include "variants/pulsar/sum/sensitivity.hpp"

#include <cmath>

namespace reprise::pulsar {
namespace {

struct Mean {
  double count = 0;
  double sum = 0;
  double squares = 0;

  void add(double value) {
    count += 1;
    sum += value;
    squares += value * value;
  }
  [[nodiscard]] double value() const { return sum / count; }
  [[nodiscard]] double error() const {
    return std::sqrt(std::max(0.0, squares - sum * value()) / (count * (count - 1)));
  }
};

// A pulsar is looked for in the two cells on either side of its true place, at each stage.
std::map<std::string, double> recovery_of(const SumProblem::Input& input, const SumProblem::Output& output,
                                          int series) {
  const SumPlan& plan = input.plan;
  float snr = -INFINITY;
  int harmonics = 0;
  bool detected = false;
  for (const Stage& stage : std::span(plan.stages).first(plan.count)) {
    const auto below = static_cast<int>(input.injections[series].bin *
                                        (is_fractional(plan.algorithm) ? stage.harmonics : 1));
    for (Place place{series, 0, below}; place.cell < std::min(below + 2, stage.end); ++place.cell) {
      if (!input.best) {
        detected = detected || std::ranges::binary_search(output.candidates,
                                                          Candidate{place, stage.harmonics, 0}, std::less());
        continue;
      }
      const std::int64_t index = plan.shape.index(place);
      const float found = plan.stage_of(output.harmonics[index]).snr(output.sums[index]);
      harmonics = found > snr ? output.harmonics[index] : harmonics;
      snr = std::max(snr, found);
    }
  }
  if (input.best) return {{"recovered_snr", snr}, {"best_harmonics", harmonics}};
  return {{"detected_share", detected ? 1 : 0}};
}

// For each quantity, a mean for each of `points`.
std::map<std::string, std::vector<Mean>> means_of(const SumProblem::Input& input,
                                                  const SumProblem::Output& output, std::size_t points) {
  std::map<std::string, std::vector<Mean>> means;
  for (int series = 0; series < std::ssize(input.injections) && points > 0; ++series) {
    for (const auto& [name, value] : recovery_of(input, output, series)) {
      means[name].resize(points);
      means[name][input.injections[series].point % points].add(value);
    }
  }
  return means;
}

}  // namespace

Metrics sensitivity_metrics(const SumProblem::Input& input, const SumProblem::Output& output) {
  Metrics metrics;
  // The points of a sweep are fixed, so only the scatter within each is an error.
  for (const auto& [name, means] :
       means_of(input, output, std::max<std::size_t>(1, input.sweep.points.size()))) {
    const auto points = static_cast<double>(means.size());
    double error = 0;
    for (const Mean& mean : means) {
      metrics[name].value += mean.value() / points;
      error = std::hypot(error, mean.error() / points);
    }
    if (means[0].count > 1) metrics[name].standard_error = error;
  }
  return metrics;
}

std::vector<Series> sensitivity_curves(const SumProblem::Input& input, const SumProblem::Output& output) {
  std::vector<Series> curves;
  for (const auto& [name, means] : means_of(input, output, input.sweep.points.size())) {
    Series& curve =
        curves.emplace_back(Series{.name = name, .x_label = input.sweep.label, .x = input.sweep.points});
    for (const Mean& mean : means) {
      curve.y.push_back(mean.value());
      curve.error.push_back(mean.error());
    }
  }
  return curves;
}

}  // namespace reprise::pulsar
