#include "harness/run/sustain/solution_judge.hpp"

#include <algorithm>

#include "harness/checks.hpp"
#include "harness/run/verified_runs.hpp"

namespace reprise {

VerifiedSolutions::Likeness VerifiedSolutions::compare(const Place& place, const OutputProbe& probe) const {
  const std::scoped_lock lock(mutex_);
  const auto known = probes_.find(place);
  if (known == probes_.end()) return Likeness::Other;
  if (std::ranges::count(known->second, probe) > 0) return Likeness::Verified;
  return probe.has_poison_unlike(known->second.front()) ? Likeness::Poisoned : Likeness::Other;
}

void VerifiedSolutions::add(const Place& place, const OutputProbe& probe, double check_s) {
  constexpr std::size_t most_probes = 16;  // A variant whose rounding varies never repeats one.
  const std::scoped_lock lock(mutex_);
  std::vector<OutputProbe>& known = probes_[place];
  if (known.size() < most_probes && std::ranges::count(known, probe) == 0) known.push_back(probe);
  check_s_ = std::max(check_s_, check_s);
}

void VerifiedSolutions::earn(double job_s) {
  constexpr double share_for_checks = 0.02;
  const std::scoped_lock lock(mutex_);
  credit_s_ = std::min(credit_s_ + share_for_checks * job_s, check_s_);
}

bool VerifiedSolutions::pay_for_check() {
  const std::scoped_lock lock(mutex_);
  if (credit_s_ < check_s_) return false;
  credit_s_ = 0;
  return true;
}

void SolutionJudge::solving(const std::vector<std::span<std::byte>>& output_bytes) {
  OutputProbe::poison(output_bytes);
}

void SolutionJudge::solved(const Solution& solution) {
  try {
    if (!finding_) judge(solution);
  } catch (...) {
    finding_ = std::current_exception();
  }
  ++place_.second;
}

void SolutionJudge::failed(std::exception_ptr failure) {
  ++place_.second;
  try {
    std::rethrow_exception(failure);
  } catch (const InputError&) {
    refusal_ = failure;
  } catch (...) {
    if (!finding_) finding_ = failure;
  }
}

void SolutionJudge::require_sound(bool has_failed) const {
  if (finding_) std::rethrow_exception(finding_);
  if (has_failed && refusal_) std::rethrow_exception(refusal_);
  if (!has_failed && phase_ == Turn::Phase::Closing && !has_checked_)
    throw WrongAnswer("it did not solve what serial solved in the command's job");
}

// The input of a job's first solve does not depend on the variant. A later one follows from the solutions
// before it, where rounding may have sent the two jobs different ways.
bool SolutionJudge::has_reference_for(const Solution& solution) const {
  const auto [part, solve] = place_;
  const Path digest = files_.input_digest(part, solve);
  return std::filesystem::exists(digest) && (solve == 0 || read_text_file(digest) == solution.input_digest());
}

void SolutionJudge::judge(const Solution& solution) {
  using Likeness = VerifiedSolutions::Likeness;
  const OutputProbe probe(solution.output_bytes);
  const Likeness likeness = verified_.compare(place_, probe);
  if (likeness == Likeness::Poisoned)
    throw UnsoundRun("a job was skipped, or left a part of its output unwritten");
  if (phase_ != Turn::Phase::Closing && likeness == Likeness::Verified) return;
  if (phase_ == Turn::Phase::Timed && !verified_.pay_for_check()) return;

  const Stopwatch watch;
  if (has_reference_for(solution)) {
    Checks checks = solution.check_against(files_.solution(place_.first, place_.second));
    if (const std::string failure = first_failure(checks); !failure.empty()) {
      failed_checks_ = std::move(checks);
      throw WrongAnswer("in the command's job, " + failure);
    }
    has_checked_ = true;
  }
  verified_.add(place_, probe, watch.seconds());
}

}  // namespace reprise
