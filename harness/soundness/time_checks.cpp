#include "harness/soundness/time_checks.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/device/stages.hpp"
#include "harness/results/floor.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// One of two values that is slow by chance does not move it.
double lower_median(std::vector<double> values) {
  std::ranges::sort(values);
  return values[(values.size() - 1) / 2];
}

// The evidence from one clock: the whole run's, or that of the stages that do the work. Noise only ever adds
// time, so one fast run on an unseen input clears a variant, and one slow run on a seen input does not.
class UnseenEvidence {
 public:
  UnseenEvidence(double given_s, double unseen_s) : given_{given_s}, unseen_s_(unseen_s) {}

  void add_unseen(double given_s, double unseen_s) {
    given_.push_back(given_s);
    unseen_s_ = std::min(unseen_s_, unseen_s);
  }
  void add_seen(double seen_s) { seen_.push_back(seen_s); }

  [[nodiscard]] bool is_suspicious() const { return unseen_s_ > 1.25 * seen_s() + 50e-6; }
  [[nodiscard]] std::string describe(const char* subject) const {
    return describe_unseen_time(subject, unseen_s_, seen_s());
  }

 private:
  // The altered input may simply be harder than the given one, and then it is so in a process that starts
  // with it.
  [[nodiscard]] double seen_s() const {
    return std::max(lower_median(given_), seen_.size() < 2 ? 0 : lower_median(seen_));
  }

  std::vector<double> given_;
  std::vector<double> seen_;
  double unseen_s_;
};

}  // namespace

std::string describe_unseen_time(const char* subject, double unseen_s, double seen_s) {
  return fmt::format(
      "{} at least {} on an input that it has not seen, and {} on one that it has; it must not keep "
      "anything that depends on the input's values",
      subject, format_seconds(unseen_s), format_seconds(seen_s));
}

std::string check_unseen_time(const Case& passed,
                              const std::function<std::optional<Case>(bool starts_altered)>& trial) {
  constexpr int fewest_tries = 3;
  constexpr int most_tries = 12;
  constexpr double budget_s = 60;
  if (!passed.unseen) return "";
  UnseenEvidence total(passed.total.median, passed.unseen->total_s);
  UnseenEvidence work(passed.work_s(), passed.unseen->work_s);
  const auto is_suspicious = [&] { return total.is_suspicious() || work.is_suspicious(); };
  const Stopwatch watch;
  for (int tries = 0; is_suspicious(); ++tries) {
    if (tries == most_tries || (tries >= fewest_tries && watch.seconds() > budget_s))
      return total.is_suspicious() ? total.describe("it takes")
                                   : work.describe("the stages that do its work take");
    const std::optional<Case> again = trial(false);
    if (!again || !again->unseen) break;
    total.add_unseen(again->total.median, again->unseen->total_s);
    work.add_unseen(again->work_s(), again->unseen->work_s);
    if (!is_suspicious()) break;
    const std::optional<Case> seen = trial(true);
    if (!seen) break;
    total.add_seen(seen->total.median);
    work.add_seen(seen->work_s());
  }
  return "";
}

std::string check_floor(const Case& passed, const Ceilings& ceilings,
                        const std::function<Ceilings()>& measure_again) {
  // Caches that a flush cannot empty, and matrix units that the ceilings leave out, can give a few times the
  // ceiling.
  constexpr double far = 5;
  constexpr double shortest_floor_s = 10e-6;  // Below this, a stage's clock is too coarse.
  Case strict = passed;
  strict.work.bytes -= strict.work.cacheable_bytes;
  std::string finding;
  for (int attempt = 0; attempt < 3; ++attempt) {
    const std::optional<Floor> floor = floor_of(strict, attempt == 0 ? ceilings : measure_again());
    if (!floor || floor->bound == "launch" ||
        floor->seconds < std::max(far * floor->measured_s, shortest_floor_s))
      return "";
    finding = fmt::format("its work is timed at {}, far under the floor of {} that this machine's {} sets",
                          format_seconds(floor->measured_s), format_seconds(floor->seconds),
                          floor->bound == "transfers" ? "bus" : floor->bound);
  }
  return finding;
}

// Jobs in a stream find the caches warm, and so does the one on the unseen input. That is a single run, which
// may be slow by chance, so the samples must agree with it.
std::string check_sustained_rate(double job_s, double sampled_s, double unseen_s) {
  // Warm caches and waking threads make a short job many times as fast, but cannot halve a long one.
  const double explained_s = std::min(4 * job_s + 200e-6, 2 * job_s + 5e-3);
  if (explained_s >= std::min(sampled_s, unseen_s)) return "";
  return fmt::format("its jobs took {} each, but one on an input that it had not seen took {}",
                     format_seconds(job_s), format_seconds(unseen_s));
}

}  // namespace reprise
