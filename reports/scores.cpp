// A machine's score rests on its own best verified times alone, over every problem that any machine was
// given. So a case that fails or is missing can only lower it, or leave it with none.
#include <fmt/format.h>

#include <cmath>
#include <set>

#include "harness/results/node_metrics.hpp"
#include "reports/comparison.hpp"
#include "reports/ratio.hpp"
#include "support/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {
namespace {

struct Problem {
  std::string workload;
  std::string field;
  Parameters parameters;
  std::vector<std::vector<const Case*>> passed;  // For each machine.
  std::string origin;                            // What tells it from a problem of the same parameters.
};

std::vector<Problem> gather_problems(const std::vector<Machine>& machines, const Catalogue& catalogue) {
  std::vector<Problem> problems;
  std::map<std::string, std::size_t> places;
  const auto add = [&](const Case& one, const Machine& machine) {
    problems.push_back(
        {one.key.workload, catalogue.field_of(one.key.workload), catalogue.problem_parameters(one.key), {}});
    problems.back().passed.resize(machines.size());
    problems.back().origin = fmt::format("as {} ran it, with input {} and version {}", machine.name,
                                         one.input_digest, one.workload_version);
  };
  for (std::size_t k = 0; k < machines.size(); ++k) {
    for (const Case& one : machines[k].cases) {
      if (!is_timed(one)) continue;
      const auto [place, is_new] = places.emplace(problem_of(one), problems.size());
      if (is_new) add(one, machines[k]);
      problems[place->second].passed[k].push_back(&one);
    }
  }
  // A problem that every machine failed still counts.
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      const auto is_its = [&](const Problem& problem) {
        return problem.workload == one.key.workload &&
               problem.parameters == catalogue.problem_parameters(one.key);
      };
      if (one.failed() && !places.contains(problem_of(one)) && std::ranges::none_of(problems, is_its))
        add(one, machine);
    }
  }
  return problems;
}

std::optional<double> metric(const Case& one, const char* name) {
  return one.metrics.contains(name) && one.metrics.at(name) > 0 ? std::optional(one.metrics.at(name))
                                                                : std::nullopt;
}

Json or_null(const std::optional<double>& value) { return value ? Json(*value) : Json(); }

double seconds_of(const Case* one) { return median(one->total.samples); }

Json economy_of(const std::vector<const Case*>& passed, const std::optional<MachinePrice>& price) {
  const auto rate_of = [](const Case* one) {
    return metric(*one, node::jobs_per_s).value_or(1 / seconds_of(one));
  };
  const Case& best = *std::ranges::max(passed, {}, rate_of);
  const bool whole_node = metric(best, node::jobs_per_s).has_value();
  const Energy single = best.energy.value_or(Energy{});
  const auto gpu_j = whole_node ? metric(best, node::gpu_j) : single.gpu_j;
  const auto cpu_j = whole_node ? metric(best, node::cpu_j) : single.cpu_j;
  const auto joules = gpu_j || cpu_j ? std::optional(gpu_j.value_or(0) + cpu_j.value_or(0)) : std::nullopt;
  Json economy{{"variant", best.key.variant}, {"jobs_per_hour", 3600 * rate_of(&best)},
               {"whole_node", whole_node},    {"gpu_j", or_null(gpu_j)},
               {"cpu_j", or_null(cpu_j)},     {"wh_per_thousand", joules ? Json(*joules / 3.6) : Json()}};
  if (price) {
    const Cost cost = price->per_thousand(rate_of(&best), joules);
    economy.update({{"cost_per_thousand", cost.total}, {"cost_includes_power", cost.includes_power}});
  }
  return economy;
}

// A weighted geometric mean, which one missing value leaves empty.
class Mean {
 public:
  void add(std::optional<double> value, double weight) {
    if (weight == 0) return;
    complete_ = complete_ && value;
    sum_ += weight * std::log(value.value_or(1));
    weights_ += weight;
  }
  [[nodiscard]] bool counts() const { return weights_ > 0; }
  [[nodiscard]] std::optional<double> value() const {
    return complete_ && counts() ? std::optional(std::exp(sum_ / weights_)) : std::nullopt;
  }

 private:
  double sum_ = 0;
  double weights_ = 0;
  bool complete_ = true;
};

// A workload that is alone in its field stands for the field.
std::map<std::string, double> resolve(const std::map<std::string, double>& given,
                                      const std::vector<Problem>& problems) {
  std::set<std::string> names;
  for (const Problem& problem : problems) names.insert({problem.field, problem.workload});
  std::map<std::string, double> weights = given;
  for (const auto& [name, weight] : given) {
    if (!names.contains(name))
      throw InputError(fmt::format("--weight {}: the results have no such field or workload{}", name,
                                   choices(name, {names.begin(), names.end()})));
    const auto own = std::ranges::find(problems, name, &Problem::workload);
    if (own != problems.end() && std::ranges::all_of(problems, [&](const Problem& other) {
          return other.field != own->field || other.workload == own->workload;
        }))
      weights.emplace(own->field, weight);
  }
  weights.emplace("launch-overhead", 0);  // The time of an empty kernel is no job.
  return weights;
}

}  // namespace

Json score_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                    const ComparisonSettings& settings) {
  const std::vector<Problem> problems = gather_problems(machines, catalogue);
  const auto weights = resolve(settings.weights, problems);
  const auto weight_of = [&](const std::string& name) {
    return weights.contains(name) ? weights.at(name) : 1;
  };
  std::vector<std::optional<MachinePrice>> prices(machines.size());
  for (std::size_t k = 0; settings.prices && k < machines.size(); ++k)
    prices[k] = settings.prices->of(machines[k]);

  Json scored{{"problems", Json::array()}, {"fields", Json::array()}, {"scores", Json::array()}};
  std::map<std::string, std::vector<Mean>> field_times;
  std::vector<std::vector<std::string>> lacking(machines.size());
  for (const Problem& problem : problems) {
    const double weight = problem.workload == problem.field ? 1 : weight_of(problem.workload);
    std::vector<Mean>& times = field_times.try_emplace(problem.field, machines.size()).first->second;
    Json bests(machines.size(), Json());
    for (std::size_t k = 0; k < machines.size(); ++k) {
      if (problem.passed[k].empty()) {
        times[k].add(std::nullopt, weight);
        if (weight * weight_of(problem.field) > 0)
          lacking[k].push_back(describe_case(problem.workload, "", problem.parameters) + ", " +
                               problem.origin);
        continue;
      }
      const Case* const best = std::ranges::min(problem.passed[k], {}, seconds_of);
      times[k].add(seconds_of(best), weight);
      bests[k] = {{"variant", best->key.variant},
                  {"seconds", seconds_of(best)},
                  {"economy", economy_of(problem.passed[k], prices[k])}};
    }
    scored["problems"].push_back({{"field", problem.field},
                                  {"workload", problem.workload},
                                  {"parameters", problem.parameters},
                                  {"best", bests}});
  }
  std::vector<Mean> overall(machines.size());
  for (const auto& [field, times] : field_times) {
    if (!times[0].counts()) continue;
    Json seconds = Json::array();
    for (std::size_t k = 0; k < machines.size(); ++k) {
      seconds.push_back(or_null(times[k].value()));
      overall[k].add(times[k].value(), weight_of(field));
    }
    scored["fields"].push_back({{"field", field}, {"weight", weight_of(field)}, {"seconds", seconds}});
  }
  const auto first = overall[0].value();
  for (std::size_t k = 0; k < machines.size(); ++k) {
    const auto time = overall[k].value();
    scored["scores"].push_back({{"machine", machines[k].name},
                                {"score", time ? Json(1 / *time) : Json()},
                                {"relative", time && first ? Json(*first / *time) : Json()},
                                {"failed_cases", std::ranges::count_if(machines[k].cases, &Case::failed)},
                                {"lacks", lacking[k]}});
  }
  if (settings.prices) scored["currency"] = settings.prices->currency;
  return scored;
}

}  // namespace reprise
