// What the operating system and the driver can tell about a run, besides its time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "harness/machine/nvml.hpp"
#include "harness/results/case.hpp"
#include "harness/stages.hpp"

namespace reprise {

void reset_peak_host_memory();

/// This process's largest resident size since the reset, in bytes.
std::uint64_t peak_host_memory();

/// Watches, from construction on, for things that make timings untypical.
class Conditions {
 public:
  explicit Conditions(std::optional<int> gpu_device);

  /// Call right after each sample.
  void observe();
  [[nodiscard]] std::vector<std::string> throttling() const;
  /// That, and other load.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// Now: the GPU's if there is one, or else that of the core which runs this thread.
  [[nodiscard]] std::optional<double> clock_mhz() const;
  [[nodiscard]] const Nvml* gpu() const { return gpu_.get(); }

  /// Repeats `run` back to back, long enough for the counters. Empty, and `run` not called, if there are
  /// none.
  [[nodiscard]] std::optional<Energy> measure_energy(const std::function<void()>& run) const;

 private:
  std::unique_ptr<Nvml> gpu_;
  bool gpu_throttled_ = false;
  Stopwatch watch_;
  double others_cpu_s_;
  double cpu_throttle_events_;
};

}  // namespace reprise
