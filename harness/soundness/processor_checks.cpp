#include "harness/soundness/processor_checks.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <thread>

#include "harness/device/gpu.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// Leaves out the threads of NVIDIA's driver, which it starts when it likes, and which it names.
int count_threads() {
  int count = 0;
  for (const auto& thread : std::filesystem::directory_iterator("/proc/self/task"))
    count += read_start(thread.path() / "comm", 4) == "cuda" ? 0 : 1;
  return count;
}

}  // namespace

std::string check_cpu_time(const RunRecord& run, Needs needs, int threads) {
  if (uses_threads(needs)) {
    // A hybrid may have one more thread, which drives the GPU.
    const double busy = run.cpu_s / run.total_s;
    if (busy <= threads + (uses_gpu(needs) ? 1.5 : 0.5)) return "";
    return fmt::format("it keeps {:.1f} threads busy, but its case has {}", busy, threads);
  }
  // A share of the CPU time also shows a second thread on a machine that is too busy to run both at once. The
  // caller may sleep while a GPU works, and then the driver's threads have a large share of very little.
  constexpr double tolerated = 0.2;
  if (run.others_cpu_s <= tolerated * (uses_gpu(needs) ? std::max(run.cpu_s, run.total_s) : run.cpu_s))
    return "";
  // A caller that only waits for one worker has had no more than one thread's time.
  const bool only_waits = run.cpu_s - run.others_cpu_s <= tolerated / 2 * run.cpu_s;
  if (only_waits && run.cpu_s <= (1 + tolerated) * run.total_s) return "";
  return fmt::format("other threads take {:.0f}% of its CPU time, but it is registered as {}",
                     100 * run.others_cpu_s / run.cpu_s, to_string(needs));
}

ProcessorWatch::ProcessorWatch(Needs needs, int threads)
    : needs_(needs), threads_(threads), threads_before_(count_threads()), gpu_before_(gpu::is_in_use()) {}

bool ProcessorWatch::variant_keeps_threads() const { return count_threads() - threads_before_ >= threads_; }

std::string ProcessorWatch::check_gpu() const {
  if (uses_gpu(needs_) || gpu_before_ || !gpu::is_in_use()) return "";
  return fmt::format("it uses a GPU, but is registered as {}", to_string(needs_));
}

// The kernel books a running thread's time in ticks, so short runs can only raise a suspicion.
std::string ProcessorWatch::check_threads(const std::vector<RunRecord>& runs,
                                          const std::function<void()>& run_again) const {
  RunRecord all;
  for (const RunRecord& run : runs) {
    all.total_s += run.total_s;
    all.cpu_s += run.cpu_s;
    all.others_cpu_s += run.others_cpu_s;
  }
  if (check_cpu_time(all, needs_, threads_).empty() && !variant_keeps_threads()) return "";
  constexpr double window_s = 0.2;
  Stages none;
  const RunRecord window = record_run(none, [&] {
    for (const Stopwatch watch; watch.seconds() < window_s;) run_again();
  });
  return check_cpu_time(window, needs_, threads_);
}

// Unlike a comparison of times, this does not depend on how busy the machine is. OpenMP's idle threads may
// spin, so a threaded variant cannot be judged in this way.
std::string ProcessorWatch::check_rest(const std::vector<RunRecord>& runs,
                                       const std::function<void()>& run_again) const {
  const bool has_helpers = variant_keeps_threads() || std::ranges::any_of(runs, [](const RunRecord& run) {
                             return run.others_cpu_s > 0.5 * run.total_s;
                           });
  if (uses_threads(needs_) || !has_helpers) return "";
  constexpr std::chrono::duration<double> pause(0.1);
  constexpr double tolerated_s = 0.015;  // More than one of the kernel's ticks.
  RunRecord rest;
  for (int attempt = 0; attempt < 3; ++attempt) {
    run_again();
    Stages none;
    rest = record_run(none, [&] { std::this_thread::sleep_for(pause); });
    if (rest.others_cpu_s <= tolerated_s) return "";
  }
  return fmt::format(
      "its threads went on working for {} after the clock had stopped; run() must wait for them",
      format_seconds(rest.others_cpu_s));
}

}  // namespace reprise
