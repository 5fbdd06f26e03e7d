// Compares machines, or runs, on equal work. The first machine is the one that the others are held against.
#pragma once

#include <array>

#include "reports/compare/ratio.hpp"
#include "reports/compare/scores.hpp"

namespace reprise {

struct ComparedMachine {
  std::string name;
  Path file;
  std::string hardware;
  std::vector<std::string> noisy_processors;
  bool is_unfinished = false;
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
  Estimate ratio;  ///< The machine's time divided by the first machine's.
  SpeedVerdict verdict = SpeedVerdict::Undecided;
  std::array<double, 2> seconds{};  ///< On the first machine, and on this one.
  std::array<int, 2> threads{};
};

/// A case that has no equal on the other machine.
struct LeftOutCase {
  CaseOnMachine id;
  std::string reason;
  bool operator==(const LeftOutCase&) const = default;
};

struct BuildDifference {
  std::string name;                       ///< Such as "flags/cxx".
  std::vector<Property::Content> values;  ///< For each machine.
};

struct Comparison {
  std::vector<ComparedMachine> machines;
  std::vector<ComparedCase> cases;
  std::vector<LeftOutCase> left_out;
  std::vector<BuildDifference> build_differences;
  Scores scores;
};

/// Throws InputError, as score_machines() does.
Comparison compare_machines(const std::vector<Machine>& machines, const Catalogue& catalogue,
                            const ComparisonSettings& settings);

}  // namespace reprise
