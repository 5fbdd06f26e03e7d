#include "reports/claims/evidence.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "harness/results/stored_names.hpp"
#include "reports/claims/floors.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// One process cannot show the noise between processes, so its time is trusted only to within this factor.
// docs/method.md says where the figure comes from.
constexpr double unpooled_allowance = 1.25;

bool names_only(const Reference& reference, const char* quantity) {
  return reference.quantities == std::vector<std::string>{quantity} && reference.without.empty();
}

// A workload's own stage or metric of that name comes first.
bool is_cold(const Case& one, const Reference& reference) {
  return names_only(reference, "cold") && !one.time_of({"cold"}) && !find_metric(one, "cold");
}

// The total of a whole process is a cold time, and must not pass for a warm one.
bool lacks_clock(const Case& one, const Reference& reference) {
  return one.clock() == Clock::Cold && std::ranges::count(reference.quantities, "total") > 0;
}

Estimate statistic_of(const std::vector<double>& samples, const std::vector<int>& processes,
                      const std::string& statistic) {
  if (statistic == "mean") return mean_of(samples, processes);
  return statistic == "stdev" ? deviation_of(samples, processes) : median_of(samples, processes);
}

std::optional<Estimate> cold_time(const Case& one, const std::string& statistic) {
  if (one.clock() == Clock::Cold) return statistic_of(one.total.samples, one.processes, statistic);
  if (one.cold) {
    std::vector<int> processes(one.cold->samples.size());
    std::iota(processes.begin(), processes.end(), 0);
    return statistic_of(one.cold->samples, processes, statistic);
  }
  if (statistic == "stdev") return std::nullopt;
  // A result with no cold times has the set-up of one process, to which a warm run is added.
  const Estimate warm = statistic_of(one.total.samples, one.processes, statistic);
  return Estimate{.value = warm.value + one.setup_s,
                  .low = warm.low + one.setup_s / unpooled_allowance,
                  .high = warm.high + one.setup_s * unpooled_allowance,
                  .bounded = warm.bounded};
}

std::optional<Estimate> warm_time(const Case& one, const Reference& reference, bool may_lack_quantities) {
  std::optional<Timing> timing = one.time_of(reference.quantities);
  if (!timing) return std::nullopt;
  if (const auto inner = one.time_of({reference.without})) {
    std::ranges::transform(timing->samples, inner->samples, timing->samples.begin(),
                           [](double whole, double part) { return std::max(whole - part, 0.0); });
  } else if (!reference.without.empty() && !may_lack_quantities) {
    return std::nullopt;
  }
  return statistic_of(timing->samples, one.processes, reference.statistic);
}

bool is_counter(const Reference& reference) {
  return std::ranges::any_of(all_counters(),
                             [&](const Counter& counter) { return names_only(reference, counter.key); });
}

std::optional<double> fact_of(const Case& one, const std::string& name, const Paper& paper,
                              const CaseRecipe& recipe) {
  if (one.key.parameters.values.contains(name)) return one.key.parameters.number(name);
  if (const auto& counters = one.counters; counters && !counters->is_partial) {
    if (const auto value = counters->total().find(name)) return value;
  }
  if (name == "threads") return one.key.threads;
  if (name == "work_bytes") return one.work.bytes;
  if (name == "work_operations") return one.work.operations;
  if (name == "floor" && one.floor) return one.floor->seconds;
  return name == "published_floor" ? published_floor(one, one.work, paper, recipe) : std::nullopt;
}

std::optional<Estimate> quantity_of(const Case& one, const Reference& reference, const Paper& paper,
                                    const Evidence& evidence) {
  if (is_cold(one, reference)) return cold_time(one, reference.statistic);
  if (auto time = warm_time(one, reference, evidence.may_lack_quantities)) return time;
  const std::string& name = reference.quantities.front();
  if (!names_only(reference, name.c_str()) || !reference.statistic.empty()) return std::nullopt;
  if (const auto metric = find_metric(one, name)) {
    const double margin = 1.96 * metric->standard_error.value_or(0);
    return Estimate{.value = metric->value, .low = metric->value - margin, .high = metric->value + margin};
  }
  const std::optional<double> fact = fact_of(one, name, paper, paper.recipe(reference, evidence.quick));
  return fact ? std::optional(Estimate::exact(*fact)) : std::nullopt;
}

std::string why_missing(const Case* one, const CaseRecipe& recipe, const Reference& reference) {
  const std::string name = recipe.workload + " " + recipe.variant;
  if (one == nullptr) {
    const std::string threads = recipe.exact_threads ? fmt::format(" and {} threads", recipe.threads) : "";
    return fmt::format("The result has no case of {} with {}{}.", name, to_string(recipe.parameters),
                       threads);
  }
  if (one->status != Status::Passed)
    return fmt::format("The case of {} has the status {}: {}.", name, to_string(one->status), one->reason);
  if (is_counter(reference))
    return fmt::format("The case of {} has no counters. `reprise profile --result` adds them.", name);
  if (lacks_clock(*one, reference))
    return fmt::format("The case of {} is a whole process, so it has no warm time.", name);
  return fmt::format("The case of {} has no '{}'. It may be from another release.", name,
                     fmt::join(reference.quantities, "+"));
}

// Notes in `reading` what follows from its use of this time, and returns the time as far as it is trusted.
Estimate trusted_time(const Estimate& time, const Case& one, const Reference& reference, Reading& reading) {
  const bool cold = is_cold(one, reference);
  if (cold || !reading.clock) reading.clock = cold ? Clock::Cold : Clock::Warm;
  reading.has_only_whole_runs = reading.has_only_whole_runs && (cold || names_only(reference, "total"));
  reading.timed.push_back(&one);
  for (const std::string& stage : reference.quantities) reading.stages.insert(cold ? "total" : stage);
  if (cold && !one.cold)
    reading.caveats.emplace(
        "This result has no cold times, so they are taken as the set-up plus a warm run.");
  if (!reference.without.empty() && !one.time_of({reference.without}))
    reading.caveats.insert(fmt::format("This result has no stage '{}' to take off.", reference.without));
  for (const std::string& note : one.notes) {
    if (note.ends_with("was throttled")) reading.caveats.insert("While it was measured, " + note + '.');
  }
  if (one.scrutiny() != Scrutiny::Full)
    reading.caveats.insert(fmt::format("It rests on the program {}{}.", one.key.variant, one.marks()));
  if (one.process_count() > 1) return time;
  reading.rests_on_one_process = true;
  return {.value = time.value,
          .low = std::min(time.low, time.value / unpooled_allowance),
          .high = std::max(time.high, time.value * unpooled_allowance)};
}

}  // namespace

bool is_time(const Case& passed, const Reference& reference) {
  return (passed.time_of(reference.quantities) || is_cold(passed, reference)) &&
         reference.statistic != "stdev";
}

Lookup lookup_in(const Paper& paper, const Evidence& evidence) {
  return [&paper, &evidence](const Reference& reference) -> std::optional<Estimate> {
    const Case* one = evidence.find_case(paper.recipe(reference, evidence.quick));
    if (one == nullptr || one->status != Status::Passed || lacks_clock(*one, reference)) return std::nullopt;
    if (auto estimate = quantity_of(*one, reference, paper, evidence);
        estimate || evidence.may_lack_quantities || is_counter(reference))
      return estimate;
    throw InputError(
        fmt::format("{} {} has no stage, metric or parameter '{}{}'; its result is kept, so mend the "
                    "paper and use --resume",
                    one->key.workload, one->key.variant, fmt::join(reference.quantities, "+"),
                    reference.without.empty() ? "" : "-" + reference.without));
  };
}

Reading read_expression(const std::string& expression, const Paper& paper, const Evidence& evidence,
                        std::optional<Clock> clock) {
  Reading reading;
  const Lookup lookup = lookup_in(paper, evidence);
  reading.measured = evaluate(expression, [&](Reference reference) -> std::optional<Estimate> {
    if (clock && (names_only(reference, "total") || names_only(reference, "cold")))
      reference.quantities = {clock == Clock::Cold ? "cold" : "total"};
    const CaseRecipe recipe = paper.recipe(reference, evidence.quick);
    const Case* one = evidence.find_case(recipe);
    std::optional<Estimate> plain = lookup(reference);
    if (!plain) {
      if (reading.missing.empty()) reading.missing = why_missing(one, recipe, reference);
      return std::nullopt;
    }
    if (recipe.threads > 0 && uses_threads(one->needs) && one->key.threads != recipe.threads)
      reading.caveats.insert(fmt::format("It was measured with {} thread{}, where the paper had {}.",
                                         one->key.threads, one->key.threads == 1 ? "" : "s", recipe.threads));
    return is_time(*one, reference) ? trusted_time(*plain, *one, reference, reading) : plain;
  });
  return reading;
}

}  // namespace reprise
