#include "harness/machine/energy.hpp"

#include <fstream>
#include <utility>

namespace reprise {
namespace {

std::optional<double> read_joules(const Path& file) {
  double microjoules = 0;
  return std::ifstream(file) >> microjoules ? std::optional(microjoules * 1e-6) : std::nullopt;
}

}  // namespace

void PowerGauge::add(double seconds, double joules) {
  const double rise = joules - std::exchange(latest_j_, joules).value_or(joules);
  if (rise == 0) return;
  if (rise < 0 && wrap_j_ == 0) steps_ = 0;  // The counter was reset, so start again.
  if (steps_++ == 0) {
    first_step_s_ = seconds;
    used_j_ = 0;
  } else {
    used_j_ += rise > 0 ? rise : rise + wrap_j_;
  }
  last_step_s_ = seconds;
}

std::optional<double> PowerGauge::watts() const {
  return steps_ > 3 ? std::optional(used_j_ / (last_step_s_ - first_step_s_)) : std::nullopt;
}

EnergyMeter::EnergyMeter(const Nvml* gpu, const Path& powercap) {
  if (gpu != nullptr && gpu->energy_j())
    counters_.push_back({.is_gpu = true, .read_j = [gpu] { return gpu->energy_j(); }, .gauge = PowerGauge()});
  for (int zone = 0;; ++zone) {
    const Path folder = powercap / ("intel-rapl:" + std::to_string(zone));
    if (!read_joules(folder / "energy_uj")) break;
    std::string name;
    std::ifstream(folder / "name") >> name;
    if (!name.starts_with("package")) continue;
    counters_.push_back({.is_gpu = false,
                         .read_j = [folder] { return read_joules(folder / "energy_uj"); },
                         .gauge = PowerGauge(read_joules(folder / "max_energy_range_uj").value_or(0))});
  }
  watch_ = {};
  if (!has_counters()) return;
  reader_ = std::jthread([this](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      for (Counter& counter : counters_) {
        if (const auto joules = counter.read_j()) counter.gauge.add(watch_.seconds(), *joules);
      }
      std::this_thread::sleep_for(std::chrono::milliseconds(10));
    }
  });
}

std::optional<Energy> EnergyMeter::finish(double jobs) {
  Energy energy{.window_s = watch_.seconds()};
  reader_ = {};
  bool has_every_package = true;
  for (const Counter& counter : counters_) {
    std::optional<double>& joules = counter.is_gpu ? energy.gpu_j : energy.cpu_j;
    if (const auto watts = counter.gauge.watts()) {
      joules = joules.value_or(0) + *watts * energy.window_s / jobs;
    } else if (!counter.is_gpu) {
      has_every_package = false;
    }
  }
  if (!has_every_package) energy.cpu_j.reset();
  return energy.gpu_j || energy.cpu_j ? std::optional(energy) : std::nullopt;
}

}  // namespace reprise
