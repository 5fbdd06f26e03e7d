// Finds the values of a paper's expressions in one machine's cases.
#pragma once

#include <set>

#include "harness/results/case.hpp"
#include "reports/claims/paper.hpp"

namespace reprise {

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

/// Whether the reference is to a time of the case, on either clock.
bool is_time(const Case& passed, const Reference& reference);

/// An expression's value as a verdict may trust it.
struct Reading {
  std::optional<Estimate> measured;  ///< Empty if a value is missing, or if a divisor may be 0.
  std::string missing;               ///< Which value is missing, and why.
  std::optional<Clock> clock;        ///< Empty if the expression has no time in it.
  bool has_only_whole_runs = true;   ///< None of its times is a stage's, so it can be read on either clock.
  std::vector<const Case*> timed;    ///< The cases whose times it uses.
  std::set<std::string> stages;      ///< The stages of those times, with "total" for a whole run.
  /// One of those was timed by a single process, and its interval has been widened for that.
  bool rests_on_one_process = false;
  std::set<std::string> caveats;  ///< How this result's cases differ from those that the paper asks for.
};

/// If `clock` is given, every whole run's time is taken on that, whichever the expression names.
Reading read_expression(const std::string& expression, const Paper& paper, const Evidence& evidence,
                        std::optional<Clock> clock = std::nullopt);

}  // namespace reprise
