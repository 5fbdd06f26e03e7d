// The sentences about a claim, which the page, the terminal and the JSON share.
#pragma once

#include "reports/claims/reproduction.hpp"

namespace reprise {

/// The machine's name, with a remark if it ran the quick sizes.
std::string name_of(const PaperOutcome& outcome);
/// Gives " on NAME", unless there is only one machine.
std::string where_is(const PaperOutcome& outcome, const std::vector<PaperOutcome>& all);

/// Says that the quick sizes get no verdicts, and where to find some.
std::string quick_notice(const Paper& paper, const std::string& where);

/// What the paper says, such as "4x to 5x", "at most 1.10x" or "above 1x".
std::string published_text(const Expectation& expected, const std::string& unit);
/// A value with its interval, such as "6.91x (6.50x to 7.34x)".
std::string measured_text(const Estimate& measured, const std::string& unit);

/// The measure in words, and the bands that decide its verdict.
std::string test_text(const Claim& claim);
/// What was measured, on both clocks where it can be.
std::string result_text(const Claim& claim, const Judgement& judgement);

/// Whether an inconclusive claim's interval still excludes what the paper says.
bool is_published_size_ruled_out(const Claim& claim, const Judgement& judgement);

/// Why the claim has its verdict, with the measurement that shows it. It is empty for a reproduced claim.
std::vector<std::string> reasons_for(const Claim& claim, const Judgement& judgement);

/// Where along a sweep the verdict changes. It is empty if under two of the points have a verdict.
std::string flips_of(const Sweep& sweep, const std::vector<Test>& points);

/// The departures from the paper that affect the claim's figure in this outcome.
std::vector<Departure> departures_of(const Claim& claim, const Paper& paper, const PaperOutcome& outcome);

}  // namespace reprise
