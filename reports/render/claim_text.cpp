#include "reports/render/claim_text.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include <algorithm>
#include <cmath>

#include "reports/render/document.hpp"

namespace reprise {
namespace {

// Three digits cannot tell 1.004 from 1.001, and verdicts near no effect turn on the fourth.
std::string figure_text(double value, const std::string& unit) {
  const bool is_near_1 = unit == "x" && value != 1 && value > 0.9995 && value < 1.0095;
  return is_near_1 ? fmt::format("{:.3f}x", value) : format_value(value, unit);
}

std::string band_text(Band band, const std::string& unit) {
  if (std::isinf(band.high)) return "at least " + figure_text(band.low, unit);
  if (std::isinf(band.low)) return "at most " + figure_text(band.high, unit);
  return figure_text(band.low, unit) + (band.high > band.low ? " to " + figure_text(band.high, unit) : "");
}

std::string shown_by(const Measure& measure, const std::optional<Estimate>& measured) {
  return fmt::format("Measured as {}: {}.", measure.meaning,
                     measured ? measured_text(*measured, measure.unit) : "too uncertain to give");
}

// The verdict on each reading of an ambiguous claim. It is empty if they are all the same.
std::string unlike_readings(const Claim& claim, const Judgement& judgement) {
  std::vector<std::string> readings;
  std::set<Verdict> verdicts;
  for (std::size_t k = 0; k < judgement.sweeps.size(); ++k) {
    for (std::size_t n = 0; claim.sweeps[k].ambiguous && n < judgement.sweeps[k].size(); ++n) {
      const Verdict verdict = judgement.sweeps[k][n].verdict;
      verdicts.insert(verdict);
      readings.push_back(fmt::format("'{}' ({})", to_string(verdict), claim.sweeps[k].points[n].label));
    }
  }
  return verdicts.size() > 1 ? fmt::to_string(fmt::join(readings, " or ")) : "";
}

std::string why_inconclusive(const Claim& claim, const Judgement& judgement) {
  const std::optional<Estimate>& measured = judgement.reading.measured;
  if (!measured) return "The measure divides by a figure that may be 0.";
  if (!measured->bounded) return "One sample gives no interval.";
  if (const std::string readings = unlike_readings(claim, judgement); !readings.empty())
    return "The paper can be read in more than one way, and the interval spans them all. The verdict would "
           "be " +
           readings + '.';
  if (judgement.depends_on_the_reading)
    return "The paper can be read in more than one way, and the readings have different verdicts.";
  const Verdict at_low = verdict_of(claim.expected, Estimate::exact(measured->low));
  const Verdict at_high = verdict_of(claim.expected, Estimate::exact(measured->high));
  std::string text =
      at_low == at_high || at_low == Verdict::Inconclusive || at_high == Verdict::Inconclusive
          ? "The interval does not lie within the bands of any one verdict."
          : fmt::format("The interval reaches from '{}' to '{}'.", to_string(at_low), to_string(at_high));
  if (claim.expected.has_only_a_direction())
    return text + (is_published_size_ruled_out(claim, judgement) ? " The claimed effect is ruled out."
                                                                 : " The claimed effect is not ruled out.");
  return text + (is_published_size_ruled_out(claim, judgement) ? " The published size is ruled out."
                                                               : " The published size is not ruled out.");
}

}  // namespace

std::string name_of(const PaperOutcome& outcome) {
  return outcome.machine + (outcome.quick ? " (quick sizes)" : "");
}

std::string where_is(const PaperOutcome& outcome, const std::vector<PaperOutcome>& all) {
  return all.size() > 1 ? " on " + outcome.machine : "";
}

std::string quick_notice(const Paper& paper, const std::string& where) {
  return fmt::format(
      "These are the quick sizes{}. They show that everything runs, and give no verdicts. For verdicts, run "
      "without --quick{}.",
      where,
      paper.file.empty()
          ? ", or see the full run on an H200 that is stored with reprise's source: reprise report "
            "results/papers/h200.json --out report.html"
          : "");
}

std::string published_text(const Expectation& expected, const std::string& unit) {
  if (!expected.has_only_a_direction() || !std::isinf(expected.claimed.high - expected.claimed.low))
    return band_text(expected.claimed, unit);
  return (expected.direction() > 0 ? "above " : "below ") + figure_text(expected.nearer_end(), unit);
}

std::string measured_text(const Estimate& measured, const std::string& unit) {
  const std::string value = figure_text(measured.value, unit);
  if (!measured.bounded) return value + " (from a single sample)";
  return measured.high > measured.low
             ? fmt::format("{} ({})", value, band_text({measured.low, measured.high}, unit))
             : value;
}

std::string test_text(const Claim& claim) {
  const std::string& unit = claim.measure.unit;
  std::string text =
      fmt::format("The test is of {}. Published: {}. It is reproduced if {}", claim.measure.meaning,
                  published_text(claim.expected, unit), band_text(claim.expected.reproduced(), unit));
  if (const auto none = claim.expected.no_effect(); none && claim.expected.direction() != 0)
    text += ", and has vanished if " + band_text(*none, unit);
  return text + '.';
}

std::string result_text(const Claim& claim, const Judgement& judgement) {
  const Reading& reading = judgement.reading;
  if (!reading.measured) return "";
  std::string text =
      fmt::format("Measured{}: {}{}.", reading.clock ? " on the " + to_string(*reading.clock) + " clock" : "",
                  measured_text(*reading.measured, claim.measure.unit),
                  reading.rests_on_one_process ? ", widened as it rests on one launch" : "");
  if (const auto& other = judgement.other_clock; other && other->reading.measured)
    text +=
        fmt::format(" On the {} clock it is {}, which would be '{}'.",
                    to_string(other->reading.clock.value_or(Clock::Warm)),
                    measured_text(*other->reading.measured, claim.measure.unit), to_string(other->verdict));
  for (const std::string& caveat : reading.caveats) text += ' ' + caveat;
  const Expectation& expected = claim.expected;
  if (!expected.is_figure && !claim.in_words && expected.direction() > 0 &&
      !expected.has_only_a_direction() && judgement.verdict == Verdict::Reproduced &&
      reading.measured->low > 2 * expected.nearer_end())
    text +=
        " That is over twice the limit. If the paper gives a figure and not a limit, its file should give it "
        "as 'published'.";
  return text;
}

bool is_published_size_ruled_out(const Claim& claim, const Judgement& judgement) {
  const std::optional<Estimate>& measured = judgement.reading.measured;
  return measured && measured->bounded && claim.expected.reproduced().excludes(*measured);
}

std::vector<std::string> reasons_for(const Claim& claim, const Judgement& judgement) {
  if (judgement.verdict == Verdict::Reproduced) return {};
  if (judgement.verdict == Verdict::NotRun) return {judgement.reading.missing};
  if (judgement.premise && claim.premise) {
    const Condition& premise = *claim.premise;
    return {fmt::format("The claim's premise {} here: {} {} It needs {}.",
                        judgement.verdict == Verdict::Moot ? "fails" : "is in doubt", premise.text,
                        shown_by(premise.measure, judgement.premise->measured),
                        band_text(premise.limits, premise.measure.unit))};
  }
  std::vector<std::string> reasons;
  if (judgement.verdict == Verdict::Moot)
    reasons.emplace_back(
        "The published effect is under the smallest effect of interest, and so cannot be told from none.");
  if (judgement.verdict == Verdict::Inconclusive) reasons.push_back(why_inconclusive(claim, judgement));
  for (const auto& [test, measured] : judgement.causes)
    reasons.push_back(test.text + ' ' + shown_by(test.measure, measured));
  if (reasons.empty() && !judgement.untested_cause.empty())
    reasons.push_back("The cause is unknown, and a likely one could not be tested. " +
                      judgement.untested_cause);
  if (reasons.empty())
    reasons.emplace_back("The cause is unknown: nothing that was measured here explains it.");
  return reasons;
}

std::string flips_of(const Sweep& sweep, const std::vector<Test>& points) {
  std::vector<std::string> flips;
  std::vector<std::string> open;
  std::optional<std::size_t> last;
  int settled = 0;
  for (std::size_t k = 0; k < points.size(); ++k) {
    if (points[k].verdict == Verdict::Inconclusive) open.push_back(sweep.points[k].label);
    if (points[k].verdict == Verdict::NotRun || points[k].verdict == Verdict::Inconclusive) continue;
    ++settled;
    if (last && points[*last].verdict != points[k].verdict)
      flips.push_back(fmt::format("from {} ({}) to {} ({})", to_string(points[*last].verdict),
                                  sweep.points[*last].label, to_string(points[k].verdict),
                                  sweep.points[k].label));
    last = k;
  }
  if (!last || settled < 2) return "";
  const std::string rest =
      open.empty() ? "" : fmt::format(" It is inconclusive at: {}.", fmt::join(open, "; "));
  if (!flips.empty()) return fmt::format("The verdict flips {}.{}", fmt::join(flips, ", and "), rest);
  return fmt::format("It is {} at every point{}.{}", to_string(points[*last].verdict),
                     open.empty() ? " that was run" : " that is decided", rest);
}

std::vector<Departure> departures_of(const Claim& claim, const Paper& paper, const PaperOutcome& outcome) {
  std::vector<Departure> departures;
  for (const std::string& name : claim.departures) {
    if (outcome.departures.contains(name)) departures.push_back(paper.departures.at(name));
  }
  return departures;
}

}  // namespace reprise
