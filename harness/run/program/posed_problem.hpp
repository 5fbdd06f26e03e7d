// One input as a program meets it. The baseline's answer is computed here and stays in this process's memory,
// so that there is no file in which a program could find it.
#pragma once

#include "harness/fixture.hpp"
#include "harness/run/program/manifest.hpp"
#include "support/scratch.hpp"

namespace reprise {

/// What a program is told of a job.
struct ProgramJob {
  NamedFiles inputs;
  NamedFiles outputs;
  Parameters parameters;
};

class PosedProblem {
 public:
  /// Loads the input of `key`, alters it if asked to, solves it, and writes its files. Throws InputError for
  /// a bad input, and Unavailable if this program cannot be judged on it.
  PosedProblem(const Manifest& manifest, const CaseKey& key, bool is_altered = false,
               std::optional<std::uint64_t> shape_seed = std::nullopt);

  /// A problem of the same shape, with an input that is not among `known`, which gains its digest. It comes
  /// from a random seed or a random alteration, so that not even an earlier run of the harness has shown it
  /// to the program. The result is null if there is no such input.
  [[nodiscard]] std::unique_ptr<PosedProblem> another(std::vector<std::string>& known) const;

  [[nodiscard]] const ProgramJob& job() const { return job_; }
  [[nodiscard]] const Fixture& fixture() const { return *fixture_; }
  [[nodiscard]] const std::string& input_digest() const { return input_digest_; }
  [[nodiscard]] Scrutiny scrutiny() const { return scrutiny_; }
  /// A sentence on what a looser check leaves out. It is empty for the full one.
  [[nodiscard]] std::string looser_check() const;
  /// Tells a user how to get this input again, as in "with seed 12".
  [[nodiscard]] std::string origin() const;

  /// Removes all but the inputs from the job's folder.
  void clear() const;
  [[nodiscard]] bool inputs_have_changed() const;
  /// It changes whenever an output does.
  [[nodiscard]] std::string outputs_digest() const;
  /// Throws WrongAnswer if an output is missing or cannot be read.
  [[nodiscard]] Checks check() const;

 private:
  void choose_outputs();
  void require_that_the_baseline_passes() const;
  [[nodiscard]] std::string digest_of_inputs() const;

  const Manifest& manifest_;
  CaseKey key_;
  bool is_altered_;
  const ProgramInterface& interface_;
  std::unique_ptr<Fixture> fixture_;
  std::unique_ptr<FileExchange> files_;
  std::string input_digest_;
  ScratchFolder folder_;
  std::vector<Path> own_files_;  // All that the folder holds before a run.
  std::string own_files_digest_;
  ProgramJob job_;
  Scrutiny scrutiny_ = Scrutiny::Full;
};

}  // namespace reprise
