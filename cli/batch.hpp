// What `subtract`, `search` and `features` share when they are given many files.
#pragma once

#include <span>

#include "cli/solving.hpp"
#include "harness/batch/journal.hpp"
#include "harness/results/json.hpp"

namespace reprise::cli {

struct JobOutcome {
  std::string failure;                ///< It is empty if the outputs were written.
  bool was_kept = false;              ///< An earlier run had done the job.
  Json record = Json::object();       ///< For the command's own report.
  std::vector<std::string> messages;  ///< For standard error.
};

struct BatchPlan {
  std::string unit;  ///< What one job is called, such as "frame".
  Path folder;       ///< It takes the journal. If it is empty, there is none.
  /// All the jobs, of every shard.
  std::vector<JobFiles> jobs;
  /// If this is set, it replaces `jobs`. It waits for the next job, and gives none at the end. If it throws
  /// InputError, that counts as a job that failed.
  std::function<std::optional<JobFiles>()> arrivals;
  std::vector<std::string> failures;  ///< Of jobs that could not even be planned.
  std::size_t most_in_group = 1;      ///< How many jobs `work` may be given at once.

  /// Does some jobs, and returns an outcome for each. Several threads call it at once. It must claim its
  /// outputs from the Outputs that it is given. An exception fails all of these jobs, and no others.
  std::function<std::vector<JobOutcome>(std::span<const JobFiles>, const BatchPlace&, Outputs&)> work;
  /// Prints on standard output. It is called for each job, in order. One that could not be planned has no
  /// files.
  std::function<void(const JobFiles&, const JobOutcome&)> report;
};

/// --resume, --shard and --jobs, and the running of the batch.
class Batch {
 public:
  void add_to(std::vector<Option>& options);
  /// Whether any of these options was given.
  [[nodiscard]] bool is_asked_for() const { return resumes_ || !shard_.empty() || workers_ > 0; }

  /// Returns the exit status. Throws InputError, before any work, if two jobs would write one file.
  int run(const BatchPlan& plan, Command& command, const BackendOptions& backend) const;

 private:
  bool resumes_ = false;
  std::string shard_;
  int workers_ = 0;
};

/// The options that were given, less those that only say where the work is done, or which files it takes.
std::map<std::string, Arguments> options_that_shape_outputs(const Command& command);

/// Prints a job's outcome as JSON, on one line of standard output.
void print_json_line(const JobFiles& job, const JobOutcome& outcome);

/// Puts the job's name before a message, unless that starts with one of the job's inputs already.
std::string about(const JobFiles& job, const std::string& message);

/// Whether `out` is a folder, or ends in a slash.
bool names_a_folder(const std::string& out);

}  // namespace reprise::cli
