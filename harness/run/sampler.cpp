#include "harness/run/sampler.hpp"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <exception>
#include <vector>

#include "harness/device/stages.hpp"
#include "harness/results/statistics.hpp"
#include "support/host_device.hpp"

namespace reprise {
namespace {

constexpr double slow_case_budget_s = 6;
constexpr double case_budget_s = 1.5;
// Where processes are pooled, the noise between them sets the interval, and more samples hardly narrow it.
constexpr double pooled_process_budget_s = 0.15;
constexpr int most_samples = 200;

class SampleCollector final : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override { return true; }
  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      if (run.run_type == Run::RT_Iteration) seconds.push_back(run.real_accumulated_time);
    }
  }

  std::vector<double> seconds;
};

void repeat([[maybe_unused]] int repetitions, const std::function<double()>& sample,
            SampleCollector& collector) {
  // Google Benchmark 1.7 can crash when only some repetitions report an error, so it is told of none.
  std::exception_ptr failure;
  [[maybe_unused]] const auto body = [&](benchmark::State& state) {
    while (state.KeepRunning()) {
      try {
        if (!failure) state.SetIterationTime(sample());
      } catch (...) {
        failure = std::current_exception();
      }
    }
  };
#ifndef __clang_analyzer__  // It reports a leak inside the library, whose registry owns the benchmark.
  benchmark::RegisterBenchmark("case", body)->UseManualTime()->Iterations(1)->Repetitions(repetitions);
#endif
  benchmark::RunSpecifiedBenchmarks(&collector, "case");
  benchmark::ClearRegisteredBenchmarks();
  if (failure) std::rethrow_exception(failure);
}

bool is_tight(const std::vector<double>& seconds) {
  const Timing timing = summarise(seconds);
  return !timing.extremes && timing.high - timing.low <= 0.02 * timing.median;
}

}  // namespace

SamplingRule sampling_rule(const TimedSampling& sampling, double first_run_s, int taken, bool warms_up) {
  const auto exactly = [&](int count) {
    const int more = count - taken;
    return SamplingRule{.at_least = more, .at_most = more};
  };
  if (sampling.samples > 0) return exactly(sampling.samples);
  if (first_run_s >= slow_run_s) {
    // On a CPU, a long first run is as warm as a second. A GPU's first run also loads its kernels.
    if (!sampling.first && !warms_up) return exactly(1);
    return exactly(
        std::max(1, std::min(static_cast<int>(slow_case_budget_s / first_run_s), 3) / sampling.processes));
  }
  const int share = pieces(samples_for_interval, sampling.processes);
  const auto affordable = static_cast<int>(std::min<double>(slow_run_s / first_run_s, samples_for_interval));
  return {.at_least = sampling.first && sampling.first->may_be_the_only ? std::max(share, affordable) : share,
          .at_most = most_samples / sampling.processes,
          .budget_s = sampling.processes > 1 ? pooled_process_budget_s : case_budget_s};
}

void take_samples(const SamplingRule& rule, const std::function<double()>& sample) {
  SampleCollector collector;
  const Stopwatch watch;
  for (int batch = rule.at_least; batch > 0;) {
    repeat(batch, sample, collector);
    if (is_tight(collector.seconds)) return;
    const auto taken = static_cast<int>(collector.seconds.size());
    const double affordable = (rule.budget_s / watch.seconds() - 1) * taken;
    const int allowed = std::min(taken, rule.at_most - taken);
    batch = static_cast<int>(std::min<double>(affordable, allowed));
  }
}

}  // namespace reprise
