// Compares machines, or runs, on equal work. The first machine is the one that the others are held against.
#pragma once

#include <array>

#include "reports/compare/differences.hpp"
#include "reports/compare/scores.hpp"
#include "reports/compare/stage_times.hpp"

namespace reprise {

struct ComparedMachine {
  std::string name;
  Path file;
  std::string hardware;
  std::vector<std::string> noisy_processors;
};

/// Names a case, and the machine that is being compared with the first.
struct CaseOnMachine {
  std::string workload;
  std::string variant;
  Parameters parameters;
  std::string machine;
  std::optional<ProgramRecord> program;
  std::string marks;  ///< As Case::marks() gives them.
  bool operator==(const CaseOnMachine&) const = default;
};

struct ComparedCase {
  CaseOnMachine id;
  ComparedTimes times;  ///< The first machine's, and then this one's.
  std::string explanation;
  std::vector<std::string> notes;  ///< A sentence for each note that only one of the two cases has.
  std::array<int, 2> threads{};
  std::string
      placement;  ///< Such as " threads=8" or " device=1", if the same work is compared in other places too.
};

/// A case that has no equal on the other machine.
struct LeftOutCase {
  CaseOnMachine id;
  std::string reason;
  bool operator==(const LeftOutCase&) const = default;
};

struct Comparison {
  std::vector<ComparedMachine> machines;
  std::vector<ComparedCase> cases;
  std::vector<LeftOutCase> left_out;
  std::vector<RecordDifference> machine_differences;
  std::vector<RecordDifference> build_differences;
  Scores scores;
};

/// Throws InputError, as score_machines() does.
Comparison compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                            const ComparisonSettings& settings);

}  // namespace reprise
