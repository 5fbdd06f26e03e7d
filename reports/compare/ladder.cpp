#include "reports/compare/ladder.hpp"
#include "harness/results/sweeps.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <set>

namespace reprise {

LadderSteps longest_ladder(const Machine& machine, const std::string& workload) {
  std::map<std::string, LadderSteps> problems;
  for (const Case& one : machine.cases) {
    if (one.key.workload == workload && one.is_timed()) problems[problem_of(one)].push_back(&one);
  }
  if (problems.empty()) return {};
  LadderSteps ladder = std::ranges::max_element(problems, {}, [](const auto& problem) {
                         return std::pair(problem.second.size(), problem.second[0]->work.bytes);
                       })->second;
  std::ranges::sort(ladder, {}, [](const Case* one) {
    return std::tuple(one->program.has_value(), uses_gpu(one->needs), one->key.variant != baseline_variant,
                      one->tuned, -one->total.median);
  });
  return ladder;
}

std::vector<std::string> command_for(const LadderSteps& ladder, const Machine& machine,
                                     const Catalogue& catalogue) {
  const CaseKey& key = ladder[0]->key;
  std::vector<std::string> words{machine.program(), "run", key.workload, "--seed", std::to_string(key.seed)};
  for (const auto& [name, input] : key.inputs)
    words.insert(words.end(), {"--input", name + "=" + input.file});
  for (const auto& [name, value] : catalogue.problem_parameters(key).values)
    words.insert(words.end(), {"--set", name + "=" + to_string(value)});
  std::map<std::string, std::set<std::string>> own_settings;
  std::set<std::string> not_default;
  std::set<std::string> variants;
  std::set<int> threads;
  const Sweeps sweeps(machine.cases);
  for (const Case* one : ladder) {
    if (sweeps.sweeps_threads(one->key)) threads.insert(one->key.threads);
    if (variants.insert(one->key.variant).second) {
      if (one->program) words.insert(words.end(), {"--program", one->program->manifest});
      words.insert(words.end(), {"--variant", one->key.variant});
    }
    const CaseKey usual{.workload = key.workload,
                        .variant = one->key.variant,
                        .parameters = catalogue.problem_parameters(key)};
    const Parameters defaults = catalogue.with_defaults(usual);
    Parameters own = one->key.parameters;
    if (uses_gpu(one->needs)) own.values.emplace(multiprocessors_parameter, "all");
    own.values.emplace(deadline_parameter, "none");
    for (const auto& [name, value] : own.values) {
      if (!usual.parameters.values.contains(name)) own_settings[name].insert(to_string(value));
      if (defaults.values.contains(name) && defaults.values.at(name) != value) not_default.insert(name);
    }
  }
  for (const auto& [name, values] : own_settings) {
    if (not_default.contains(name))
      words.insert(words.end(), {"--set", fmt::format("{}={}", name, fmt::join(values, ","))});
  }
  if (!threads.empty()) words.insert(words.end(), {"--threads", fmt::to_string(fmt::join(threads, ","))});
  return words;
}

}  // namespace reprise
