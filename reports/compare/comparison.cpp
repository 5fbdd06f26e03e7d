#include "reports/compare/comparison.hpp"

#include <fmt/format.h>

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

// By their threads and their GPU.
using PlacedCases = std::map<std::pair<int, int>, const Case*>;

// Maps work_of() to its cases.
std::map<std::string, PlacedCases> timed_by_work(const Machine& machine) {
  std::map<std::string, PlacedCases> cases;
  for (const Case& one : machine.cases) {
    if (!one.is_timed() || one.input_digest.empty()) continue;
    const Case*& kept = cases[work_of(one)][{one.key.threads, one.key.device}];
    if (kept == nullptr || one.total.median < kept->total.median) kept = &one;
  }
  return cases;
}

// Pairs the cases that had the same threads and GPU, or else the fastest of each side.
std::map<const Case*, const Case*> pair_up(const PlacedCases& firsts, const PlacedCases& seconds) {
  std::map<const Case*, const Case*> pairs;
  for (const auto& [place, one] : firsts) {
    if (seconds.contains(place)) pairs[one] = seconds.at(place);
  }
  const auto fastest = [](const PlacedCases& cases) {
    return std::ranges::min_element(cases, {}, [](const auto& one) { return one.second->total.median; })
        ->second;
  };
  if (pairs.empty()) pairs[fastest(firsts)] = fastest(seconds);
  return pairs;
}

std::string placement_of(const CaseKey& key, const PlacedCases& siblings) {
  const auto varies = [&](auto part) {
    return std::ranges::any_of(siblings,
                               [&](const auto& other) { return other.second->key.*part != key.*part; });
  };
  return (varies(&CaseKey::threads) ? fmt::format(" threads={}", key.threads) : "") +
         (varies(&CaseKey::device) ? fmt::format(" device={}", key.device) : "");
}

void add_notes_of_one_side(std::vector<std::string>& notes, const Case& noted, const Machine& own,
                           const Case& partner) {
  for (const std::string& note : notes_only_on(noted, partner))
    notes.push_back(fmt::format("On {}, {}.", own.name, note));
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
      continue;
    }
    const auto pairs = pair_up(firsts.at(work_of(one)), partner->second);
    const std::string placement = placement_of(one.key, firsts.at(work_of(one)));
    if (!pairs.contains(&one)) {
      if (!placement.empty())
        comparison.left_out.push_back(
            {identify(one, second), fmt::format("not run with{} on {}", placement, second.name)});
      continue;
    }
    const Case& other = *pairs.at(&one);
    ComparedCase compared{.id = identify(one, second),
                          .times = compare_times(one, first_noise, other, second_noise),
                          .threads = {one.key.threads, other.key.threads},
                          .placement = placement};
    compared.explanation = explain(compared.times);
    if (one.key.threads != other.key.threads)
      compared.notes.push_back(fmt::format("Its threads were {} on {}, and {} on {}.", one.key.threads,
                                           first.name, other.key.threads, second.name));
    add_notes_of_one_side(compared.notes, one, first, other);
    add_notes_of_one_side(compared.notes, other, second, one);
    comparison.cases.push_back(std::move(compared));
  }
  for (const Case& one : second.cases) {
    if (!one.is_timed() || !firsts.contains(work_of(one))) leave_out(one, second, on_first);
  }
}

}  // namespace

Comparison compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                            const ComparisonSettings& settings) {
  Comparison comparison;
  Sides sides;
  for (const Machine& machine : machines) {
    comparison.machines.push_back({.name = machine.name,
                                   .file = machine.sources[0].file.filename(),
                                   .hardware = machine.hardware,
                                   .noisy_processors = TimingNoise(machine.cases).noisy_processors()});
    sides.push_back(&machine);
    if (&machine != &machines.front()) compare_cases(machines.front(), machine, comparison);
  }
  comparison.machine_differences = machine_differences(sides);
  comparison.build_differences = build_differences(sides);
  comparison.scores = score_machines(machines, catalogue, settings);
  return comparison;
}

}  // namespace reprise
