// Mean power, from energy counters that move in steps and may wrap round.
#pragma once

#include <functional>
#include <optional>
#include <thread>
#include <vector>

#include "harness/machine/nvml.hpp"
#include "harness/results/case.hpp"
#include "harness/stages.hpp"
#include "support/files.hpp"

namespace reprise {

/// Counts only from the counter's first step to its last, as a window's ends fall anywhere within a step.
class PowerGauge {
 public:
  /// `wrap_j` is where the counter starts again from 0; 0 if it never does.
  explicit PowerGauge(double wrap_j = 0) : wrap_j_(wrap_j) {}

  void add(double seconds, double joules);
  /// Empty until it has seen three whole steps.
  [[nodiscard]] std::optional<double> watts() const;

 private:
  double wrap_j_;
  std::optional<double> latest_j_;
  int steps_ = 0;
  double first_step_s_ = 0;
  double last_step_s_ = 0;
  double used_j_ = 0;
};

/// Reads a GPU's counter and those of the CPU's packages, on a thread of its own, from construction on.
class EnergyMeter {
 public:
  /// `gpu` may be null, and must otherwise outlive the meter.
  explicit EnergyMeter(const Nvml* gpu, const Path& powercap = "/sys/class/powercap");

  [[nodiscard]] bool has_counters() const { return !counters_.empty(); }
  [[nodiscard]] double seconds() const { return watch_.seconds(); }
  /// Stops, and shares the energy between `jobs`. Empty if no counter gave a figure.
  std::optional<Energy> finish(double jobs);

 private:
  struct Counter {
    bool of_gpu;
    std::function<std::optional<double>()> read_j;
    PowerGauge gauge;
  };

  std::vector<Counter> counters_;
  Stopwatch watch_;
  std::jthread reader_;
};

}  // namespace reprise
