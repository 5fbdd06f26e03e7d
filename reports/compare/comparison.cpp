#include "reports/compare/comparison.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace reprise {
namespace {

CaseOnMachine identify(const Case& one, const Machine& machine) {
  return {.workload = one.key.workload,
          .variant = one.key.variant,
          .parameters = one.key.parameters,
          .machine = machine.name,
          .program = one.program,
          .marks = one.marks()};
}

// Explains why cases of other machines have no equal on this one.
class Mismatches {
 public:
  explicit Mismatches(const Machine& machine) : machine_(machine) {
    for (const Case& one : machine.cases)
      by_variant_[{one.key.workload, one.key.variant}].emplace(one.key.parameters.values, &one);
  }

  [[nodiscard]] std::string why(const Case& one, const Machine& own) const {
    if (!one.is_timed()) return failure(one, own);
    const auto variant = by_variant_.find({one.key.workload, one.key.variant});
    if (variant == by_variant_.end()) return "not run on " + machine_.name;
    const auto found = variant->second.find(one.key.parameters.values);
    if (found == variant->second.end()) return "run with other parameters on " + machine_.name;
    const Case& near = *found->second;
    if (!near.is_timed()) return failure(near, machine_);
    if (near.clock() != one.clock())
      return fmt::format("it is on the {} clock on {}, and on the {} one on {}", to_string(one.clock()),
                         own.name, to_string(near.clock()), machine_.name);
    if (near.scrutiny() != one.scrutiny())
      return fmt::format("its check is '{}' on {}, and '{}' on {}", to_string(one.scrutiny()), own.name,
                         to_string(near.scrutiny()), machine_.name);
    if (near.workload_version != one.workload_version)
      return fmt::format("the workload is version {} on {}, and {} on {}", one.workload_version, own.name,
                         near.workload_version, machine_.name);
    return fmt::format("the input differs: its digest is {} on {}, and {} on {}", one.input_digest, own.name,
                       near.input_digest, machine_.name);
  }

 private:
  static std::string failure(const Case& failed, const Machine& machine) {
    return fmt::format("{} on {}: {}", failed.status == Status::Passed ? "untimed" : to_string(failed.status),
                       machine.name, failed.reason);
  }

  const Machine& machine_;
  std::map<std::pair<std::string, std::string>, std::map<decltype(Parameters::values), const Case*>>
      by_variant_;
};

// Maps work_of() to its case. If several did the same work, as on two GPUs, the fastest stands for the
// machine.
std::map<std::string, const Case*> timed_by_work(const Machine& machine) {
  std::map<std::string, const Case*> cases;
  for (const Case& one : machine.cases) {
    if (!one.is_timed() || one.input_digest.empty()) continue;
    const Case*& kept = cases[work_of(one)];
    if (kept == nullptr || one.total.median < kept->total.median) kept = &one;
  }
  return cases;
}

void compare_cases(const Machine& first, const Machine& second, Comparison& comparison) {
  const auto firsts = timed_by_work(first);
  const auto seconds = timed_by_work(second);
  const TimingNoise first_noise(first.cases);
  const TimingNoise second_noise(second.cases);
  const Mismatches on_first(first);
  const Mismatches on_second(second);
  std::map<std::string, std::set<std::string>> reasons;  // By case.
  const auto leave_out = [&](const Case& one, const Machine& own, const Mismatches& other) {
    std::set<std::string>& given = reasons[describe_case(one.key)];
    if (!given.empty() && !one.failed()) return;
    if (const auto [reason, is_new] = given.insert(other.why(one, own)); is_new)
      comparison.left_out.push_back({.id = identify(one, second), .reason = *reason});
  };
  for (const Case& one : first.cases) {
    const auto partner = seconds.find(work_of(one));
    if (!one.is_timed() || partner == seconds.end()) {
      leave_out(one, first, on_second);
    } else if (firsts.at(work_of(one)) == &one) {
      const Estimate ratio = time_ratio(one, first_noise, *partner->second, second_noise);
      comparison.cases.push_back({.id = identify(one, second),
                                  .ratio = ratio,
                                  .verdict = verdict_on(ratio),
                                  .seconds = {one.median_s(), partner->second->median_s()},
                                  .threads = {one.key.threads, partner->second->key.threads}});
    }
  }
  for (const Case& one : second.cases) {
    if (!one.is_timed() || !firsts.contains(work_of(one))) leave_out(one, second, on_first);
  }
}

std::vector<BuildDifference> build_differences(const std::vector<Machine>& machines) {
  std::map<std::string, std::vector<Property::Content>> values;
  for (std::size_t k = 0; k < machines.size(); ++k) {
    for (const Property& property : properties_of(machines[k].sources[0].build)) {
      if (std::holds_alternative<Property::EmptyList>(property.content)) continue;
      const std::string name = fmt::to_string(fmt::join(property.path, "/"));
      values.try_emplace(name, machines.size()).first->second[k] = property.content;
    }
  }
  for (std::size_t k = 0; k < machines.size(); ++k) {
    for (const Case& one : machines[k].cases) {
      if (!one.program || one.status != Status::Passed) continue;
      const std::string name = fmt::format("program/{}/{}/", one.key.workload, one.key.variant);
      values.try_emplace(name + "version", machines.size()).first->second[k] = one.program->version;
      values.try_emplace(name + "digest", machines.size()).first->second[k] = one.program->digest;
    }
  }
  std::vector<BuildDifference> differences;
  for (const auto& [name, each] : values) {
    if (std::ranges::count(each, each[0]) < std::ssize(each))
      differences.push_back({.name = name, .values = each});
  }
  return differences;
}

}  // namespace

Comparison compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                            const ComparisonSettings& settings) {
  Comparison comparison;
  for (const Machine& machine : machines) {
    comparison.machines.push_back({.name = machine.name,
                                   .file = machine.sources[0].file.filename(),
                                   .hardware = machine.hardware,
                                   .noisy_processors = TimingNoise(machine.cases).noisy_processors(),
                                   .is_unfinished = machine.is_unfinished()});
    if (&machine != &machines.front()) compare_cases(machines.front(), machine, comparison);
  }
  comparison.build_differences = build_differences(machines);
  comparison.scores = score_machines(machines, catalogue, settings);
  return comparison;
}

}  // namespace reprise
