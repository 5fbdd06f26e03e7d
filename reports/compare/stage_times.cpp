#include "reports/compare/stage_times.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <cmath>
#include <map>

#include "support/text.hpp"

namespace reprise {
namespace {

using StageList = std::vector<const ComparedTime*>;

ComparedTime compared_time(const std::string& name, const std::array<NoisyTime, 2>& times) {
  ComparedTime compared{.name = name, .seconds = {times[0].seconds, times[1].seconds}};
  if (times[0].seconds <= 0 || times[1].seconds <= 0) return compared;
  compared.ratio = time_ratio(times[0], times[1]);
  compared.verdict = verdict_on(*compared.ratio);
  return compared;
}

double added_s(const ComparedTime& time) { return time.seconds[1] - time.seconds[0]; }

std::string share_in_words(double share) {
  return share < 0.01 ? "under 1%" : fmt::format("{:.0f}%", 100 * std::min(share, 1.0));
}

std::string clause_on(const ComparedTime& stage) {
  if (stage.ratio) return fmt::format("'{}' {}", stage.name, change_in_words(stage.ratio->value));
  return fmt::format("'{}' is {}", stage.name, stage.seconds[0] > 0 ? "gone" : "new");
}

std::string listed(const std::vector<std::string>& clauses) {
  if (clauses.size() == 1) return clauses[0];
  return fmt::format("{}, and {}", fmt::join(clauses.begin(), clauses.end() - 1, ", "), clauses.back());
}

// Those that moved the time most come first.
StageList changed_stages(const ComparedTimes& times) {
  StageList changed;
  for (const ComparedTime& stage : times.stages) {
    if (is_change(stage.verdict) || (!stage.ratio && added_s(stage) != 0)) changed.push_back(&stage);
  }
  std::ranges::stable_sort(changed, {}, [](const ComparedTime* stage) { return -std::abs(added_s(*stage)); });
  return changed;
}

std::string why_the_total_differs(const ComparedTimes& times, const std::string& change) {
  const double difference_s = added_s(times.total);
  std::vector<std::string> causes;
  double explained = 0;
  for (const ComparedTime* stage : changed_stages(times)) {
    const double share = added_s(*stage) / difference_s;
    if (share < 0.1 || explained > 0.8 || causes.size() == 3) continue;
    causes.push_back(clause_on(*stage));
    explained += share;
  }
  const StageList changed = changed_stages(times);
  const auto contrary = std::ranges::find_if(
      changed, [&](const ComparedTime* stage) { return added_s(*stage) * difference_s < 0; });
  const std::string although = contrary != changed.end() ? ", although " + clause_on(**contrary) : "";
  if (explained > 0.5)
    return fmt::format("The job {}, {}because {}{}.", change, explained > 0.9 ? "" : "mostly ",
                       listed(causes), although);
  if (!causes.empty())
    return fmt::format("The job {}, and {} of that is because {}{}.", change, share_in_words(explained),
                       listed(causes), although);
  if (times.stages.empty()) return fmt::format("The job {}, and it has no stages to say why.", change);
  const ComparedTime& largest = *std::ranges::max_element(
      times.stages, {}, [&](const ComparedTime& stage) { return added_s(stage) / difference_s; });
  if (added_s(largest) / difference_s < 0.1)
    return fmt::format("The job {}, but none of its stages accounts for that{}.", change, although);
  return fmt::format("The job {}, probably because of '{}', whose own times scatter too much to be sure{}.",
                     change, largest.name, although);
}

std::string why_the_total_hides(const ComparedTimes& times, const StageList& changed) {
  const ComparedTime& stage = *changed.front();
  const std::string change = "The stage " + clause_on(stage);
  const auto share_of = [&](const ComparedTime& part) { return part.seconds[0] / times.total.seconds[0]; };
  const ComparedTime& longest = *std::ranges::max_element(times.stages, {}, share_of);
  if (!is_change(longest.verdict) && longest.ratio && share_of(longest) > 0.5)
    return fmt::format("{}, but {} of the job is '{}'.", change, share_in_words(share_of(longest)),
                       longest.name);
  const auto opposite = std::ranges::find_if(
      changed, [&](const ComparedTime* other) { return added_s(*other) / added_s(stage) < -0.5; });
  if (opposite != changed.end())
    return fmt::format("{}, but {}, which offsets it.", change, clause_on(**opposite));
  const double expected = 1 + added_s(stage) / times.total.seconds[0];
  if (const auto& ratio = times.total.ratio; ratio && (expected > ratio->high || expected < ratio->low))
    return fmt::format("{}, but the total does not follow it, as happens when stages overlap.", change);
  return fmt::format("{}, but a change of {} is within the noise of the total.", change,
                     format_seconds(std::abs(added_s(stage))));
}

}  // namespace

ComparedTimes compare_times(const Case& first, const TimingNoise& first_noise, const Case& second,
                            const TimingNoise& second_noise) {
  ComparedTimes times{.total = compared_time("total", {first_noise.of(first, first.total),
                                                       second_noise.of(second, second.total)})};
  std::map<std::string, NoisyTime> seconds;
  for (const StageTiming& stage : second.stages) seconds[stage.name] = second_noise.of(second, stage.timing);
  const auto add = [&](const StageTiming& stage, const NoisyTime& before) {
    const auto after = seconds.extract(stage.name);
    times.stages.push_back(compared_time(stage.name, {before, after ? after.mapped() : NoisyTime{}}));
    times.stages.back().is_sweep_point = stage.sweep_point.has_value();
  };
  for (const StageTiming& stage : first.stages) add(stage, first_noise.of(first, stage.timing));
  for (const StageTiming& stage : second.stages) {
    if (seconds.contains(stage.name)) add(stage, {});
  }
  return times;
}

// A sustained run comes after the samples, and so says nothing of them.
std::vector<std::string> notes_only_on(const Case& noted, const Case& partner) {
  std::vector<std::string> notes = noted.notes;
  std::erase_if(notes, [&](const std::string& note) {
    return note.find("sustain") != std::string::npos || std::ranges::count(partner.notes, note) > 0;
  });
  return notes;
}

std::string change_in_words(double ratio) {
  return ratio > 1 ? fmt::format("takes {} times as long", format_figure(ratio))
                   : fmt::format("is {} times as fast", format_figure(1 / ratio));
}

std::string explain(const ComparedTimes& times) {
  const Estimate ratio = times.total.ratio.value_or(Estimate{.bounded = false});
  if (!ratio.bounded) return "A run has only one sample, which cannot show how much its time varies.";
  if (is_change(times.total.verdict)) return why_the_total_differs(times, change_in_words(ratio.value));
  if (const StageList changed = changed_stages(times); !changed.empty())
    return why_the_total_hides(times, changed);
  if (times.total.verdict == SpeedVerdict::Same)
    return times.stages.empty() ? "The totals agree." : "The totals agree, and no stage is seen to differ.";
  return fmt::format("The times scatter too much to tell, as the job may take from {} to {} times as long.",
                     format_figure(ratio.low), format_figure(ratio.high));
}

}  // namespace reprise
