// All that a set of machines measured for a paper: the values of its tables and figures, and its verdicts.
#pragma once

#include <set>
#include <variant>

#include "reports/claims/verdicts.hpp"
#include "reports/common/catalogue.hpp"
#include "reports/common/machines.hpp"

namespace reprise {

struct Quartiles {
  std::size_t samples = 0;
  std::array<double, 5> seconds{};  ///< The least, the three quartiles and the greatest.
};

/// The median times of the stages that form one sweep.
struct SweepTimes {
  std::string series;
  std::vector<double> x;
  std::vector<double> seconds;
};

/// The data of one item of a figure. It is std::monostate if the item's case did not pass.
using FigureData = std::variant<std::monostate, Quartiles, Series, SweepTimes>;

/// Each list follows the order of the experiment's own.
struct ExperimentOutcome {
  std::vector<std::vector<std::optional<Estimate>>> cells;  ///< The table, by row and column.
  std::vector<FigureData> figure;  ///< It ends early at an item whose data the result lacks.
  std::vector<Judgement> claims;
};

/// What one machine measured for a paper.
struct PaperOutcome {
  /// For each remark, the workloads and variants to which it applies.
  using CasesByRemark = std::map<std::string, std::set<std::string>>;

  std::string machine;
  std::string hardware;
  std::string program;
  bool quick = false;
  CasesByRemark gaps;   ///< Why cases gave no figures.
  CasesByRemark notes;  ///< What was noted while the other cases were measured.
  std::vector<ExperimentOutcome> experiments;

  [[nodiscard]] int count(Verdict verdict) const;
};

struct Reproduction {
  Paper paper;
  std::vector<PaperOutcome> outcomes;  ///< One for each machine.
};

/// Throws InputError for a quantity that a passed case lacks, unless `evidence` allows that.
PaperOutcome evaluate_paper(const Paper& paper, const Machine& machine, const Evidence& evidence);

/// Evaluates each paper on the machines that ran it, at whichever of its sizes each has more cases for.
/// Experiments and papers that no machine ran are left out.
std::vector<Reproduction> find_reproductions(const std::vector<Machine>& machines, std::vector<Paper> papers,
                                             const Catalogue& catalogue);

}  // namespace reprise
