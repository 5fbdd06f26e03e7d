// Measures mean power from energy counters that move in steps and may wrap round.
#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "harness/device/nvml.hpp"
#include "harness/device/stages.hpp"
#include "harness/results/case.hpp"
#include "support/files.hpp"

namespace reprise {

/// Turns the readings of one counter into power. It uses only the time from the counter's first step to its
/// last, because the ends of a measuring window fall anywhere within a step.
class PowerGauge {
 public:
  /// `wrap_j` is the reading at which the counter wraps round, or 0 if it never does.
  explicit PowerGauge(double wrap_j = 0) : wrap_j_(wrap_j) {}

  void add(double seconds, double joules);
  /// The result is empty until the gauge has seen three whole steps.
  [[nodiscard]] std::optional<double> watts() const;

 private:
  double wrap_j_;
  std::optional<double> latest_j_;
  int steps_ = 0;
  double first_step_s_ = 0;
  double last_step_s_ = 0;
  double used_j_ = 0;
};

/// Reads the energy counters of a GPU and of the CPU's packages, on a thread that starts at construction.
class EnergyMeter {
 public:
  /// `gpu` may be null, and must otherwise outlive the meter.
  explicit EnergyMeter(const Nvml* gpu, const Path& powercap = "/sys/class/powercap");

  [[nodiscard]] bool has_counters() const { return !counters_.empty(); }
  [[nodiscard]] double seconds() const { return watch_.seconds(); }
  /// Stops reading, and divides the energy by `jobs`. The result is empty if no counter gave a figure.
  std::optional<Energy> finish(double jobs);

 private:
  struct Counter {
    bool is_gpu;
    std::function<std::optional<double>()> read_j;
    PowerGauge gauge;
  };

  std::vector<Counter> counters_;
  Stopwatch watch_;
  std::jthread reader_;
};

}  // namespace reprise
