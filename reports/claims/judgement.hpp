// Judges a paper's claims by one machine's measurements, and gathers what explains each verdict.
#pragma once

#include "reports/claims/evidence.hpp"

namespace reprise {

/// One measure held against one expectation.
struct Test {
  Verdict verdict = Verdict::NotRun;
  Reading reading;
};

struct Judgement {
  struct ShownCause {
    Condition test;
    Estimate measured;
  };

  Verdict verdict = Verdict::NotRun;
  Reading reading;  ///< Its interval also spans the points of an ambiguous sweep.
  bool depends_on_the_reading =
      false;  ///< Those points have different verdicts, so this one is inconclusive.
  std::optional<Reading>
      premise;  ///< It is there only if the premise did not hold, and so decides the verdict.
  std::optional<Test> other_clock;
  std::vector<ShownCause> causes;         ///< Those that explain this verdict, and whose tests passed.
  std::string untested_cause;             ///< Why one that might explain it could not be tested.
  std::vector<std::vector<Test>> sweeps;  ///< In the order of the claim's sweeps and their points.
};

/// The judgement points into the evidence's cases. At the quick sizes, nothing is judged.
Judgement judge(const Claim& claim, const Paper& paper, const Evidence& evidence);

/// Returns the cases that should be timed by a further process: those of an inconclusive verdict that more
/// processes could settle, and any short one that was timed only once for an inconclusive point of a sweep or
/// for a cause in doubt. A case may be listed twice.
std::vector<CaseKey> cases_at_stake(const Paper& paper, const Evidence& evidence);

}  // namespace reprise
