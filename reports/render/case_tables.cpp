#include "reports/render/case_tables.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "harness/results/sweeps.hpp"
#include "reports/common/machines.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

using Cases = std::vector<const Case*>;

// Whether two cases can be rows of one table. They may differ only in parameters that belong to their
// variants.
bool same_problem(const Case& first, const Case& second) {
  if (!first.input_digest.empty() && !second.input_digest.empty()) {
    return first.key.workload == second.key.workload && first.input_digest == second.input_digest;
  }
  const auto agrees = [&](const auto& parameter) {
    const auto other = second.key.parameters.values.find(parameter.first);
    return other == second.key.parameters.values.end() || other->second == parameter.second ||
           first.key.variant == second.key.variant;
  };
  return first.key.workload == second.key.workload && first.key.seed == second.key.seed &&
         first.key.inputs == second.key.inputs && std::ranges::all_of(first.key.parameters.values, agrees);
}

Parameters common_parameters(const Cases& cases) {
  Parameters common = cases.front()->key.parameters;
  std::erase_if(common.values, [&](const auto& parameter) {
    return std::ranges::any_of(cases, [&](const Case* one) {
      return std::ranges::count(one->key.parameters.values, parameter) == 0;
    });
  });
  return common;
}

std::string label_of(const Case& one, const Parameters& common, const Sweeps& sweeps) {
  Parameters own = one.key.parameters;
  std::erase_if(own.values, [&](const auto& parameter) {
    return common.values.contains(parameter.first) || to_string(parameter.second) == "auto";
  });
  if (sweeps.sweeps_threads(one.key)) own.values.emplace("threads", static_cast<double>(one.key.threads));
  return (own.values.empty() ? one.key.variant : one.key.variant + ' ' + to_string(own)) + one.marks();
}

std::string format_ratio(const std::optional<double>& ratio) {
  return ratio ? format_figure(*ratio) + 'x' : "";
}

std::string format_interval(const Timing& time) {
  if (time.extremes)
    return fmt::format("none: {} sample{}", time.samples.size(), time.samples.size() > 1 ? "s" : "");
  return format_seconds(time.low) + " to " + format_seconds(time.high);
}

// A table with too many columns for a screen is turned on its side.
std::string format_wide_table(const std::vector<std::vector<std::string>>& rows) {
  constexpr std::size_t most_columns = 14;
  if (rows[0].size() <= most_columns) return format_table(rows);
  std::vector<std::vector<std::string>> turned(rows[0].size());
  for (const auto& row : rows) {
    for (std::size_t k = 0; k < row.size(); ++k) turned[k].push_back(row[k]);
  }
  return format_table(turned);
}

// Gives a line for each variant that passed with several settings.
std::string name_best_settings(const Cases& cases, const Parameters& common, const Sweeps& sweeps) {
  std::map<std::string, Cases> by_variant;
  for (const Case* one : cases) {
    if (one->status == Status::Passed) by_variant[one->key.variant].push_back(one);
  }
  std::string text;
  for (auto& [variant, sweep] : by_variant) {
    if (sweep.size() < 2) continue;
    std::ranges::sort(sweep, {}, [](const Case* one) { return one->total.median; });
    const bool is_clear =
        !sweep[0]->total.extremes && !sweep[1]->total.extremes && sweep[0]->total.high < sweep[1]->total.low;
    text += fmt::format("- Best verified setting: {}, at {}. Next is {}, at {}{}.\n",
                        label_of(*sweep[0], common, sweeps), format_seconds(sweep[0]->total.median),
                        label_of(*sweep[1], common, sweeps), format_seconds(sweep[1]->total.median),
                        is_clear ? "" : ", which these samples cannot tell from it");
  }
  return text;
}

std::vector<std::string> sustained_row(const std::string& label, const SustainedRun& run) {
  const auto time = [](std::optional<double> seconds) { return seconds ? format_seconds(*seconds) : ""; };
  return {label,
          describe(run.method),
          format_figure(run.jobs_per_s),
          run.jobs_in_flight ? std::to_string(*run.jobs_in_flight) : "",
          time(run.latency_median_s),
          time(run.latency_p99_s),
          run.limit ? describe(*run.limit) : ""};
}

std::string render_problem(const Cases& cases) {
  const Parameters common = common_parameters(cases);
  std::vector<std::string> stages;
  for (const Case* one : cases) {
    auto next = stages.begin();
    for (const StageTiming& stage : one->stages) {
      const auto known = std::ranges::find(stages, stage.name);
      next = (known != stages.end() ? known : stages.insert(next, stage.name)) + 1;
    }
  }
  std::vector<std::vector<std::string>> totals{
      {"variant", "status", "total", "95% interval", "vs serial", "vs best CPU", "floor", "above floor"}};
  std::vector<std::vector<std::string>> parts{{"variant", "cold", "cold vs serial", "set-up"}};
  parts[0].insert(parts[0].end(), stages.begin(), stages.end());
  std::vector<std::vector<std::string>> node{
      {"variant", "jobs", "a second", "in flight", "latency, median", "99th percentile", "limit"}};
  std::vector<std::vector<std::string>> processes{{"program", "cold", "95% interval", "cold vs serial"}};
  const Sweeps sweeps(cases);
  std::string remarks = name_best_settings(cases, common, sweeps);
  for (const Case* one : cases) {
    const std::string label = label_of(*one, common, sweeps);
    totals.push_back({label, to_string(one->status)});
    if (one->status != Status::Passed) remarks += fmt::format("- {}: {}\n", label, one->reason);
    for (const std::string& note : one->notes) remarks += fmt::format("- {}: {}\n", label, note);
    if (one->status != Status::Passed) continue;
    if (one->sustained) node.push_back(sustained_row(label, *one->sustained));
    const Speedup speedup = one->speedup.value_or(Speedup{});
    if (one->clock() == Clock::Cold) {
      processes.push_back({label, format_seconds(one->total.median), format_interval(one->total),
                           format_ratio(speedup.cold_over_serial)});
      continue;
    }
    totals.back().insert(totals.back().end(),
                         {format_seconds(one->total.median), format_interval(one->total),
                          format_ratio(speedup.over_serial), format_ratio(speedup.over_best_cpu)});
    if (const auto& floor = one->floor) {
      totals.back().push_back(fmt::format("{} ({})", format_seconds(floor->seconds), floor->bound));
      totals.back().push_back(format_ratio(floor->measured_s / floor->seconds));
    }
    parts.push_back({label, one->cold ? format_seconds(one->cold->median) : "",
                     format_ratio(speedup.cold_over_serial), format_seconds(one->setup_s)});
    for (const std::string& stage : stages) {
      const auto timing = one->time_of({stage});
      parts.back().push_back(timing ? format_seconds(timing->median) : "");
    }
  }

  const CaseKey& key = cases.front()->key;
  Parameters shown = common;
  std::erase_if(shown.values, [](const auto& parameter) { return to_string(parameter.second) == "auto"; });
  std::string text = fmt::format("## {}\n\n", key.workload);
  for (const auto& [name, input] : key.inputs) text += fmt::format("{}={} ", name, input.file);
  text += to_string(shown) + "\n\n" + format_table(totals);
  if (parts.size() > 1) {
    const Case* passed = *std::ranges::find(cases, Status::Passed, &Case::status);
    text += fmt::format(
        "\nThe total is a warm run, and cold is the set-up plus the first run. The floor is for: {}.\n\n{}",
        fmt::join(passed->work.stages, ", "), format_wide_table(parts));
  }
  if (processes.size() > 1)
    text += "\nA whole process has only a cold time, which includes its start and its files.\n\n" +
            format_table(processes);
  if (node.size() > 1) text += "\nUnder sustained load, the whole node does this.\n\n" + format_table(node);
  return remarks.empty() ? text : text + '\n' + remarks;
}

std::string format_bytes(double bytes) {
  if (bytes < 0x1p20) return format_figure(bytes / 0x1p10) + " KiB";
  return bytes < 0x1p30 ? format_figure(bytes / 0x1p20) + " MiB" : format_figure(bytes / 0x1p30) + " GiB";
}

std::string format_property(const Property& property) {
  if (std::holds_alternative<Property::EmptyList>(property.content)) return "none";
  if (const auto* const flag = std::get_if<bool>(&property.content)) return *flag ? "true" : "false";
  if (const auto* const text = std::get_if<std::string>(&property.content))
    return text->empty() ? "unknown" : *text;
  const auto* const number = std::get_if<double>(&property.content);
  if (number == nullptr) return "unknown";
  switch (property.unit) {
    case Property::Unit::BytesPerSecond:
      return format_figure(*number / 1e9) + " GB/s";
    case Property::Unit::Flops:
      return format_figure(*number / 1e9) + " GFLOP/s";
    case Property::Unit::Bytes:
      return format_bytes(*number);
    case Property::Unit::Seconds:
      return format_seconds(*number);
    case Property::Unit::None:
      break;
  }
  return fmt::format("{:g}", *number);
}

}  // namespace

std::string render_cases(const std::vector<Case>& cases) {
  std::vector<Cases> problems;
  std::map<std::pair<std::string, std::string>, std::size_t> by_input;
  for (const Case& one : cases) {
    // A case that never read its input has no digest, but comes in turn with the others of its problem.
    std::size_t place =
        problems.size() - (!problems.empty() && same_problem(*problems.back().front(), one) ? 1 : 0);
    if (!one.input_digest.empty())
      place = by_input.try_emplace({one.key.workload, one.input_digest}, place).first->second;
    if (place == problems.size()) problems.emplace_back();
    problems[place].push_back(&one);
  }
  std::string text;
  for (const Cases& problem : problems) text += (text.empty() ? "" : "\n") + render_problem(problem);
  return text;
}

std::vector<std::vector<std::string>> machine_facts(const MachineRecord& machine) {
  std::vector<std::vector<std::string>> lines{{"property", "value"}};
  for (const Property& property : properties_of(machine))
    lines.push_back({fmt::to_string(fmt::join(property.path, ".")), format_property(property)});
  return lines;
}

}  // namespace reprise
