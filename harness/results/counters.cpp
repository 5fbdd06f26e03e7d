#include "harness/results/counters.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

namespace reprise {
namespace {

using enum Counter::Kind;

// The requests for shared and global memory are counted instruction by instruction. The hardware's own count
// of bank conflicts would include waits that no pattern of access causes.
constexpr auto kept_counters = std::to_array<Counter>({
    {"instructions", "smsp__inst_executed.sum", Count, "instructions"},
    {"global_sectors", "memory_l2_theoretical_sectors_global", Count, "sectors of global memory asked for"},
    {"global_sectors_ideal", "memory_l2_theoretical_sectors_global_ideal", Count, nullptr},
    {"coalescing", nullptr, Percent, "coalescing"},
    {"shared_wavefronts", "memory_l1_wavefronts_shared", Count, "wavefronts of shared memory"},
    {"shared_wavefronts_ideal", "memory_l1_wavefronts_shared_ideal", Count, nullptr},
    {"bank_conflicts", nullptr, Count, "bank conflicts"},
    {"local_sectors", "memory_l2_theoretical_sectors_local", Count, "sectors of local memory asked for"},
    {"bytes_read", "dram__bytes_read.sum", Count, "bytes read from memory"},
    {"bytes_written", "dram__bytes_write.sum", Count, "bytes written to memory"},
    {"occupancy", "sm__warps_active.avg.pct_of_peak_sustained_active", Percent, "occupancy"},
    {"occupancy_limit", "sm__maximum_warps_per_active_cycle_pct", Percent,
     "occupancy that the launch allows"},
    {"registers", "launch__registers_per_thread", Mean, "registers of a thread"},
    {"active_threads", "smsp__thread_inst_executed_per_inst_executed.ratio", Mean,
     "active threads of a warp"},
    {"waves", "launch__waves_per_multiprocessor", Mean, nullptr},
    {"memory_busy", "gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed", Percent, "memory busy"},
    {"l2_busy", "lts__throughput.avg.pct_of_peak_sustained_elapsed", Percent, "L2 cache busy"},
    {"l1_busy", "l1tex__throughput.avg.pct_of_peak_sustained_elapsed", Percent,
     "L1 cache and shared memory busy"},
    {"shared_busy", "l1tex__data_pipe_lsu_wavefronts_mem_shared.sum.pct_of_peak_sustained_elapsed", Percent,
     nullptr},
    {"compute_busy", "sm__throughput.avg.pct_of_peak_sustained_elapsed", Percent, "multiprocessors busy"},
    {"fp32_busy", "sm__pipe_fma_cycles_active.avg.pct_of_peak_sustained_elapsed", Percent, nullptr},
    {"fp64_busy", "sm__pipe_fp64_cycles_active.avg.pct_of_peak_sustained_elapsed", Percent, nullptr},
    {"matrix_busy", "sm__pipe_tensor_cycles_active.avg.pct_of_peak_sustained_elapsed", Percent, nullptr},
    {"global_stalls", "smsp__average_warps_issue_stalled_long_scoreboard_per_issue_active.ratio", Mean,
     nullptr},
    {"queue_stalls", "smsp__average_warps_issue_stalled_lg_throttle_per_issue_active.ratio", Mean, nullptr},
    {"shared_stalls", "smsp__average_warps_issue_stalled_short_scoreboard_per_issue_active.ratio", Mean,
     nullptr},
    {"barrier_stalls", "smsp__average_warps_issue_stalled_barrier_per_issue_active.ratio", Mean, nullptr},
    {"result_stalls", "smsp__average_warps_issue_stalled_wait_per_issue_active.ratio", Mean, nullptr},
});

// Nsight Compute's own rule: a kernel that keeps no unit this busy is bound by latency.
constexpr double least_busy_percent = 60;

// The largest of some figures, with its label. It is below 0 if the kernel has none of them.
std::pair<double, const char*> largest_of(
    const KernelCounters& kernel, std::initializer_list<std::pair<const char*, const char*>> labelled) {
  std::pair largest{-1.0, ""};
  for (const auto& [key, label] : labelled) {
    if (const double value = kernel.find(key).value_or(-1); value > largest.first) largest = {value, label};
  }
  return largest;
}

std::string kind_of_latency(const KernelCounters& kernel) {
  if (kernel.find("waves").value_or(1) < 1 &&
      kernel.find("occupancy").value_or(100) < kernel.find("occupancy_limit").value_or(0) / 2)
    return "latency: too few blocks";
  const auto [warps, cause] = largest_of(kernel, {{"global_stalls", "global memory"},
                                                  {"queue_stalls", "the queue to global memory"},
                                                  {"shared_stalls", "shared memory"},
                                                  {"barrier_stalls", "barriers"},
                                                  {"result_stalls", "earlier instructions"}});
  return warps > 0 ? std::string("latency: waits for ") + cause : "latency";
}

}  // namespace

std::span<const Counter> all_counters() { return kept_counters; }

std::optional<double> KernelCounters::find(const std::string& key) const {
  const auto stored = [&](const std::string& own) {
    return values.contains(own) ? std::optional(values.at(own)) : std::nullopt;
  };
  if (key == "coalescing") {
    const auto asked = stored("global_sectors");
    const auto ideal = stored("global_sectors_ideal");
    return asked && ideal && *asked > 0 ? std::optional(100 * *ideal / *asked) : std::nullopt;
  }
  if (key == "bank_conflicts") {
    const auto taken = stored("shared_wavefronts");
    const auto ideal = stored("shared_wavefronts_ideal");
    return taken && ideal ? std::optional(*taken - *ideal) : std::nullopt;
  }
  return stored(key);
}

void KernelCounters::add(const KernelCounters& more) {
  if (launches == 0) {
    values = more.values;
  } else {
    const double weight = seconds + more.seconds > 0 ? more.seconds / (seconds + more.seconds) : 0;
    std::erase_if(values, [&](const auto& value) { return !more.values.contains(value.first); });
    for (const Counter& counter : kept_counters) {
      const auto own = values.find(counter.key);
      if (own == values.end()) continue;
      const double other = more.values.at(counter.key);
      own->second += counter.kind == Count ? other : weight * (other - own->second);
    }
  }
  launches += more.launches;
  seconds += more.seconds;
}

std::string KernelCounters::bound() const {
  for (const char* key : {"memory_busy", "l2_busy", "l1_busy", "shared_busy", "compute_busy"}) {
    if (!find(key)) return "";
  }
  const bool is_shared = find("shared_busy").value_or(0) > find("l1_busy").value_or(0) / 2;
  const auto [pipe_percent, pipe] = largest_of(
      *this,
      {{"fp32_busy", "fp32 arithmetic"}, {"fp64_busy", "fp64 arithmetic"}, {"matrix_busy", "matrix units"}});
  const bool is_pipe = pipe_percent > 0.85 * find("compute_busy").value_or(0);
  const auto [percent, unit] = largest_of(*this, {{"memory_busy", "memory"},
                                                  {"l2_busy", "L2 cache"},
                                                  {"l1_busy", is_shared ? "shared memory" : "L1 cache"},
                                                  {"compute_busy", is_pipe ? pipe : "instructions"}});

  return percent < least_busy_percent ? kind_of_latency(*this)
                                      : fmt::format("{}, {:.0f}% busy", unit, percent);
}

KernelCounters CaseCounters::total() const {
  KernelCounters all;
  for (const KernelCounters& kernel : kernels) all.add(kernel);
  return all;
}

}  // namespace reprise
