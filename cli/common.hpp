// What several subcommands share.
#pragma once

#include "cli/command.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/runner.hpp"

namespace reprise::cli {

/// Prints a line on standard error.
void say(const std::string& message);

/// Splits "KEY=VALUE". Throws InputError, naming `option`.
std::pair<std::string, std::string> split_assignment(const std::string& option, const std::string& text);

/// The options --size, --set, --seed and --input, which choose the problems.
class ProblemOptions {
 public:
  void add_to(std::vector<Option>& options);
  void add_inputs_to(std::vector<Option>& options);
  /// Throws InputError.
  void apply(Selection& selection) const;

 private:
  std::string size_ = "quick";
  Arguments settings_;
  Arguments inputs_;
  std::uint64_t seed_ = Selection{}.seed;
};

/// The option --program, which is the only way in which a manifest comes to be run.
class ProgramOption {
 public:
  void add_to(std::vector<Option>& options);
  /// Adds the programs to the registry, and keeps outputs off their manifests. Throws InputError.
  [[nodiscard]] std::vector<const VariantEntry*> register_all(Outputs& outputs) const;

 private:
  Arguments manifests_;
};

/// The options of every command that measures, and the measuring itself.
class Measuring {
 public:
  void add_to(std::vector<Option>& list);
  void apply(Selection& selection) const;
  Result run(const std::vector<CaseKey>& cases, Outputs& outputs, const Path& out,
             const Arguments& command_line, const Progress& progress);

  RunOptions options;
  int launches = 0;  ///< It stays 0 unless the user gives it.

 private:
  [[nodiscard]] std::vector<int> thread_counts() const;

  Arguments threads_;
  std::string benchmark_out_;
};

/// Says where the result is, and returns the exit status that its cases call for.
int conclude(const Result& result, const Path& out);

}  // namespace reprise::cli
