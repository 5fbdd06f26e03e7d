#include "reports/compare/scores.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "reports/compare/ratio.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise {
namespace {

struct Problem {
  std::string workload;
  std::string field;
  Parameters parameters;
  std::vector<std::vector<const Case*>> passed;  // For each machine.
  std::string origin;  // Tells it from another problem that has the same parameters.
};

std::vector<Problem> gather_problems(const std::vector<Machine>& machines, const Catalogue& catalogue) {
  std::vector<Problem> problems;
  std::map<std::string, std::size_t> places;
  const auto add = [&](const Case& one, const Machine& machine) {
    problems.push_back({.workload = one.key.workload,
                        .field = catalogue.field_of(one.key.workload),
                        .parameters = catalogue.problem_parameters(one.key)});
    problems.back().passed.resize(machines.size());
    problems.back().origin = fmt::format("as {} ran it, with input {} and version {}", machine.name,
                                         one.input_digest, one.workload_version);
  };
  for (std::size_t k = 0; k < machines.size(); ++k) {
    for (const Case& one : machines[k].cases) {
      if (!one.is_timed() || !one.is_like_for_like()) continue;
      const auto [place, is_new] = places.emplace(problem_of(one), problems.size());
      if (is_new) add(one, machines[k]);
      problems[place->second].passed[k].push_back(&one);
    }
  }
  // A problem that every machine failed still counts.
  std::set<std::string> named;
  for (const Problem& problem : problems)
    named.insert(describe_case(problem.workload, "", problem.parameters));
  for (const Machine& machine : machines) {
    for (const Case& one : machine.cases) {
      if (one.failed() && one.is_like_for_like() && !places.contains(problem_of(one)) &&
          named.insert(describe_case(one.key.workload, "", catalogue.problem_parameters(one.key))).second)
        add(one, machine);
    }
  }
  return problems;
}

std::optional<double> if_positive(std::optional<double> value) { return value > 0 ? value : std::nullopt; }

double seconds_of(const Case* one) { return one->median_s(); }

// Returns null if the case has no sustained run that finished any work.
const SustainedRun* whole_node_run(const Case* one) {
  return one->sustained && one->sustained->jobs_per_s > 0 ? &*one->sustained : nullptr;
}

double jobs_per_s_of(const Case* one) {
  const SustainedRun* const node = whole_node_run(one);
  return node != nullptr ? node->jobs_per_s : 1 / seconds_of(one);
}

std::optional<SustainMethod> method_of(const Case* one) {
  const SustainedRun* const node = whole_node_run(one);
  return node != nullptr ? std::optional(node->method) : std::nullopt;
}

std::optional<SustainMethod> best_method(const Problem& problem) {
  std::optional<SustainMethod> best;
  for (const std::vector<const Case*>& passed : problem.passed) {
    for (const Case* one : passed) best = std::max(best, method_of(one));
  }
  return best;
}

Economy economy_of(const std::vector<const Case*>& passed, std::optional<SustainMethod> ranked_method,
                   const std::optional<MachinePrice>& price) {
  const Case* const best = std::ranges::max(
      passed, {}, [](const Case* one) { return std::pair(method_of(one), jobs_per_s_of(one)); });
  const SustainedRun* const node = whole_node_run(best);
  const Energy single = best->energy.value_or(Energy{});
  Economy economy{.variant = best->key.variant,
                  .jobs_per_hour = 3600 * jobs_per_s_of(best),
                  .node = node != nullptr ? best->sustained : std::nullopt,
                  .is_comparable = method_of(best) == ranked_method,
                  .gpu_j = node != nullptr ? if_positive(node->gpu_j) : single.gpu_j,
                  .cpu_j = node != nullptr ? if_positive(node->cpu_j) : single.cpu_j};
  std::optional<double> joules;
  if (economy.gpu_j || economy.cpu_j) {
    joules = economy.gpu_j.value_or(0) + economy.cpu_j.value_or(0);
    economy.wh_per_thousand = *joules / 3.6;
  }
  if (price) economy.cost_per_thousand = price->per_thousand(jobs_per_s_of(best), joules);
  return economy;
}

// Whether the problem is part of the task that the machines were set, and not an extra of a few. Of two
// machines, the first sets the task.
bool is_in_task(const Problem& problem, const std::vector<std::set<std::string>>& asked) {
  const std::string name = describe_case(problem.workload, "", problem.parameters);
  const auto count =
      std::ranges::count_if(asked, [&](const std::set<std::string>& names) { return names.contains(name); });
  return 2 * count > std::ssize(asked) || (2 * count == std::ssize(asked) && asked[0].contains(name));
}

// The older method kept one job in flight, and so is no rate of a whole node.
bool has_rates_everywhere(const Problem& problem) {
  const std::optional<SustainMethod> method = best_method(problem);
  return method > SustainMethod::OneAtATime &&
         std::ranges::all_of(problem.passed, [&](const std::vector<const Case*>& passed) {
           return passed.empty() || std::ranges::count(passed, method, method_of) > 0;
         });
}

// The time for a job that enters a score, with its margin, and the parts of a node that account for it.
struct ScoreTerm {
  double seconds = 0;
  double margin = 0;
  std::array<double, 4> shares{};  // By NodeLimit.

  double& share_of(NodeLimit part) { return shares.at(static_cast<std::size_t>(part)); }
};

ScoreTerm term_of_rate(const SustainedRun& run) {
  const NoisyTime time = time_for_each_job(run);
  ScoreTerm term{time.seconds, time.margin.value_or(margin_of_one_sample)};
  if (run.limit) term.share_of(*run.limit) = 1;
  return term;
}

ScoreTerm term_of_time(const Case& one, const TimingNoise& noise) {
  const NoisyTime time = noise.of(one, one.total);
  ScoreTerm term{time.seconds, time.margin.value_or(margin_of_one_sample)};
  double rest = 1;
  for (const auto& [stage, part] : {std::pair{"read", NodeLimit::Files},
                                    {"write", NodeLimit::Files},
                                    {"upload", NodeLimit::Link},
                                    {"download", NodeLimit::Link}}) {
    const double share = std::min(rest, one.time_of({stage}).value_or(Timing{}).median / time.seconds);
    term.share_of(part) += share;
    rest -= share;
  }
  term.share_of(uses_gpu(one.needs) ? NodeLimit::Gpu : NodeLimit::Host) = rest;
  return term;
}

// A weighted geometric mean. It has no value if any of its terms is missing. The margins are averaged and do
// not shrink, since the times of one run move together.
class Mean {
 public:
  void add(const std::optional<ScoreTerm>& term, double weight) {
    if (weight == 0) return;
    complete_ = complete_ && term;
    weights_ += weight;
    if (!term) return;
    sums_.seconds += weight * std::log(term->seconds);
    sums_.margin += weight * term->margin;
    for (std::size_t k = 0; k < sums_.shares.size(); ++k) sums_.shares[k] += weight * term->shares[k];
  }
  [[nodiscard]] bool counts() const { return weights_ > 0; }
  [[nodiscard]] std::optional<ScoreTerm> value() const {
    if (!complete_ || !counts()) return std::nullopt;
    ScoreTerm mean{std::exp(sums_.seconds / weights_), sums_.margin / weights_, sums_.shares};
    for (double& share : mean.shares) share /= weights_;
    return mean;
  }

 private:
  ScoreTerm sums_;
  double weights_ = 0;
  bool complete_ = true;
};

MachineScore score_of(const Machine& machine, const std::optional<ScoreTerm>& mean) {
  MachineScore score{.machine = machine.name,
                     .distrust = machine.reasons_to_distrust(),
                     .failed_cases = static_cast<int>(std::ranges::count_if(machine.cases, &Case::failed))};
  if (!mean || !score.distrust.empty()) return score;
  score.score = 1 / mean->seconds;
  score.margin = mean->margin;
  score.shares = mean->shares;
  return score;
}

// Checks the user's weights. The weight of a workload that is alone in its field also applies to the field.
std::map<std::string, double> resolve_weights(const std::map<std::string, double>& given,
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

Scores score_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                      const ComparisonSettings& settings) {
  const std::vector<Problem> problems = gather_problems(machines, catalogue);
  const auto weights = resolve_weights(settings.weights, problems);
  const auto weight_of = [&](const std::string& name) {
    return weights.contains(name) ? weights.at(name) : 1;
  };
  std::vector<std::optional<MachinePrice>> prices(machines.size());
  for (std::size_t k = 0; settings.prices && k < machines.size(); ++k)
    prices[k] = settings.prices->of(machines[k]);

  std::vector<TimingNoise> noises;
  std::vector<std::set<std::string>> asked(machines.size());
  for (std::size_t k = 0; k < machines.size(); ++k) {
    noises.emplace_back(machines[k].cases);
    for (const Case& one : machines[k].cases)
      asked[k].insert(describe_case(one.key.workload, "", catalogue.problem_parameters(one.key)));
  }

  Scores scores;
  std::map<std::string, std::vector<Mean>> field_times;
  std::vector<std::vector<std::string>> lacking(machines.size());
  for (const Problem& problem : problems) {
    const bool counts = is_in_task(problem, asked);
    const bool is_by_rate = has_rates_everywhere(problem);
    const double weight = !counts ? 0 : (problem.workload == problem.field ? 1 : weight_of(problem.workload));
    std::vector<Mean>& times = field_times.try_emplace(problem.field, machines.size()).first->second;
    std::vector<std::optional<BestTime>> bests(machines.size());
    for (std::size_t k = 0; k < machines.size(); ++k) {
      if (problem.passed[k].empty()) {
        times[k].add(std::nullopt, weight);
        if (weight * weight_of(problem.field) > 0)
          lacking[k].push_back(describe_case(problem.workload, "", problem.parameters) + ", " +
                               problem.origin);
        continue;
      }
      const Case* const best = std::ranges::min(problem.passed[k], {}, seconds_of);
      const Economy economy = economy_of(problem.passed[k], best_method(problem), prices[k]);
      times[k].add(is_by_rate && economy.node ? term_of_rate(*economy.node) : term_of_time(*best, noises[k]),
                   weight);
      bests[k] = BestTime{.variant = best->key.variant, .seconds = seconds_of(best), .economy = economy};
    }
    scores.problems.push_back({.field = problem.field,
                               .workload = problem.workload,
                               .parameters = problem.parameters,
                               .counts = counts,
                               .is_by_rate = is_by_rate,
                               .best = std::move(bests)});
  }
  std::vector<Mean> overall(machines.size());
  for (const auto& [field, times] : field_times) {
    if (!times[0].counts()) continue;
    std::vector<std::optional<double>> seconds;
    for (std::size_t k = 0; k < machines.size(); ++k) {
      const std::optional<ScoreTerm> mean = times[k].value();
      seconds.push_back(mean ? std::optional(mean->seconds) : std::nullopt);
      overall[k].add(mean, weight_of(field));
    }
    scores.fields.push_back({.field = field, .weight = weight_of(field), .seconds = seconds});
  }
  for (std::size_t k = 0; k < machines.size(); ++k) {
    MachineScore& own = scores.machines.emplace_back(score_of(machines[k], overall[k].value()));
    own.lacks = lacking[k];
    if (const auto first = scores.machines[0].score; first && own.score) own.relative = *own.score / *first;
  }
  if (settings.prices) scores.currency = settings.prices->currency_or("Cost");
  return scores;
}

}  // namespace reprise
