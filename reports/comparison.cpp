#include "reports/comparison.hpp"

#include <fmt/format.h>

#include <set>

#include "reports/ratio.hpp"

namespace reprise {
namespace {

Json identify(const Case& one, const Machine& machine) {
  return {{"workload", one.key.workload},
          {"variant", one.key.variant},
          {"parameters", one.key.parameters},
          {"machine", machine.name}};
}

std::string key_of(const Case& one) { return describe_case(one.key); }

// Why `one`, of `own`, has no equal in `other`.
std::string why_unmatched(const Case& one, const Machine& own, const Machine& other) {
  const auto failure = [](const Case& failed, const Machine& machine) {
    return fmt::format("{} on {}: {}", failed.status == Status::Passed ? "untimed" : to_string(failed.status),
                       machine.name, failed.reason);
  };
  if (!is_timed(one)) return failure(one, own);
  std::string reason = "not run on " + other.name;
  for (const Case& near : other.cases) {
    if (near.key.workload != one.key.workload || near.key.variant != one.key.variant) continue;
    if (near.key.parameters != one.key.parameters) {
      reason = fmt::format("run with other parameters on {}", other.name);
    } else if (!is_timed(near)) {
      return failure(near, other);
    } else if (near.workload_version != one.workload_version) {
      return fmt::format("the workload is version {} on {}, and {} on {}", one.workload_version, own.name,
                         near.workload_version, other.name);
    } else {
      return fmt::format("the input differs: its digest is {} on {}, and {} on {}", one.input_digest,
                         own.name, near.input_digest, other.name);
    }
  }
  return reason;
}

// Of cases that did the same work, such as on two GPUs, the fastest stands for the machine.
std::map<std::string, const Case*> timed_by_work(const Machine& machine) {
  std::map<std::string, const Case*> cases;
  for (const Case& one : machine.cases) {
    if (!is_timed(one) || one.input_digest.empty()) continue;
    const Case*& kept = cases[work_of(one)];
    if (kept == nullptr || one.total.median < kept->total.median) kept = &one;
  }
  return cases;
}

void compare_cases(const Machine& first, const Machine& second, Json& comparison) {
  const auto firsts = timed_by_work(first);
  const auto seconds = timed_by_work(second);
  const Unsteadiness first_noise(first.cases);
  const Unsteadiness second_noise(second.cases);
  std::set<std::string> explained;
  const auto leave_out = [&](const Case& one, const Machine& own, const Machine& other) {
    if (!explained.insert(key_of(one)).second && !one.failed()) return;
    Json entry = identify(one, second);
    entry["reason"] = why_unmatched(one, own, other);
    if (std::ranges::count(comparison["left_out"], entry) == 0) comparison["left_out"].push_back(entry);
  };
  for (const Case& one : first.cases) {
    const auto partner = seconds.find(work_of(one));
    if (!is_timed(one) || partner == seconds.end()) {
      leave_out(one, first, second);
    } else if (firsts.at(work_of(one)) == &one) {
      const Estimate ratio = time_ratio(one, first_noise, *partner->second, second_noise);
      Json entry = identify(one, second);
      entry.update({{"ratio", ratio.value},
                    {"low", ratio.bounded ? Json(ratio.low) : Json()},
                    {"high", ratio.bounded ? Json(ratio.high) : Json()},
                    {"verdict", verdict_on(ratio)},
                    {"seconds", {median(one.total.samples), median(partner->second->total.samples)}},
                    {"threads", {one.key.threads, partner->second->key.threads}}});
      comparison["cases"].push_back(entry);
    }
  }
  for (const Case& one : second.cases) {
    if (!is_timed(one) || !firsts.contains(work_of(one))) leave_out(one, second, first);
  }
}

Json build_differences(const std::vector<Machine>& machines) {
  std::map<std::string, Json> values;
  for (std::size_t k = 0; k < machines.size(); ++k) {
    Json facts = machines[k].sources[0].build;
    if (!facts.is_object()) continue;
    facts.erase("executable");
    const Json flat = facts.flatten();
    for (const auto& [pointer, value] : flat.items())
      values.try_emplace(pointer.substr(1), machines.size(), Json()).first->second[k] = value;
  }
  Json differences = Json::array();
  for (const auto& [name, each] : values) {
    if (std::ranges::count(each, each[0]) < std::ssize(each))
      differences.push_back({{"name", name}, {"values", each}});
  }
  return differences;
}

}  // namespace

Json compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                      const ComparisonSettings& settings) {
  Json comparison{{"machines", Json::array()}, {"cases", Json::array()}, {"left_out", Json::array()}};
  for (const Machine& machine : machines) {
    comparison["machines"].push_back({{"name", machine.name},
                                      {"file", machine.sources[0].file.string()},
                                      {"hardware", machine.hardware},
                                      {"unsteady", Unsteadiness(machine.cases).notable()}});
    if (&machine != &machines.front()) compare_cases(machines.front(), machine, comparison);
  }
  comparison["build_differences"] = build_differences(machines);
  comparison.update(score_machines(machines, catalogue, settings));
  return comparison;
}

}  // namespace reprise
