#pragma once

#include <functional>
#include <string>
#include <vector>

#include "harness/results/result_file.hpp"

namespace reprise {

struct RunOptions {
  Path out;
  std::vector<Path> companions;  ///< The files that are made from `out`, and are kept with an earlier result.
  bool overwrite = false;        ///< Replace whatever `out` holds, and keep no copy.
  bool resume =
      false;  ///< Keep the cases that `out` already has, but for those that timed out or were skipped.
  bool redo_failed = false;  ///< With `resume`, keep only the cases that passed.
  int samples = 0;           ///< For each process; 0 leaves the number to the sampler.
  int processes = 1;         ///< How many processes take samples of each case. The option is --launches.
  bool processes_were_given = false;  ///< If not, a resumed run takes the number from its file.
  /// Gives the number of samples that a case needs from all its processes together, or 0 if that is not
  /// fixed. `samples` overrides it.
  std::function<int(const CaseKey&)> replicates = [](const CaseKey&) { return 0; };
  /// If this is set, each case without replicates gets only one process at first. Once all cases have run,
  /// those that this function returns get their other processes, and then one more at a time for as long as
  /// it returns them, up to `most_processes`.
  std::function<std::vector<CaseKey>(const Result&)> worth_pooling;
  int most_processes = 1;
  /// Cases take turns with their processes. If this is set, all of them do so together, and every problem's
  /// files are kept until the end. Otherwise only those of one problem do. `worth_pooling` needs it.
  bool interleaves_problems = false;
  /// For how many problems the baseline's untimed answers are computed at the same time. Above 1, each
  /// problem takes two processes: one for its input and one for the altered input.
  int answers_at_once = 1;
  int device = 0;
  double timeout_s = 600;  ///< For each process.
  double sustain_s = 0;    ///< If above 0, each passed case then loads the whole node for this long.
  /// Gives the digest of an input's file or folder. It must be set if a case has one.
  std::function<std::string(const Path&)> digest_of_input;
  bool energy = true;        ///< Where there is an energy counter, run each case a while longer to read it.
  bool previews = false;     ///< Keep pictures with the first passed case of each workload.
  std::string label;         ///< The machine's name in the result, in place of its host name.
  std::string threads_note;  ///< If it is not empty, each case that uses threads gets it as a note.
  std::vector<std::string> command;
};

/// What run_cases() calls as it goes. `done` counts the finished cases.
struct Progress {
  std::function<void(const Result& kept)> resumed;
  /// The run has replaced a result that it does not supersede, and this is its copy. It must not throw.
  std::function<void(const Path& copy)> kept_earlier;
  std::function<void(std::size_t done, const CaseKey& next)> starting;
  std::function<void(std::size_t done, const Case& latest)> finished;
  /// A case has had a further process, as number `done` in a round of `of` cases.
  std::function<void(std::size_t done, std::size_t of, const Case& latest)> pooled;
};

/// Runs each case in child processes, and keeps `options.out` up to date. Throws InputError and
/// Interrupted; the file then keeps what had been measured.
Result run_cases(std::vector<CaseKey> cases, RunOptions options, const Progress& progress);

}  // namespace reprise
