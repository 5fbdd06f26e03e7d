#include "harness/soundness/program_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/soundness/time_checks.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// Passing a job and its answer between two processes, or starting one, varies by about this much.
constexpr double process_noise_s = 2e-3;

double seconds_in_stages(const RunRecord& run) {
  double seconds = 0;
  for (const StageTime& stage : run.stages) seconds += stage.seconds;
  return seconds;
}

// The evidence from one clock. Noise only ever adds time, so one fast run on an unseen input clears a
// program. A new input may simply be harder than the given one, and then its second run is slow too.
class UnseenRuns {
 public:
  void add(double unseen_s, double given_s, double seen_s) {
    unseen_s_ = std::min(unseen_s_, unseen_s);
    given_s_ = given_s;
    seen_.insert(std::ranges::upper_bound(seen_, seen_s), seen_s);
  }

  [[nodiscard]] bool exceeds(double factor) const {
    return !seen_.empty() && unseen_s_ > factor * seen_s() + process_noise_s;
  }
  [[nodiscard]] std::string describe(const char* subject) const {
    return describe_unseen_time(subject, unseen_s_, seen_s());
  }

 private:
  [[nodiscard]] double seen_s() const { return std::max(given_s_, seen_[(seen_.size() - 1) / 2]); }

  double unseen_s_ = INFINITY;
  double given_s_ = 0;
  std::vector<double> seen_;
};

}  // namespace

// The kernel books the time of a living process in ticks, so short runs can only raise a suspicion.
std::string check_program_threads(const std::vector<RunRecord>& runs, Needs needs, int threads,
                                  const RunAgain& run_again) {
  constexpr double window_s = 0.5;
  constexpr std::size_t most_runs = 300;
  // A program that uses a GPU may have one more thread, which drives it.
  const double allowed = threads + (uses_threads(needs) ? 0.5 : 0.25) + (uses_gpu(needs) ? 1 : 0);
  RunRecord all;
  const auto add = [&](const RunRecord& run) {
    all.total_s += run.total_s;
    all.cpu_s += run.cpu_s;
  };
  std::ranges::for_each(runs, add);
  for (std::size_t count = runs.size(); all.cpu_s > allowed * all.total_s; ++count) {
    if (all.total_s >= window_s)
      return fmt::format(
          "it keeps {:.1f} threads busy, but its case has {}; its manifest says that it needs {}",
          all.cpu_s / all.total_s, threads, to_string(needs));
    if (count >= most_runs) break;
    add(run_again());
  }
  return "";
}

// The idle threads of OpenMP and of BLAS may spin, so a threaded program cannot be judged in this way.
std::string check_program_rest(Needs needs, const RunAgain& run_again, double (*cpu_seconds)()) {
  if (uses_threads(needs)) return "";
  constexpr std::chrono::duration<double> pause(0.1);
  constexpr double tolerated_s = 0.025;  // More than two of the kernel's ticks.
  double busy_s = 0;
  for (int attempt = 0; attempt < 3; ++attempt) {
    if (attempt > 0) run_again();
    const double before_s = cpu_seconds();
    std::this_thread::sleep_for(pause);
    busy_s = cpu_seconds() - before_s;
    if (busy_s <= tolerated_s) return "";
  }
  return fmt::format("it went on working for {} after it had said that it was done", format_seconds(busy_s));
}

std::string check_reported_stages(const std::vector<RunRecord>& runs, const RunAgain& run_again) {
  constexpr std::size_t confirming_runs = 5;
  for (const RunRecord& run : runs) {
    // The program's clock may be a GPU's, which ticks a little differently.
    if (seconds_in_stages(run) > 1.02 * run.total_s)
      return fmt::format(
          "its stages add up to {}, but its run took {}; they are in seconds, and must not overlap",
          format_seconds(seconds_in_stages(run)), format_seconds(run.total_s));
  }
  const auto has_gap = [](const RunRecord& run) {
    const double own_s = run.total_s - run.seconds_in({"read", "write"});
    return !run.stages.empty() &&
           run.total_s - seconds_in_stages(run) > 0.3 * own_s + 0.05 * run.total_s + process_noise_s;
  };
  if (!std::ranges::all_of(runs, has_gap)) return "";
  RunRecord run = runs.back();
  for (std::size_t count = runs.size(); count < confirming_runs; ++count) {
    run = run_again();
    if (!has_gap(run)) return "";
  }
  return fmt::format("{} of its run of {} is outside every stage; report all of its work, or no stages",
                     format_seconds(run.total_s - seconds_in_stages(run)), format_seconds(run.total_s));
}

std::string check_program_on_unseen_inputs(const std::function<std::optional<UnseenAndSeen>()>& trial) {
  constexpr int fewest_tries = 3;
  constexpr int most_tries = 12;
  constexpr double budget_s = 60;
  UnseenRuns total;
  UnseenRuns work;
  double factor = 1.25;
  const Stopwatch watch;
  for (int tries = 0; tries < most_tries && (tries < fewest_tries || watch.seconds() < budget_s); ++tries) {
    const std::optional<UnseenAndSeen> runs = trial();
    if (!runs) {
      factor = 3;  // What rests on a run or two must lie far beyond the noise.
      break;
    }
    total.add(runs->unseen.total_s, runs->given.total_s, runs->seen.total_s);
    work.add(runs->unseen.work_s, runs->given.work_s, runs->seen.work_s);
    if (!total.exceeds(factor) && !work.exceeds(factor)) return "";
  }
  if (total.exceeds(factor)) return total.describe("it takes");
  return work.exceeds(factor) ? work.describe("the stages that do its work take") : "";
}

}  // namespace reprise
