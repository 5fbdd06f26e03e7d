// Holds the variant's solutions in a command's jobs to the baseline's, with the workload's own checks.
//
// A full check takes about as long as a job. So each solution has a few words poisoned beforehand, and is
// then probed. One whose probe is that of a verified solution passes. Any other is checked in full, as far as
// that takes only a small part of the timed jobs' time. A closing job is always checked in full.
#pragma once

#include <map>
#include <mutex>

#include "harness/run/sustain/command_files.hpp"
#include "harness/run/sustain/load.hpp"
#include "harness/soundness/output_probe.hpp"

namespace reprise {

/// What the jobs of a stream have verified so far. Several threads may use it at once.
class VerifiedSolutions {
 public:
  /// A part of the problem, and the number of a solve within that part's job.
  using Place = std::pair<std::size_t, int>;
  enum class Likeness : char { Verified, Other, Poisoned };

  [[nodiscard]] Likeness compare(const Place& place, const OutputProbe& probe) const;
  /// `check_s` is how long its check took.
  void add(const Place& place, const OutputProbe& probe, double check_s);

  /// The time of the timed jobs pays for the checks among them.
  void earn(double job_s);
  /// Returns whether a check is paid for, and if so takes its cost.
  bool pay_for_check();

 private:
  mutable std::mutex mutex_;
  std::map<Place, std::vector<OutputProbe>> probes_;
  double credit_s_ = 0;
  double check_s_ = 0;
};

/// Watches one job.
class SolutionJudge final : public SolveObserver {
 public:
  SolutionJudge(const CommandFiles& files, VerifiedSolutions& verified, std::size_t part, Turn::Phase phase)
      : files_(files), verified_(verified), place_(part, 0), phase_(phase) {}

  void solving(const std::vector<std::span<std::byte>>& output_bytes) override;
  void solved(const Solution& solution) override;
  void failed(std::exception_ptr failure) override;

  /// Call it when the job is over. Throws the first finding: WrongAnswer, UnsoundRun, or what the variant
  /// threw. A command may recover from the variant's InputError, so that counts only if `has_failed` is set.
  void require_sound(bool has_failed) const;
  /// The checks that a wrong solution failed.
  [[nodiscard]] const Checks& failed_checks() const { return failed_checks_; }

 private:
  void judge(const Solution& solution);
  [[nodiscard]] bool has_reference_for(const Solution& solution) const;

  const CommandFiles& files_;
  VerifiedSolutions& verified_;
  VerifiedSolutions::Place place_;
  Turn::Phase phase_;
  bool has_checked_ = false;
  std::exception_ptr finding_;
  std::exception_ptr refusal_;
  Checks failed_checks_;
};

}  // namespace reprise
