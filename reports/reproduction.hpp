// A paper held against a result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "reports/document.hpp"
#include "reports/paper.hpp"

namespace reprise {

enum class Verdict : char { Holds, HoldsInDirection, Reversed, Undecided, NotRun };

std::string to_string(Verdict verdict);

/// A verdict rests on the whole interval, never on the value alone.
Verdict judge(const Claim& claim, const std::optional<Estimate>& measured);

/// Empty for a claim that cannot be tested, or whose cases did not all pass.
std::optional<Estimate> measure(const Claim& claim, const Lookup& lookup);

/// The case that a recipe stands for, once its other parameters have their defaults; null if there is none.
using CaseFinder = std::function<const Case*(const CaseRecipe&)>;

/// One machine's cases for a paper.
struct Witness {
  std::string name;
  std::string hardware;
  CaseFinder find_case;
  bool quick = false;
  std::string program = "reprise";
  /// A quantity that a case lacks is then "not run", as in a result of another release, and no mistake in the
  /// paper.
  bool may_lack_quantities = false;
};

/// Takes values from passed cases, and from no others. Throws InputError for a quantity that one must not
/// lack.
Lookup lookup_in(const Paper& paper, const Witness& witness);

/// The cases with one launch whose further launches could change a verdict. A case may be listed twice.
std::vector<CaseKey> cases_at_stake(const Paper& paper, const Witness& witness);

/// Every table, published beside measured, with the figures, claims and errata, under a heading of `level`.
void add_reproduction(Document& document, const Paper& paper, const std::vector<Witness>& witnesses,
                      int level);

/// A row for each claim, and a column for each machine.
Grid verdict_grid(const Paper& paper, const std::vector<Witness>& witnesses);

/// A row for each machine, with the number of each verdict. An empty grid gets its heading first.
void add_tallies(Grid& grid, const Paper& paper, const std::vector<Witness>& witnesses);

}  // namespace reprise
