#include "variants/pulsar/model/detection.hpp"

#include <fmt/format.h>

#include <bit>
#include <cmath>

#include "reprise/errors.hpp"
#include "variants/pulsar/model/significance.hpp"

namespace reprise::pulsar {
namespace {

// A fundamental below bin 2 has harmonics that share bins. So has one below bin H, in Max's wider windows.
Stage stage_of(const DetectionSpec& spec, int harmonics) {
  const Moments noise = noise_moments(spec.algorithm, harmonics);
  Stage stage{.harmonics = harmonics,
              .first = std::max(spec.range.first, 2 * harmonics * spec.columns_per_bin),
              .end = spec.range.last + 1,
              .mean = static_cast<float>(noise.mean),
              .inverse_deviation = static_cast<float>(1 / std::sqrt(noise.variance))};
  if (!is_fractional(spec.algorithm)) {
    stage.first =
        std::max({pieces(spec.range.first, harmonics), 2, spec.algorithm == Algorithm::Max ? harmonics : 0});
    stage.end /= harmonics;
  }
  return stage;
}

double presto_trials(const DetectionSpec& spec, int harmonics) {
  constexpr double independent_per_row = 2 / 6.95;
  const int bins = (spec.range.last - spec.range.first) / spec.columns_per_bin;
  return std::floor(bins * (spec.shape.rows > 1 ? (spec.shape.rows + 1) * independent_per_row : 1) /
                    harmonics);
}

}  // namespace

Detection::Detection(const DetectionSpec& spec) : plan_{.algorithm = spec.algorithm, .shape = spec.shape} {
  const auto harmonics = static_cast<unsigned>(spec.harmonics);
  if (is_fractional(spec.algorithm) && !std::has_single_bit(harmonics))
    throw InputError(fmt::format("harmonics is {}, but equation 1 sums 1, 2, 4, 8, 16 or 32", harmonics));
  plan_.count = static_cast<int>(std::bit_width(harmonics - 1)) + 1;
  for (int number = 0; number < plan_.count; ++number) {
    const Stage& stage = plan_.stages.at(number) = stage_of(spec, std::min(1 << number, spec.harmonics));
    const double cells = static_cast<double>(spec.shape.rows) * std::max(0, stage.end - stage.first);
    trials_.at(number) = std::max(1.0, spec.cells_are_trials ? cells : presto_trials(spec, stage.harmonics));
    cells_per_trial_ += cells / trials_.at(number);
  }
}

SumPlan Detection::plan(double sigma) const {
  SumPlan plan = plan_;
  for (int number = 0; number < plan.count; ++number) {
    Stage& stage = plan.stages.at(number);
    stage.threshold =
        static_cast<float>(threshold_for(plan.algorithm, stage.harmonics, sigma, trials_.at(number)));
  }
  return plan;
}

double Detection::log_chance(int harmonics, double sum) const {
  return log_tail(plan_.algorithm, harmonics, sum) +
         std::log(trials_.at(&plan_.stage_of(harmonics) - plan_.stages.data()));
}

double Detection::sigma(int harmonics, double sum) const { return sigma_of_tail(log_chance(harmonics, sum)); }

double Detection::false_alarms(double sigma) const {
  return cells_per_trial_ * std::exp(log_normal_tail(sigma));
}

double Detection::sigma_for(double false_alarms) const {
  return cells_per_trial_ > 0 ? sigma_of_tail(std::log(false_alarms / cells_per_trial_)) : 0;
}

}  // namespace reprise::pulsar
