// Scores machines. A score rests only on the machine's own best verified rates or times, over the problems
// that most of the machines were given. So a case that fails or is missing can only lower a score, or leave
// none.
#pragma once

#include <array>

#include "reports/common/catalogue.hpp"
#include "reports/compare/prices.hpp"

namespace reprise {

struct ComparisonSettings {
  /// The weight of a field in the score, or of a workload within its field. The default is 1.
  std::map<std::string, double> weights;
  std::optional<Prices> prices;
};

/// The throughput, energy and cost of the variant that finishes the most jobs. Only the cases that were
/// sustained by the machine's best method are considered.
struct Economy {
  std::string variant;
  double jobs_per_hour = 0;
  std::optional<SustainedRun> node;  ///< If this is empty, the figures follow from the time of a single job.
  /// False if another machine has this problem by a better method, with whose figures these cannot be ranked.
  bool is_comparable = true;
  std::optional<double> gpu_j;
  std::optional<double> cpu_j;
  std::optional<double> wh_per_thousand;
  std::optional<Cost> cost_per_thousand;  ///< Set if prices were given.
};

struct BestTime {
  std::string variant;
  double seconds = 0;
  Economy economy;
};

struct ProblemTimes {
  std::string field;
  std::string workload;
  Parameters parameters;
  bool counts = true;       ///< It is false for a problem that only a few of the machines ran.
  bool is_by_rate = false;  ///< The score takes its sustained rates, and not its times.
  std::vector<std::optional<BestTime>> best;  ///< For each machine; empty where no case passed.
};

struct FieldTimes {
  std::string field;
  double weight = 1;
  std::vector<std::optional<double>> seconds;  ///< For each machine, the geometric mean over the problems.
};

struct MachineScore {
  std::string machine;
  std::optional<double> score;     ///< In jobs a second.
  std::optional<double> relative;  ///< The score divided by the first machine's.
  double margin = 0;               ///< Of the score, as the logarithm of a factor.
  /// The share of the score's weight that the files, the host, the link and the GPU account for.
  std::array<double, 4> shares{};
  std::vector<std::string>
      distrust;  ///< As Machine::reasons_to_distrust() gives them. With any, there is no score.
  int failed_cases = 0;
  std::vector<std::string> lacks;  ///< The problems that count, but for which it has no verified time.
};

struct Scores {
  std::vector<ProblemTimes> problems;
  std::vector<FieldTimes> fields;
  std::vector<MachineScore> machines;
  std::optional<std::string> currency;  ///< Set if prices were given.
};

/// Throws InputError for a weight that names nothing in the results, or a machine that has no price.
Scores score_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                      const ComparisonSettings& settings);

}  // namespace reprise
