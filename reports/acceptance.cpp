#include "reports/acceptance.hpp"

#include <fmt/format.h>

#include <set>

#include "harness/results/node_metrics.hpp"
#include "reports/document.hpp"
#include "reports/typed_file.hpp"
#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

struct Quantity {
  const char* key;
  const char* name;
  const char* unit;
  std::optional<double> (*of)(const Case&, const std::string& stage);

  [[nodiscard]] bool is_least() const { return std::string_view(key).starts_with("min"); }
  [[nodiscard]] std::string show(double value) const { return fmt::format("{:.4g} {}", value, unit); }
};

std::optional<double> seconds_of(const Case& one, const std::string& stage) {
  if (stage.empty()) return median(one.total.samples);
  const auto found = std::ranges::find(one.stages, stage, &StageTiming::name);
  return found != one.stages.end() ? std::optional(found->timing.median) : std::nullopt;
}

constexpr std::array<Quantity, 4> quantities{{
    {"max_seconds", "time", "s", seconds_of},
    {"min_jobs_per_hour", "throughput, which takes --sustain,", "jobs an hour",
     [](const Case& one, const std::string&) {
       return one.metrics.contains(node::jobs_per_s) ? std::optional(3600 * one.metrics.at(node::jobs_per_s))
                                                     : std::nullopt;
     }},
    {"max_gpu_joules", "GPU energy", "J",
     [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).gpu_j; }},
    {"max_cpu_joules", "CPU energy", "J",
     [](const Case& one, const std::string&) { return one.energy.value_or(Energy{}).cpu_j; }},
}};

Limit read_limit(const TypedValue& entry) {
  std::vector<std::string> keys{"workload", "variant", "parameters", "input_digest", "stage"};
  for (const Quantity& quantity : quantities) keys.emplace_back(quantity.key);
  entry.allow_keys(keys);
  const auto optional_text = [&](const char* key) {
    return entry.has(key) ? lower_case(entry.at(key).text()) : "";
  };
  Limit limit{lower_case(entry.at("workload").text()),
              lower_case(entry.at("variant").text()),
              {},
              optional_text("input_digest"),
              optional_text("stage")};
  if (entry.has("parameters")) {
    for (const std::string& name : entry.at("parameters").keys())
      limit.parameters.values[name] = entry.at("parameters").at(name).parameter();
  }
  for (const Quantity& quantity : quantities) {
    if (entry.has(quantity.key)) limit.bounds[quantity.key] = entry.at(quantity.key).positive();
  }
  if (!limit.stage.empty() && !entry.has("max_seconds"))
    entry.at("stage").reject("means nothing without max_seconds");
  return limit;
}

bool is_for(const Limit& limit, const Case& one) {
  return lower_case(one.key.workload) == limit.workload && lower_case(one.key.variant) == limit.variant &&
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
  std::vector<std::string> misses;
  for (const Quantity& quantity : quantities) {
    if (!limit.bounds.contains(quantity.key)) continue;
    const double bound = limit.bounds.at(quantity.key);
    const auto value = quantity.of(one, limit.stage);
    if (!value || *value <= 0) {
      misses.push_back(fmt::format("its {} was not measured", quantity.name));
    } else if (quantity.is_least() ? *value < bound : *value > bound) {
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

Spec read_spec(const Path& file) {
  const TypedValue top = TypedValue::read(file);
  if (top.has("cases") && top.has("machine")) top.reject("is a result, and the spec comes first");
  top.allow_keys({"spec", "every_case_right", "nodes", "limits"});
  if (top.has("spec") && top.at("spec").number() != 1)
    top.at("spec").reject("this release reads version 1; use a newer reprise");
  Spec spec{!top.has("every_case_right") || top.at("every_case_right").truth()};
  for (const TypedValue& node : top.has("nodes") ? top.at("nodes").elements() : std::vector<TypedValue>{})
    spec.nodes.push_back(lower_case(node.text()));
  for (const TypedValue& entry : top.at("limits").elements()) spec.limits.push_back(read_limit(entry));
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
                        {"input_digest", one.input_digest}});
    Json& limit = limits[place->second];
    for (const Quantity& quantity : quantities) {
      const double value = quantity.of(one, "").value_or(0);
      if (value <= 0) continue;
      const double bound = quantity.is_least() ? value / (1 + tolerance) : value * (1 + tolerance);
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
