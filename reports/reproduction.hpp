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

/// Takes values from the passed cases on generated inputs, and from no others.
Lookup lookup_in(const Paper& paper, const std::vector<Case>& cases, bool quick);

/// Every table, published beside measured, with the claims and errata. It reads as plain text and as
/// Markdown.
std::string render_reproduction(const Paper& paper, const std::vector<Case>& cases, bool quick,
                                const std::string& hardware);

}  // namespace reprise
