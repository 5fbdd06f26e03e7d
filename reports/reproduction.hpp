// A paper held against a result.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "harness/results/case.hpp"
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

/// Takes values from passed cases, and from no others. Throws InputError for a quantity that one lacks.
Lookup lookup_in(const Paper& paper, const CaseFinder& find_case, bool quick);

/// Every table, published beside measured, with the claims and errata. It reads as plain text and as
/// Markdown.
std::string render_reproduction(const Paper& paper, const CaseFinder& find_case, bool quick,
                                const std::string& hardware);

}  // namespace reprise
