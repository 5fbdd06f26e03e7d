// Follows each case through the runs of one machine, and puts every step in its time down to what changed.
#pragma once

#include "reports/compare/differences.hpp"
#include "reports/compare/steps.hpp"

namespace reprise {

/// The total of a case, or one of its stages, in each run that timed it.
struct TimeHistory {
  std::string name;
  std::vector<std::size_t> runs;  ///< Places in History::runs.
  std::vector<NoisyTime> times;
  std::vector<TimeLevel> levels;
};

/// A step in the times of one case, between two runs.
struct HistoryStep {
  struct Part {
    std::string name;  ///< "total", or a stage.
    std::array<double, 2> seconds{};
    bool rests_on_one_run = false;  ///< No second run confirms the level before or after it.

    bool may_be_drift = false;
    bool goes_back_and_forth = false;

    [[nodiscard]] double ratio() const { return seconds[1] / seconds[0]; }
  };

  std::array<std::size_t, 2> runs{};      ///< The last before it, and the first after it.
  std::vector<Part> parts;                ///< The total comes first, if it moved.
  std::vector<RecordDifference> changes;  ///< All that those two runs record differently.
  std::string cause;                      ///< The same as a sentence.
};

struct CaseHistory {
  std::map<std::size_t, const Case*> timed;  ///< By their places in History::runs.
  std::vector<TimeHistory> times;            ///< The total comes first.
  std::vector<HistoryStep> steps;
  std::string ending;  ///< If the latest run has not timed it, this says what became of it.

  [[nodiscard]] const Case& latest() const { return *timed.rbegin()->second; }
};

/// It points into the results that it was traced from.
struct History {
  Sides runs;  ///< From the earliest to the latest.
  std::vector<CaseHistory> cases;
};

/// Whether these are three or more runs of one machine that repeat a case, and not the nodes of a cluster.
bool is_history(const std::vector<Machine>& results);

/// If one has no date, all keep their order.
void sort_by_date(std::vector<Machine>& results);

/// It puts the runs in that order too.
History trace_history(const std::vector<Machine>& results);

/// The start of a run's commit, with a mark if its checkout was modified. It is empty if none is recorded.
std::string short_commit(const Machine& run);

}  // namespace reprise
