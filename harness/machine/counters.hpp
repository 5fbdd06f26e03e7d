// What the operating system and the driver can tell about a run, besides its time.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>

#include "harness/device/nvml.hpp"
#include "harness/device/stages.hpp"
#include "harness/results/case.hpp"

namespace reprise {

void reset_peak_host_memory();

/// Returns this process's largest resident size since the reset, in bytes.
std::uint64_t peak_host_memory();

/// Watches for throttling and for other load, which make timings untypical. It starts when it is constructed.
class Conditions {
 public:
  explicit Conditions(std::optional<int> gpu_device);

  /// Call right after each sample.
  void observe();
  /// Returns a note for each processor that was throttled.
  [[nodiscard]] std::vector<std::string> throttling() const;
  /// Returns the notes of throttling(), and one more if other work loaded the machine.
  [[nodiscard]] std::vector<std::string> notes() const;

  /// The current clock of the GPU if there is one, or else of the core that runs this thread.
  [[nodiscard]] std::optional<double> clock_mhz() const;
  [[nodiscard]] const Nvml* gpu() const { return gpu_.get(); }

  /// Repeats `run` back to back for as long as the energy counters need. If there are no counters, the result
  /// is empty and `run` is not called.
  [[nodiscard]] std::optional<Energy> measure_energy(const std::function<void()>& run) const;

 private:
  std::unique_ptr<Nvml> gpu_;
  bool gpu_throttled_ = false;
  Stopwatch watch_;
  double others_cpu_s_;
  double cpu_throttle_events_;
};

}  // namespace reprise
