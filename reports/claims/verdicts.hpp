// Judges a paper's claims by one machine's measurements.
#pragma once

#include <array>

#include "harness/results/case.hpp"
#include "reports/claims/paper.hpp"

namespace reprise {

enum class Verdict : char { Holds, HoldsInDirection, Reversed, Undecided, NotRun };
inline constexpr std::array<Verdict, 5> all_verdicts{Verdict::Holds, Verdict::HoldsInDirection,
                                                     Verdict::Reversed, Verdict::Undecided, Verdict::NotRun};

std::string to_string(Verdict verdict);

/// A verdict rests on the whole interval, never on the value alone.
Verdict judge(const Claim& claim, const std::optional<Estimate>& measured);

/// Evaluates the claim's expression. The result is empty if the claim cannot be tested, or a value is
/// missing.
std::optional<Estimate> measure(const Claim& claim, const Lookup& lookup);

/// Finds the case that a recipe stands for, or returns null.
using CaseFinder = std::function<const Case*(const CaseRecipe&)>;

/// The measurements that one machine offers for a paper.
struct Evidence {
  CaseFinder find_case;
  bool quick = false;  ///< The cases have the paper's quick sizes.
  /// If a passed case lacks a quantity, count it as not run, because the result may be from another release.
  /// Otherwise a missing quantity is a mistake in the paper, and throws InputError.
  bool may_lack_quantities = false;
};

/// Returns a lookup that takes values from passed cases only. `paper` and `evidence` must outlive it.
Lookup lookup_in(const Paper& paper, const Evidence& evidence);

struct Judgement {
  Verdict verdict = Verdict::NotRun;
  std::optional<Estimate> measured;
  std::vector<CaseKey> timed;  ///< The cases whose times it uses.
  /// One of those was timed by a single process, and its interval has been widened for that.
  bool rests_on_one_process = false;
};

Judgement judge(const Claim& claim, const Paper& paper, const Evidence& evidence);

/// Returns the timed cases of every claim whose verdict is still open, as its interval includes one of the
/// claim's limits. A case may be listed twice.
std::vector<CaseKey> cases_at_stake(const Paper& paper, const Evidence& evidence);

}  // namespace reprise
