#include "reports/claims/verdicts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <limits>

#include "harness/results/stored_names.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// One process cannot show the noise between processes, so its time is trusted only to within this factor.
// docs/method.md says where the figure comes from.
constexpr double unpooled_allowance = 1.25;

std::optional<Estimate> quantity_of(const Case& one, const Reference& reference) {
  if (const auto timing = one.time_of(reference.quantities)) {
    if (reference.statistic == "mean") return mean_of(timing->samples, one.processes);
    if (reference.statistic == "stdev") return deviation_of(timing->samples, one.processes);
    return median_of(timing->samples, one.processes);
  }
  if (reference.quantities.size() > 1 || !reference.statistic.empty()) return std::nullopt;
  const std::string& name = reference.quantities.front();
  if (const auto metric = find_metric(one, name)) {
    const double margin = 1.96 * metric->standard_error.value_or(0);
    return Estimate{.value = metric->value, .low = metric->value - margin, .high = metric->value + margin};
  }
  const auto parameter =
      one.key.parameters.values.contains(name) ? one.key.parameters.number(name) : std::nullopt;
  return parameter ? std::optional(Estimate::exact(*parameter)) : std::nullopt;
}

bool is_time(const Case& one, const Reference& reference) {
  return one.time_of(reference.quantities) && reference.statistic != "stdev";
}

}  // namespace

std::string to_string(Verdict verdict) {
  constexpr std::array names{"holds", "holds in direction", "reversed", "undecided", "not run"};
  return names.at(static_cast<std::size_t>(verdict));
}

Verdict judge(const Claim& claim, const std::optional<Estimate>& measured) {
  if (!measured) return Verdict::NotRun;
  if (!measured->bounded) return Verdict::Undecided;
  const double least = claim.at_least.value_or(-std::numeric_limits<double>::infinity());
  const double most = claim.at_most.value_or(std::numeric_limits<double>::infinity());
  if (measured->low >= least && measured->high <= most) return Verdict::Holds;
  if (!claim.neutral)
    return measured->high < least || measured->low > most ? Verdict::Reversed : Verdict::Undecided;
  if (measured->low <= *claim.neutral && measured->high >= *claim.neutral) return Verdict::Undecided;
  const bool claims_above = least >= *claim.neutral;
  return claims_above == (measured->low > *claim.neutral) ? Verdict::HoldsInDirection : Verdict::Reversed;
}

std::optional<Estimate> measure(const Claim& claim, const Lookup& lookup) {
  return claim.not_run.empty() ? evaluate(claim.measure, lookup) : std::nullopt;
}

Lookup lookup_in(const Paper& paper, const Evidence& evidence) {
  return [&paper, &evidence](const Reference& reference) -> std::optional<Estimate> {
    const Case* one = evidence.find_case(paper.recipe(reference, evidence.quick));
    if (one == nullptr || one->status != Status::Passed) return std::nullopt;
    if (const auto estimate = quantity_of(*one, reference); estimate || evidence.may_lack_quantities)
      return estimate;
    throw InputError(
        fmt::format("the case '{}' has no stage, metric or parameter '{}'; its result is kept, so mend the "
                    "paper and use --resume",
                    reference.case_name, fmt::join(reference.quantities, "+")));
  };
}

Judgement judge(const Claim& claim, const Paper& paper, const Evidence& evidence) {
  Judgement judgement;
  const Lookup lookup = lookup_in(paper, evidence);
  judgement.measured = measure(claim, [&](const Reference& reference) -> std::optional<Estimate> {
    std::optional<Estimate> plain = lookup(reference);
    const Case* one = evidence.find_case(paper.recipe(reference, evidence.quick));
    if (!plain || !is_time(*one, reference)) return plain;
    judgement.timed.push_back(one->key);
    if (one->process_count() > 1) return plain;
    judgement.rests_on_one_process = true;
    return Estimate{.value = plain->value,
                    .low = std::min(plain->low, plain->value / unpooled_allowance),
                    .high = std::max(plain->high, plain->value * unpooled_allowance)};
  });
  judgement.verdict = judge(claim, judgement.measured);
  return judgement;
}

std::vector<CaseKey> cases_at_stake(const Paper& paper, const Evidence& evidence) {
  std::vector<CaseKey> at_stake;
  for (const Experiment& experiment : paper.experiments) {
    for (const Claim& claim : experiment.claims) {
      if (!measure(claim, lookup_in(paper, evidence))) continue;
      const Judgement judgement = judge(claim, paper, evidence);
      const std::optional<Estimate>& measured = judgement.measured;
      const auto is_within = [&](const std::optional<double>& bound) {
        return measured && bound && measured->low <= *bound && *bound <= measured->high;
      };
      // The wider interval of a divisor may include 0, and then there is no measure at all.
      if (!measured ||
          std::ranges::any_of(std::array{claim.at_least, claim.at_most, claim.neutral}, is_within))
        at_stake.insert(at_stake.end(), judgement.timed.begin(), judgement.timed.end());
    }
  }
  return at_stake;
}

}  // namespace reprise
