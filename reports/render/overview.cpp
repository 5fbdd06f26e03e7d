#include "reports/render/overview.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>

#include "reports/common/one_line.hpp"
#include "reports/render/claim_pages.hpp"
#include "reports/render/claim_text.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Judged = Reproduction::Judged;

int count_of(const std::vector<Judged>& claims, Claim::Kind kind,
             std::optional<Verdict> verdict = std::nullopt) {
  return static_cast<int>(std::ranges::count_if(claims, [&](const Judged& one) {
    return one.claim.kind == kind && (!verdict || one.judgement.verdict == verdict);
  }));
}

// Such as "6.91x cold and 30.2x warm".
std::string figures_of(const Judged& one) {
  const auto figure = [&](const Reading& reading) -> std::string {
    if (!reading.measured) return "";
    return format_value(reading.measured->value, one.claim.measure.unit) +
           (one.judgement.other_clock ? ' ' + to_string(reading.clock.value_or(Clock::Warm)) : "");
  };
  const std::optional<Test>& other = one.judgement.other_clock;
  return figure(one.judgement.reading) +
         (other && other->reading.measured ? " and " + figure(other->reading) : "");
}

std::string caveats_of(const Judged& one) {
  std::string text;
  for (const std::string& caveat : one.judgement.reading.caveats) text += ' ' + caveat;
  return text;
}

std::string headline_of(const std::string& paper, const std::vector<Judged>& claims) {
  const auto marked = std::ranges::find_if(claims, [](const Judged& one) { return one.claim.headline; });
  const Judged& chosen = marked != claims.end() ? *marked : claims.front();
  const Claim& claim = chosen.claim;
  std::string text =
      fmt::format("{}: \"{}\" Verdict: {}.", paper, claim.text, to_string(chosen.judgement.verdict));
  if (!chosen.judgement.reading.measured) return text;
  text += fmt::format(" Here {} is {}", claim.measure.meaning, figures_of(chosen));
  if (claim.expected.is_figure) text += ", against " + published_text(claim.expected, claim.measure.unit);
  return text + '.' + caveats_of(chosen);
}

std::string findings_text(const std::vector<Judged>& claims) {
  std::vector<std::string> counts;
  for (const Verdict verdict : all_verdicts) {
    if (const int count = count_of(claims, Claim::Kind::Finding, verdict); count > 0)
      counts.push_back(fmt::format("{} {}", count, to_string(verdict)));
  }
  return counts.empty() ? "" : fmt::format(" Its findings: {}.", fmt::join(counts, ", "));
}

Grid tally_of(const std::vector<Reproduction>& reproductions) {
  Grid grid{{"Paper", ""}};
  for (const Verdict verdict : all_verdicts) grid[0].emplace_back(to_string(verdict));
  for (const Claim::Kind kind : Claim::kinds) {
    for (const Reproduction& reproduction : reproductions) {
      for (const PaperOutcome& outcome : reproduction.outcomes) {
        const std::vector<Judged> claims = reproduction.judged(outcome);
        if (count_of(claims, kind) == 0) continue;
        grid.push_back({reproduction.paper.name + where_is(outcome, reproduction.outcomes),
                        (kind == Claim::Kind::Remark ? "our " : "") + to_string(kind) + 's'});
        for (const Verdict verdict : all_verdicts)
          grid.back().push_back(Entry::of(count_of(claims, kind, verdict), ""));
      }
    }
  }
  return grid;
}

// Turns a value into a factor that is 1 for no effect, and above 1 for an effect on the claimed side. A claim
// that has no value for no effect is drawn relative to what it says.
double as_effect(double value, const Expectation& expected) {
  const double stated = std::isinf(expected.claimed.low) ? expected.claimed.high : expected.claimed.low;
  const double origin = expected.neutral.value_or(stated);
  const double factor = origin > 0 ? value / origin : 1 + value - origin;
  return expected.direction() < 0 || std::isinf(expected.claimed.low) ? 1 / factor : factor;
}

std::optional<Chart::Point> point_of(const Judged& one, const Paper& paper) {
  const std::optional<Estimate>& measured = one.judgement.reading.measured;
  if (!measured) return std::nullopt;
  const Expectation& expected = one.claim.expected;
  const auto is_drawable = [](double effect) { return effect > 0 && std::isfinite(effect); };
  Chart::Point point{.group = paper.name,
                     .series = to_string(one.judgement.verdict),
                     .value = as_effect(measured->value, expected),
                     .tooltip = fmt::format("{}: {}\nPublished: {}\nMeasured: {}\nVerdict: {}", paper.name,
                                            one.claim.text, published_text(expected, one.claim.measure.unit),
                                            measured_text(*measured, one.claim.measure.unit),
                                            to_string(one.judgement.verdict))};
  if (!is_drawable(point.value)) return std::nullopt;
  if (expected.direction() == 0) {
    point.x = 1;
  } else if (!expected.has_only_a_direction() && !one.claim.in_words) {
    const double middle = (expected.claimed.low + expected.claimed.high) / 2;
    if (const double effect = as_effect(std::isinf(middle) ? expected.nearer_end() : middle, expected);
        is_drawable(effect))
      point.x = effect;
  }
  const auto [low, high] =
      std::minmax({as_effect(measured->low, expected), as_effect(measured->high, expected)});
  if (measured->bounded && is_drawable(low) && is_drawable(high)) point.interval = {low, high};
  return point;
}

void add_machine_overview(Document& document, const std::vector<Reproduction>& reproductions,
                          const std::string& machine) {
  Chart chart{.kind = "claims",
              .title = "Published against measured effect of every claim tested on " + machine};
  std::vector<std::string> sentences;
  std::set<std::string> notices;
  int undrawn = 0;
  for (std::size_t number = 0; number < reproductions.size(); ++number) {
    const auto& [paper, outcomes] = reproductions[number];
    const auto outcome = std::ranges::find(outcomes, machine, &PaperOutcome::machine);
    if (outcome == outcomes.end()) continue;
    if (outcome->quick) notices.insert(quick_notice(paper, where_is(*outcome, outcomes)));
    const std::vector<Judged> claims = reproductions[number].judged(*outcome);
    const std::string authors = paper.citation.substr(0, paper.citation.find(": "));
    if (!claims.empty())
      sentences.push_back(headline_of(paper.name + ", by " + authors, claims) + findings_text(claims));
    for (std::size_t k = 0; k < claims.size(); ++k) {
      if (std::optional<Chart::Point> point = point_of(claims[k], paper)) {
        point->link = claim_anchor(number, k);
        chart.points.push_back(std::move(*point));
      } else if (claims[k].judgement.reading.measured) {
        ++undrawn;
      }
    }
  }
  for (const std::string& notice : notices) document.paragraph(notice, Tone::Open);
  if (undrawn > 0) chart.title += fmt::format(", but for {} that a log scale cannot show", undrawn);
  document.chart(chart);
  document.list("", sentences);
}

}  // namespace

void add_overview(Document& document, const std::vector<Reproduction>& reproductions) {
  std::vector<std::string> machines;
  for (const Reproduction& reproduction : reproductions) {
    for (const PaperOutcome& outcome : reproduction.outcomes) {
      if (std::ranges::count(machines, outcome.machine) == 0) machines.push_back(outcome.machine);
    }
  }
  for (const std::string& machine : machines) {
    if (machines.size() > 1) document.heading(3, "On " + machine);
    add_machine_overview(document, reproductions, machine);
  }
  Grid tally = tally_of(reproductions);
  if (tally.size() == 1) return;
  document.paragraph(
      "Our own code stands for each paper's. A verdict is about this machine, and never says that the paper "
      "was wrong. A cold time is that of one "
      "job in "
      "a fresh process, with its set-up. A warm time is that of a program that is already set up.");
  document.heading(
      {.level = 2, .text = "The tallies, and what the verdicts mean", .label = "Tallies", .folded = true});
  document.table(std::move(tally));
  document.list(
      "A verdict rests on the whole 95% interval of a claim's measure. The smallest effect of interest is "
      "5%, or a "
      "third of the published effect on a log scale if that is more.",
      {"reproduced: The effect is as published, within a tolerance. With no figure, it is one of interest.",
       "larger, smaller: The effect is there, but it is above or below the published one.",
       "vanished: There is no effect of interest, either way.",
       "reversed: There is an effect of interest, and it goes against the claim.",
       "inconclusive: The interval lies in none of these.",
       "moot: The claim's premise fails here, or its effect is too small to test.",
       "not run: A case that the claim needs is missing or did not pass, or nothing here can test it."});
}

std::string summary_text(const std::vector<Reproduction>& reproductions) {
  constexpr std::size_t most_listed = 15;
  std::set<std::string> notices;
  std::string each_claim;
  std::string headlines;
  std::size_t count = 0;
  for (const Reproduction& reproduction : reproductions) {
    for (const PaperOutcome& outcome : reproduction.outcomes) {
      if (outcome.quick) notices.insert(quick_notice(reproduction.paper, ""));
      const std::vector<Judged> claims = reproduction.judged(outcome);
      count += claims.size();
      for (const Judged& one : claims)
        each_claim +=
            on_one_line(fmt::format("{:<12}  {}{}", to_string(one.judgement.verdict), one.claim.text,
                                    one.judgement.reading.measured
                                        ? " Measured: " + figures_of(one) + '.' + caveats_of(one)
                                        : "")) +
            '\n';
      if (!claims.empty()) headlines += on_one_line(headline_of(reproduction.paper.name, claims)) + '\n';
    }
  }
  std::string text;
  for (const std::string& notice : notices) text += notice + '\n';
  if (count <= most_listed) return text + each_claim;
  std::vector<std::vector<std::string>> tally;
  for (const auto& row : tally_of(reproductions)) {
    auto& line = tally.emplace_back();
    for (const Entry& cell : row) line.push_back(on_one_line(cell.text));
  }
  return text + format_table(tally) + '\n' + headlines;
}

}  // namespace reprise
