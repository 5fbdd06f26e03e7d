#include "reports/render/claim_pages.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <utility>

#include "reports/common/short_names.hpp"
#include "reports/render/claim_text.hpp"
#include "reports/render/counter_pages.hpp"

namespace reprise {
namespace {

Entry figure_entry(const Reading& reading, const std::string& unit) {
  return reading.measured ? Entry::of(*reading.measured, unit) : Entry();
}

// The figure, with the other clock's beside it.
Entry figures_entry(const Claim& claim, const Judgement& judgement) {
  Entry entry = figure_entry(judgement.reading, claim.measure.unit);
  if (const auto& other = judgement.other_clock; other && other->reading.measured) {
    entry.text += ' ' + to_string(judgement.reading.clock.value_or(Clock::Warm));
    entry.detail += fmt::format("{}{} {}", entry.detail.empty() ? "" : "; ",
                                format_value(other->reading.measured->value, claim.measure.unit),
                                to_string(other->reading.clock.value_or(Clock::Warm)));
  }
  return entry;
}

Grid claims_of_kind(Claim::Kind kind, const Reproduction& reproduction, std::size_t number) {
  constexpr std::array titles{"The paper's findings", "Its predictions", "Our own remarks"};
  const auto& [paper, outcomes] = reproduction;
  Grid grid{
      {titles.at(static_cast<std::size_t>(kind)), kind == Claim::Kind::Remark ? "Stated" : "Published"}};
  for (const PaperOutcome& outcome : outcomes) {
    if (outcome.quick) continue;
    const std::string where = where_is(outcome, outcomes);
    grid[0].insert(grid[0].end(), {"Measured" + where, "Verdict" + where});
    const std::vector<Reproduction::Judged> all = reproduction.judged(outcome);
    std::size_t row = 0;
    for (std::size_t k = 0; k < all.size(); ++k) {
      const auto& [claim, judgement, experiment] = all[k];
      if (claim.kind != kind) continue;
      if (++row == grid.size()) {
        grid.push_back(
            {claim.text, claim.not_run.empty() ? published_text(claim.expected, claim.measure.unit) : ""});
        if (claim.in_words) grid[row][1].detail = "our reading of its words";
        if (claim.expected.has_only_a_direction() && kind != Claim::Kind::Remark)
          grid[row][1].detail = "no figure given";
        grid[row][0].link = experiment_anchor(number, experiment);
      }
      std::vector<std::string> labels;
      for (const Departure& departure : departures_of(claim, paper, outcome))
        labels.push_back(departure.label);
      if (!labels.empty()) grid[row][0].detail = fmt::format("Unlike the paper: {}", fmt::join(labels, "; "));
      grid[row].insert(grid[row].end(), {figures_entry(claim, judgement), entry_of(judgement.verdict)});
      grid[row].back().detail = fmt::to_string(fmt::join(judgement.reading.caveats, " "));
      grid[row].back().link = claim_anchor(number, k);
    }
  }
  return grid;
}

Grid sweeps_of(const Claim& claim, const Judgement& judgement) {
  Grid grid{{"What is changed", "", "Published", "Measured", "Verdict"}};
  for (std::size_t s = 0; s < judgement.sweeps.size(); ++s) {
    Entry over = claim.sweeps[s].over;
    for (std::size_t k = 0; k < judgement.sweeps[s].size(); ++k) {
      const Sweep::Point& point = claim.sweeps[s].points[k];
      const Test& test = judgement.sweeps[s][k];
      grid.push_back({std::exchange(over, {}), point.label,
                      published_text(point.expected, claim.measure.unit),
                      figure_entry(test.reading, claim.measure.unit), entry_of(test.verdict)});
      grid.back().back().detail = test.reading.missing;
    }
  }
  return grid;
}

std::vector<std::string> evidence_for(const Claim& claim, const Judgement& judgement,
                                      const std::string& where) {
  std::vector<std::string> lines;
  if (claim.not_run.empty()) lines.push_back(test_text(claim));
  if (judgement.reading.measured) lines.push_back(result_text(claim, judgement));
  for (const std::string& reason : reasons_for(claim, judgement))
    lines.push_back(fmt::format("Why{}: {}", where, reason));
  for (std::size_t s = 0; s < judgement.sweeps.size(); ++s) {
    if (const std::string flips = flips_of(claim.sweeps[s], judgement.sweeps[s]); !flips.empty())
      lines.push_back(fmt::format("Changing {}: {}", claim.sweeps[s].over, flips));
  }
  return lines;
}

// The counters of the cases whose times a claim compares, in the stages that it compares. One side alone
// would explain nothing, so there are none unless all of its GPU cases have them.
std::vector<NamedCounters> counters_behind(const Reading& reading) {
  constexpr std::size_t most_cases = 4;
  std::vector<const Case*> cases;
  ShortNames names;
  for (const Case* one : reading.timed) {
    if (uses_gpu(one->needs) && !one->counters) return {};
    if (!one->counters || std::ranges::count(cases, one) > 0 || cases.size() == most_cases) continue;
    cases.push_back(one);
    names.add(one->key.workload, one->key.parameters);
  }
  // The claim's own ratio has its first case on top, and the table divides the second by the first.
  std::ranges::reverse(cases);
  std::vector<NamedCounters> profiles;
  for (const Case* one : cases) {
    CaseCounters counters = one->counters.value_or(CaseCounters{});
    const auto is_compared = [&](const std::string& range) { return reading.stages.contains(range); };
    if (!is_compared("total"))
      std::erase_if(counters.kernels, [&](const KernelCounters& kernel) {
        return std::ranges::none_of(kernel.ranges, is_compared);
      });
    if (!counters.kernels.empty())
      profiles.push_back(
          {names.of(one->key.workload, one->key.variant, one->key.parameters), std::move(counters)});
  }
  return profiles;
}

}  // namespace

Entry entry_of(Verdict verdict) {
  constexpr std::array tones{Tone::Good, Tone::More, Tone::Less, Tone::Gone,
                             Tone::Bad,  Tone::Open, Tone::Open, Tone::Open};
  return {to_string(verdict), tones.at(static_cast<std::size_t>(verdict))};
}

std::string experiment_anchor(std::size_t number, std::size_t experiment) {
  return fmt::format("table-{}-{}", number + 1, experiment + 1);
}

std::string claim_anchor(std::size_t number, std::size_t claim) {
  return fmt::format("claim-{}-{}", number + 1, claim + 1);
}

bool add_claims(Document& document, const Reproduction& reproduction, std::size_t number) {
  bool has_any = false;
  for (const Claim::Kind kind : Claim::kinds) {
    Grid grid = claims_of_kind(kind, reproduction, number);
    if (grid.size() == 1) continue;
    has_any = true;
    document.table(std::move(grid));
  }
  return has_any;
}

void add_evidence(Document& document, const Reproduction& reproduction, std::size_t number,
                  std::size_t experiment) {
  std::set<std::size_t> anchored;
  for (const PaperOutcome& outcome : reproduction.outcomes) {
    const std::string where = where_is(outcome, reproduction.outcomes);
    std::set<std::vector<std::string>> shown_counters;
    const std::vector<Reproduction::Judged> all = reproduction.judged(outcome);
    for (std::size_t k = 0; k < all.size(); ++k) {
      const auto& [claim, judgement, its_experiment] = all[k];
      if (its_experiment != experiment) continue;
      Entry verdict = entry_of(judgement.verdict);
      verdict.text += where;
      document.findings({{.verdict = verdict,
                          .text = claim.text,
                          .evidence = evidence_for(claim, judgement, where),
                          .anchor = anchored.insert(k).second ? claim_anchor(number, k) : ""}});
      if (Grid sweeps = sweeps_of(claim, judgement); sweeps.size() > 1)
        document.table(std::move(sweeps), "The figures of these sweeps" + where);
      if (judgement.verdict == Verdict::Reproduced) continue;
      const std::vector<NamedCounters> profiles = counters_behind(judgement.reading);
      std::vector<std::string> names(profiles.size());
      std::ranges::transform(profiles, names.begin(), &NamedCounters::name);
      if (shown_counters.insert(names).second) add_counters(document, profiles);
    }
  }
}

}  // namespace reprise
