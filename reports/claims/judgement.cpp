#include "reports/claims/judgement.hpp"

#include <algorithm>
#include <numeric>

namespace reprise {
namespace {

Test test_of(const Expectation& expected, Reading reading) {
  Verdict verdict = reading.missing.empty() ? Verdict::Inconclusive : Verdict::NotRun;
  if (reading.measured) verdict = verdict_of(expected, *reading.measured);
  return {.verdict = verdict, .reading = std::move(reading)};
}

// The verdict is Reproduced if the condition holds, and Moot if it fails.
Test test_of(const Condition& condition, const Paper& paper, const Evidence& evidence) {
  Test test =
      test_of({.claimed = condition.limits}, read_expression(condition.measure.expression, paper, evidence));
  if (test.verdict != Verdict::Reproduced && test.verdict != Verdict::Inconclusive &&
      test.verdict != Verdict::NotRun)
    test.verdict = Verdict::Moot;
  return test;
}

Test test_of(const Sweep::Point& point, const Paper& paper, const Evidence& evidence) {
  Test test = test_of(point.expected, read_expression(point.expression, paper, evidence));
  if (!point.premise || test.verdict == Verdict::NotRun) return test;
  const Test premise = test_of(*point.premise, paper, evidence);
  if (premise.verdict != Verdict::Reproduced) test.verdict = premise.verdict;
  test.reading.missing = premise.reading.missing;
  return test;
}

void span_readings(Judgement& judgement, const Claim& claim, const std::vector<Test>& readings) {
  std::optional<Estimate>& measured = judgement.reading.measured;
  if (!measured) return;
  std::set<Verdict> verdicts{judgement.verdict};
  for (const Test& other : readings) {
    const Estimate own = other.reading.measured.value_or(Estimate{.bounded = false});
    measured->low = std::min(measured->low, own.low);
    measured->high = std::max(measured->high, own.high);
    measured->bounded = measured->bounded && own.bounded;
    verdicts.insert(other.verdict);
  }
  verdicts.erase(Verdict::Inconclusive);
  judgement.depends_on_the_reading = judgement.depends_on_the_reading || verdicts.size() > 1;
  judgement.verdict = verdict_of(claim.expected, *measured);
}

bool explains(const Cause& cause, Verdict verdict) { return std::ranges::count(cause.explains, verdict) > 0; }

// Going from three processes to five halves Student's interval. If even that would leave the claim open, the
// noise is too great for its bands, or the value lies on an edge.
bool could_be_settled(const Claim& claim, const Judgement& judgement, const Paper& paper,
                      const Evidence& evidence) {
  const Reading own = read_expression(claim.measure.expression, paper, evidence);
  const bool is_early =
      std::ranges::any_of(own.timed, [](const Case* one) { return one->process_count() < 3; });
  if (is_early || judgement.premise || !own.measured) return true;
  Estimate hoped = Estimate::exact(own.measured->value);
  const auto span = [&](const Estimate& measured) {
    hoped.low = std::min(hoped.low, std::midpoint(measured.low, measured.value));
    hoped.high = std::max(hoped.high, std::midpoint(measured.value, measured.high));
  };
  span(*own.measured);
  for (std::size_t k = 0; k < claim.sweeps.size(); ++k) {
    for (const Test& point : judgement.sweeps[k]) {
      if (claim.sweeps[k].ambiguous && point.reading.measured) span(*point.reading.measured);
    }
  }
  return verdict_of(claim.expected, hoped) != Verdict::Inconclusive;
}

}  // namespace

Judgement judge(const Claim& claim, const Paper& paper, const Evidence& evidence) {
  if (!claim.not_run.empty()) return {.reading = {.missing = claim.not_run}};
  Test main = test_of(claim.expected, read_expression(claim.measure.expression, paper, evidence));
  if (evidence.quick) {
    // Reading the expressions finds a misspelt quantity, which is one purpose of a quick run.
    for (const std::string& expression : claim.explaining_expressions())
      read_expression(expression, paper, evidence);
    return {};
  }
  Judgement judgement{.verdict = main.verdict, .reading = std::move(main.reading)};
  if (judgement.verdict == Verdict::NotRun) return judgement;
  for (const Sweep& sweep : claim.sweeps) {
    auto& tests = judgement.sweeps.emplace_back();
    for (const Sweep::Point& point : sweep.points) tests.push_back(test_of(point, paper, evidence));
    if (!sweep.ambiguous) continue;
    if (const auto lacking = std::ranges::find(tests, Verdict::NotRun, &Test::verdict);
        lacking != tests.end())
      return {.reading = {.missing = lacking->reading.missing}};
    span_readings(judgement, claim, tests);
  }
  if (Test premise =
          claim.premise ? test_of(*claim.premise, paper, evidence) : Test{.verdict = Verdict::Reproduced};
      premise.verdict != Verdict::Reproduced) {
    if (premise.verdict == Verdict::NotRun) return {.reading = {.missing = premise.reading.missing}};
    judgement.verdict = premise.verdict;
    judgement.premise = std::move(premise.reading);
    return judgement;
  }
  if (judgement.verdict != Verdict::Moot && judgement.reading.clock &&
      judgement.reading.has_only_whole_runs) {
    const Clock other = judgement.reading.clock == Clock::Cold ? Clock::Warm : Clock::Cold;
    judgement.other_clock =
        test_of(claim.expected, read_expression(claim.measure.expression, paper, evidence, other));
  }
  for (const Cause& cause : claim.causes) {
    if (!explains(cause, judgement.verdict)) continue;
    const Test test = test_of(cause.test, paper, evidence);
    if (test.verdict == Verdict::NotRun) judgement.untested_cause = test.reading.missing;
    if (const auto& measured = test.reading.measured; measured && test.verdict == Verdict::Reproduced)
      judgement.causes.push_back({.test = cause.test, .measured = *measured});
  }
  return judgement;
}

std::vector<CaseKey> cases_at_stake(const Paper& paper, const Evidence& evidence) {
  std::vector<CaseKey> at_stake;
  // A sweep or a cause only explains a verdict, so it is not worth repeating a run that takes many seconds.
  const auto add_if_open = [&](const Test& test) {
    constexpr double longest_s = 5;
    std::vector<const Case*> once = test.reading.timed;
    std::erase_if(once, [](const Case* one) { return one->process_count() > 1; });
    if (test.verdict != Verdict::Inconclusive ||
        std::ranges::any_of(once, [](const Case* one) { return one->total.median > longest_s; }))
      return;
    for (const Case* one : once) at_stake.push_back(one->key);
  };
  for (const Experiment& experiment : paper.experiments) {
    for (const Claim& claim : experiment.claims) {
      const Judgement judgement = judge(claim, paper, evidence);
      if (judgement.verdict == Verdict::Inconclusive && !judgement.depends_on_the_reading &&
          could_be_settled(claim, judgement, paper, evidence)) {
        for (const Case* one : (judgement.premise ? *judgement.premise : judgement.reading).timed)
          at_stake.push_back(one->key);
      }
      for (const auto& sweep : judgement.sweeps) {
        for (const Test& point : sweep) add_if_open(point);
      }
      for (const Cause& cause : claim.causes) {
        if (explains(cause, judgement.verdict)) add_if_open(test_of(cause.test, paper, evidence));
      }
    }
  }
  return at_stake;
}

}  // namespace reprise
