#include "reports/acceptance.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <ranges>

#include "harness/results/node_metrics.hpp"
#include "reports/document.hpp"
#include "reports/typed_file.hpp"
#include "support/errors.hpp"
#include "support/suggestion.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

struct Quantity {
  const char* key;
  const char* name;
  const char* unit;
  std::optional<double> (*of)(const Case&, const std::string& stage);

  [[nodiscard]] bool is(std::string_view other) const { return key == other; }
  [[nodiscard]] bool is_least() const { return std::string_view(key).starts_with("min"); }
  [[nodiscard]] std::string show(double value) const { return fmt::format("{:.4g} {}", value, unit); }
};

std::optional<double> seconds_of(const Case& one, const std::string& stage) {
  if (stage.empty()) return median(one.total.samples);
  const auto found = std::ranges::find(one.stages, stage, &StageTiming::name);
  return found != one.stages.end() ? std::optional(found->timing.median) : std::nullopt;
}

std::optional<double> metric_of(const Case& one, const char* name, double factor = 1) {
  return one.metrics.contains(name) ? std::optional(factor * one.metrics.at(name)) : std::nullopt;
}

constexpr std::array<Quantity, 6> quantities{{
    {"max_seconds", "time", "s", seconds_of},
    {"min_jobs_per_hour", "throughput, which takes --sustain,", "jobs an hour",
     [](const Case& one, const std::string&) { return metric_of(one, node::jobs_per_s, 3600); }},
    {"min_sustain_seconds", "sustained run", "s",
     [](const Case& one, const std::string&) { return metric_of(one, node::seconds); }},
    {"max_speed_fall_percent", "fall in speed, which takes --sustain,", "%",
     [](const Case& one, const std::string&) { return metric_of(one, node::speed_fall, 100); }},
    {"max_gpu_joules", "GPU energy", "J",
     [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).gpu_j; }},
    {"max_cpu_joules", "CPU energy", "J",
     [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).cpu_j; }},
}};

std::string known_name(const TypedValue& place, const std::string& typed,
                       const std::set<std::string>& names) {
  const auto found = std::ranges::find(names, lower_case(typed), lower_case);
  if (found == names.end())
    place.reject(fmt::format("neither this program nor the results know '{}'{}", on_one_line(typed),
                             choices(typed, {names.begin(), names.end()})));
  return *found;
}

Limit read_limit(const TypedValue& entry, const Vocabulary& vocabulary) {
  std::vector<std::string> keys{"workload",     "variant",          "parameters",
                                "input_digest", "workload_version", "stage"};
  for (const Quantity& quantity : quantities) keys.emplace_back(quantity.key);
  entry.allow_keys(keys);
  const auto name_at = [&](const char* key, const std::set<std::string>& names) {
    return known_name(entry.at(key), entry.at(key).text(), names);
  };
  const auto workloads = std::views::keys(vocabulary);
  Limit limit{name_at("workload", {workloads.begin(), workloads.end()})};
  const Names& names = vocabulary.at(limit.workload);
  limit.variant = name_at("variant", names.variants);
  if (entry.has("stage")) limit.stage = name_at("stage", names.stages);
  if (entry.has("input_digest")) limit.input_digest = lower_case(entry.at("input_digest").text());
  if (entry.has("workload_version")) limit.workload_version = entry.at("workload_version").positive();
  if (entry.has("parameters")) {
    const TypedValue given = entry.at("parameters");
    for (const std::string& name : given.keys())
      limit.parameters.values[known_name(given, name, names.parameters)] = given.at(name).parameter();
  }
  for (const Quantity& quantity : quantities) {
    if (entry.has(quantity.key)) limit.bounds[quantity.key] = entry.at(quantity.key).positive();
  }
  if (!limit.stage.empty() && !entry.has("max_seconds"))
    entry.at("stage").reject("means nothing without max_seconds");
  return limit;
}

bool is_for(const Limit& limit, const Case& one) {
  return one.key.workload == limit.workload && one.key.variant == limit.variant &&
         std::ranges::all_of(limit.parameters.values, [&](const auto& parameter) {
           const auto own = one.key.parameters.values.find(parameter.first);
           return own != one.key.parameters.values.end() &&
                  lower_case(to_string(own->second)) == lower_case(to_string(parameter.second));
         });
}

std::vector<std::string> misses_of(const Limit& limit, const Case& one) {
  if (one.status != Status::Passed) return {to_string(one.status) + ": " + one.reason};
  if (!limit.input_digest.empty() && limit.input_digest != one.input_digest)
    return {fmt::format("its input is {}, and the spec's {}", one.input_digest, limit.input_digest)};
  if (limit.workload_version && *limit.workload_version != one.workload_version)
    return {fmt::format("its workload is version {}, and the spec's {}", one.workload_version,
                        *limit.workload_version)};
  std::vector<std::string> misses;
  for (const Quantity& quantity : quantities) {
    if (!limit.bounds.contains(quantity.key)) continue;
    const double bound = limit.bounds.at(quantity.key);
    const auto value = quantity.of(one, limit.stage);
    if (!value || (*value <= 0 && !quantity.is("max_speed_fall_percent"))) {
      misses.push_back(fmt::format("its {} was not measured", quantity.name));
    } else if (quantity.is_least() ? *value < bound * (1 - 1e-12) : *value > bound) {
      misses.push_back(
          fmt::format("{} against {} of {}", quantity.show(*value), quantity.key, quantity.show(bound)));
    }
  }
  return misses;
}

// Every case that a limit is for must meet it, as when each GPU has one.
Trial try_limit(const Limit& limit, const Machine& machine) {
  std::vector<std::string> misses;
  bool was_run = false;
  for (const Case& one : machine.cases) {
    if (!is_for(limit, one)) continue;
    was_run = true;
    for (const std::string& miss : misses_of(limit, one))
      misses.push_back(one.key.device > 0 ? fmt::format("on GPU {}, {}", one.key.device, miss) : miss);
  }
  return {describe_case(limit.workload, limit.variant, limit.parameters) +
              (limit.stage.empty() ? "" : ", stage " + limit.stage),
          was_run ? fmt::to_string(fmt::join(misses, "; ")) : "the result has no such case"};
}

Trial try_rightness(const Machine& machine) {
  std::vector<std::string> failures;
  for (const Case& one : machine.cases) {
    if (one.failed())
      failures.push_back(fmt::format("{} {} is {}: {}", one.key.workload, one.key.variant,
                                     to_string(one.status), one.reason));
  }
  if (failures.empty() && std::ranges::count(machine.cases, Status::Passed, &Case::status) == 0)
    failures.emplace_back("no case passed");
  return {"every case right", fmt::to_string(fmt::join(failures, "; "))};
}

}  // namespace

void add_names(Vocabulary& vocabulary, const std::vector<Machine>& machines) {
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      Names& names = vocabulary[one.key.workload];
      names.variants.insert(one.key.variant);
      for (const auto& [name, value] : one.key.parameters.values) names.parameters.insert(name);
      for (const StageTiming& stage : one.stages) names.stages.insert(stage.name);
    }
  }
}

Spec read_spec(const Path& file, const Vocabulary& vocabulary) {
  const TypedValue top = TypedValue::read(file);
  if (top.has("cases") && top.has("machine")) top.reject("is a result, and the spec comes first");
  top.allow_keys({"spec", "every_case_right", "nodes", "limits"});
  if (top.has("spec") && top.at("spec").number() != 1)
    top.at("spec").reject("this release reads version 1; use a newer reprise");
  Spec spec{!top.has("every_case_right") || top.at("every_case_right").truth()};
  const auto elements = [&](const char* key) {
    return top.has(key) ? top.at(key).elements() : std::vector<TypedValue>{};
  };
  for (const TypedValue& node : elements("nodes")) {
    spec.nodes.push_back(lower_case(node.text()));
    if (node.text().find_first_of("[, ") != std::string::npos)
      node.reject("must be one name; `scontrol show hostnames` expands a range");
  }
  for (const TypedValue& entry : elements("limits")) spec.limits.push_back(read_limit(entry, vocabulary));
  if (!spec.every_case_right && spec.limits.empty()) top.reject("asks for nothing, so nothing could miss it");
  return spec;
}

Json spec_from(const Machine& reference, double tolerance) {
  if (const Trial right = try_rightness(reference); !right.miss.empty())
    throw InputError(
        fmt::format("{}: cannot be a reference: {}", reference.sources[0].file.string(), right.miss));
  std::map<std::string, std::size_t> places;
  Json limits = Json::array();
  for (const Case& one : reference.cases) {
    if (one.status != Status::Passed) continue;
    // Cases that one limit would be for, such as on two GPUs, share the looser bound.
    const auto [place, is_new] = places.emplace(work_of(one), limits.size());
    if (is_new)
      limits.push_back({{"workload", one.key.workload},
                        {"variant", one.key.variant},
                        {"parameters", one.key.parameters},
                        {"input_digest", one.input_digest},
                        {"workload_version", one.workload_version}});
    Json& limit = limits[place->second];
    for (const Quantity& quantity : quantities) {
      const double value = quantity.of(one, "").value_or(0);
      // A fall shows in the throughput too, if the run is as long.
      if (value <= 0 || quantity.is("max_speed_fall_percent")) continue;
      const double bound = quantity.is_least()
                               ? value / (quantity.is("min_sustain_seconds") ? 1 : 1 + tolerance)
                               : value * (1 + tolerance);
      const double earlier = limit.value(quantity.key, bound);
      limit[quantity.key] = quantity.is_least() ? std::min(bound, earlier) : std::max(bound, earlier);
    }
  }
  return {{"spec", 1}, {"every_case_right", true}, {"limits", limits}};
}

std::vector<NodeTrials> hold_to(const Spec& spec, const std::vector<Machine>& machines) {
  std::vector<NodeTrials> nodes;
  for (const Machine& machine : machines) {
    NodeTrials& node = nodes.emplace_back(NodeTrials{machine.name, {}});
    if (spec.every_case_right) node.trials.push_back(try_rightness(machine));
    for (const Limit& limit : spec.limits) node.trials.push_back(try_limit(limit, machine));
  }
  for (const std::string& name : missing_nodes(spec.nodes, machines))
    nodes.push_back({name, {{"a result", "there is none"}}});
  return nodes;
}

std::string render_junit(const std::vector<NodeTrials>& nodes) {
  Json suites = Json::array();
  for (const auto& [node, trials] : nodes) {
    Json cases = Json::array();
    for (const auto& [name, miss] : trials) cases.push_back({{"name", name}, {"miss", miss}});
    suites.push_back(
        {{"node", node},
         {"tests", trials.size()},
         {"failures", std::ranges::count_if(trials, [](const Trial& trial) { return !trial.miss.empty(); })},
         {"cases", std::move(cases)}});
  }
  return fill_template("junit.xml", {{"suites", suites}});
}

}  // namespace reprise
