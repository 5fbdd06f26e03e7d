#include "harness/checks.hpp"

#include <fmt/format.h>

#include "variants/pulsar/cpu/cleaning_steps.hpp"
#include "variants/pulsar/engine/cleaning.hpp"
#include "variants/pulsar/search/cleaning_checks.hpp"
#include "variants/pulsar/search/direct_search.hpp"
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

Check count_unsound(const SearchPlan& plan, const std::vector<Finding>& findings) {
  Check list{"candidates_unsound", 0, 0, "they are in order, and sigma follows from power and harmonics"};
  double before = INFINITY;
  for (const Finding& one : findings) {
    const bool is_sound =
        one.frequency_hz > 0 && one.harmonics >= 1 && one.harmonics <= plan.sums.harmonics() &&
        one.power > 0 && one.sigma <= before && one.sigma > plan.sigma - 1e-3 &&
        std::ranges::binary_search(plan.dms, one.dm) &&
        std::abs(one.sigma - plan.detection.sigma(static_cast<int>(one.harmonics), one.power)) < 1e-6;
    list.value += is_sound ? 0 : 1;
    before = one.sigma + 1e-6;
  }
  return list;
}

// `observation` holds the samples that were dedispersed.
Checks check_search(const Observation& observation, const SearchPlan& plan,
                    const PulsarSearch::Output& output) {
  ErrorTally level(1);
  const double expected = direct_level(observation, plan, plan.dms.back());
  level.add(0, expected, output.trials.empty() ? NAN : output.trials.back().level, expected);
  Checks checks{count_unsound(plan, output.findings),
                level.worst("noise_level_against_formula", 1e-3, "the FFT is in single precision")};
  // A signal may have been dropped because the user asked to ignore its frequency.
  if (!output.findings.empty() || !plan.ignored.empty()) return checks;
  checks.push_back({"cells_without_a_candidate", static_cast<double>(output.cells()), 0,
                    "sifting always keeps the best cell"});
  checks.push_back({"signal_overlooked", strongest_signal(observation, plan), 2,
                    "the largest direct sum of powers, in thresholds; its levels of noise are rough"});
  return checks;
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
  Checks checks{count_unsound(input.plan, output.findings)};
  if (input.plan.cleans)
    std::ranges::copy(compare_cleanings(reference.cleaning, output.cleaning), std::back_inserter(checks));
  checks.push_back(levels.worst("noise_level", 1e-3, transforms_differ));
  checks.push_back(cells.worst("cells_over_threshold", 1,
                               "a trial's count, in units of 2 + 0.2%: a few are within rounding of it"));
  if (!checks.front().passed()) return checks;
  std::ranges::copy(check_findings(input, reference, output.findings), std::back_inserter(checks));
  return checks;
}

Checks PulsarSearchWorkload::check_findings(const Input& input, const Output& reference,
                                            const std::vector<Finding>& findings) {
  return {count_unpaired("candidates_missed", input.plan, reference.findings, findings),
          count_unpaired("candidates_added", input.plan, findings, reference.findings)};
}

Checks PulsarSearchWorkload::check_alone(const Input& input, const Output& output) {
  if (!input.plan.cleans) return check_search(input.observation, input.plan, output);
  CpuCleaningSteps cleaned(input.observation, /*editable=*/nullptr, /*parallel=*/true);
  clean(cleaned, input.observation, input.plan.settings.cleaning);
  Checks checks = check_search(cleaned.current(), input.plan, output);
  checks.push_back(count_unreported_changes(input.observation, cleaned.current(), output.cleaning));
  return checks;
}

}  // namespace reprise::pulsar
