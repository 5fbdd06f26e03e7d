// All that a set of machines measured for a paper: the values of its tables and figures, and its verdicts.
#pragma once

#include <set>
#include <variant>

#include "reports/claims/floors.hpp"
#include "reports/claims/judgement.hpp"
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
/// What the outside programs that a table's row names mean for that row.
struct RowOutcome {
  bool lacks_program = false;  ///< The user did not give one of them, so the row is not shown.
  std::string marks;           ///< As Case::marks() gives them.
};

struct ExperimentOutcome {
  std::vector<RowOutcome> rows;
  std::vector<std::vector<std::optional<Estimate>>> cells;  ///< The table, by row and column.
  std::vector<std::vector<FloorShares>>
      shares;                      ///< Likewise, if the paper has data sheets and printed times.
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
  CasesByRemark gaps;                ///< Why cases gave no figures.
  CasesByRemark notes;               ///< What was noted while the other cases were measured.
  std::set<std::string> departures;  ///< The names of those that apply to this result.
  std::vector<ExperimentOutcome> experiments;
};

struct Reproduction {
  Paper paper;
  std::vector<PaperOutcome> outcomes;  ///< One for each machine.

  /// A claim with its place and its judgement.
  struct Judged {
    const Claim& claim;
    const Judgement& judgement;
    std::size_t experiment = 0;
  };
  /// Returns the paper's claims in order, or none if the outcome is of the quick sizes.
  [[nodiscard]] std::vector<Judged> judged(const PaperOutcome& outcome) const;
};

/// The outcome points into the evidence's cases.
/// Throws InputError for a quantity that a passed case lacks, unless `evidence` allows that.
PaperOutcome evaluate_paper(const Paper& paper, const Machine& machine, const Evidence& evidence);

/// Evaluates each paper on the machines that ran it, at whichever of its sizes each has more cases for.
/// Experiments and papers that no machine ran are left out.
std::vector<Reproduction> find_reproductions(const std::vector<Machine>& machines, std::vector<Paper> papers,
                                             const Catalogue& catalogue);

}  // namespace reprise
