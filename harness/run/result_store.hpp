// The file that a run writes, and what becomes of a result that was there before.
#pragma once

#include "harness/device/stages.hpp"
#include "harness/run/runner.hpp"
#include "support/scratch.hpp"

namespace reprise {

/// No other run can write the file while this object lives. Unless the run resumes an earlier result, that is
/// set aside in the folder "earlier" beside it, and stays there unless it is superseded or overwritten.
class ResultStore {
 public:
  /// Throws InputError if the file is in use, or holds something other than a result.
  ResultStore(const RunOptions& options, const Progress& progress);
  ResultStore(const ResultStore&) = delete;
  ResultStore& operator=(const ResultStore&) = delete;
  ~ResultStore();

  /// Returns the result to go on with: `fresh`, or under --resume the earlier one. Throws InputError if that
  /// was measured in another way.
  [[nodiscard]] Result begin(Result fresh, const std::vector<CaseKey>& cases);

  /// Call it after each change. A large result is not written after every one, or a sweep would take
  /// quadratic time.
  void update(Result& result);
  /// Writes any changes that update() has held back.
  void flush(Result& result);
  void finish(Result& result, const std::vector<CaseKey>& cases);
  /// Ends a run that has failed. If it has measured nothing, the earlier result gets its place back.
  void give_up(Result& result);

 private:
  [[nodiscard]] Result resume(const Result& fresh, const std::vector<CaseKey>& cases);
  void copy_earlier();

  const RunOptions& options_;
  const Progress& progress_;
  Path file_;
  bool is_stream_;
  std::optional<WriteLock> lock_;
  std::optional<Result> earlier_;
  std::vector<Path> copies_;  // The result's comes first.
  bool needs_copies_ = false;
  bool has_written_cases_ = false;
  bool has_given_up_ = false;
  std::size_t changes_ = 0;
  double write_s_ = 0;
  Stopwatch since_write_;
};

}  // namespace reprise
