#include "harness/checks.hpp"

#include <fmt/format.h>

#include <complex>
#include <numbers>

#include "harness/results/statistics.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

constexpr const char* transforms_differ =
    "FFTW and cuFFT round differently, by about 1e-6 of the largest amplitude";

double sigma_margin(double sigma) { return 0.01 + 1e-3 * sigma; }

// Those of `wanted` that `found` lacks, but for any that rounding could put under the threshold. Neighbouring
// cells or trials can tie, so a partner need only be as significant, and within a bin and two trials.
Check count_unpaired(const char* name, const SearchPlan& plan, const std::vector<Finding>& wanted,
                     std::vector<Finding> found) {
  std::ranges::sort(found, {}, &Finding::frequency_hz);
  Check check{name, 0, 0, transforms_differ};
  const auto trial_of = [&](const Finding& one) {
    return std::ranges::lower_bound(plan.dms, one.dm) - plan.dms.begin();
  };
  const double bin_hz = 1 / plan.seconds;
  for (const Finding& one : wanted) {
    const auto first = std::ranges::lower_bound(found, one.frequency_hz - bin_hz, {}, &Finding::frequency_hz);
    const auto end = std::ranges::upper_bound(found, one.frequency_hz + bin_hz, {}, &Finding::frequency_hz);
    const auto is_partner = [&](const Finding& other) {
      return std::abs(other.sigma - one.sigma) <= sigma_margin(one.sigma) && std::abs(other.z - one.z) <= 2 &&
             std::abs(trial_of(other) - trial_of(one)) <= 2;
    };
    if (one.sigma < plan.sigma + sigma_margin(plan.sigma) || std::any_of(first, end, is_partner)) continue;
    if (++check.value == 1)
      check.where = fmt::format("{} Hz, z {}, DM {}, {} sigma", one.frequency_hz, one.z, one.dm, one.sigma);
  }
  return check;
}

std::vector<double> dedispersed(const PulsarSearch::Input& input, double dm) {
  const Observation& observation = input.observation;
  std::vector<double> series(input.plan.samples);
  for (std::size_t channel = 0; channel < static_cast<std::size_t>(observation.channels()); ++channel) {
    const std::size_t delay =
        observation.channels() > 1 ? delay_at(dm, input.plan.delays_per_dm[channel]) : 0;
    for (std::size_t time = 0; time < series.size(); ++time) {
      const std::size_t index = channel * observation.samples + (time + delay) % observation.samples;
      series[time] += observation.bytes.empty() ? observation.values[index]
                                                : static_cast<float>(observation.bytes[index]);
    }
  }
  return series;
}

// The level of a trial's middle run, by a direct transform.
double direct_level(const PulsarSearch::Input& input, double dm) {
  const SearchPlan& plan = input.plan;
  const Bins run = plan.runs[plan.runs.size() / 2];
  const bool is_spectrum = input.observation.kind == Observation::Kind::Spectrum;
  const std::vector<double> series = dedispersed(input, dm);
  std::vector<std::complex<double>> amplitudes(run.count());
  std::vector<std::complex<double>> turns;
  for (std::size_t bin = run.first; bin < static_cast<std::size_t>(run.end); ++bin) {
    if (is_spectrum) amplitudes[turns.size()] = {series[2 * bin], series[2 * bin + 1]};
    turns.push_back(std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin) / plan.samples));
  }
  for (std::size_t time = 0; time < series.size() && !is_spectrum; ++time) {
    for (std::size_t k = 0; k < turns.size(); ++k) amplitudes[k] = amplitudes[k] * turns[k] + series[time];
  }
  std::vector<double> powers(amplitudes.size());
  std::ranges::transform(amplitudes, powers.begin(),
                         [](std::complex<double> amplitude) { return std::norm(amplitude); });
  return median(powers) / std::numbers::ln2;
}

}  // namespace

Checks PulsarSearchWorkload::check(const Input& input, const Output& reference, const Output& output) {
  ErrorTally levels(reference.trials.size());
  ErrorTally cells(reference.trials.size());
  for (std::size_t trial = 0; trial < reference.trials.size(); ++trial) {
    const TrialRecord& expected = reference.trials[trial];
    levels.add(trial, expected.level, output.trials[trial].level, expected.level);
    const auto count = static_cast<double>(expected.cells);
    cells.add(trial, count, static_cast<double>(output.trials[trial].cells), 2 + count / 500);
  }
  Checks checks = check_alone(input, {output.findings, {}});
  checks.push_back(levels.worst("noise_level", 1e-3, transforms_differ));
  checks.push_back(cells.worst("cells_over_threshold", 1,
                               "a trial's count, in units of 2 + 0.2%: a few are within rounding of it"));
  if (!checks.front().passed()) return checks;
  checks.push_back(count_unpaired("candidates_missed", input.plan, reference.findings, output.findings));
  checks.push_back(count_unpaired("candidates_added", input.plan, output.findings, reference.findings));
  return checks;
}

Checks PulsarSearchWorkload::check_alone(const Input& input, const Output& output) {
  const SearchPlan& plan = input.plan;
  Check list{"candidates_unsound", 0, 0, "they are in order, and sigma follows from power and harmonics"};
  double before = INFINITY;
  for (const Finding& one : output.findings) {
    const bool is_sound =
        one.frequency_hz > 0 && one.harmonics >= 1 && one.harmonics <= plan.sums.harmonics() &&
        one.power > 0 && one.sigma <= before && one.sigma > plan.sigma - 1e-3 &&
        std::ranges::binary_search(plan.dms, one.dm) &&
        std::abs(one.sigma - plan.detection.sigma(static_cast<int>(one.harmonics), one.power)) < 1e-6;
    list.value += is_sound ? 0 : 1;
    before = one.sigma + 1e-6;
  }
  if (output.trials.empty()) return {list};
  ErrorTally level(1);
  const double expected = direct_level(input, plan.dms.back());
  level.add(0, expected, output.trials.back().level, expected);
  return {list, level.worst("noise_level_against_formula", 1e-3, "the FFT is in single precision")};
}

}  // namespace reprise::pulsar
