#include "harness/machine/counters.hpp"

#include <sched.h>
#include <unistd.h>

#include <array>
#include <ctime>
#include <fstream>

#include "harness/device/gpu.hpp"
#include "harness/machine/energy.hpp"

namespace reprise {
namespace {

std::optional<double> read_number(const Path& file) {
  double value = 0;
  return std::ifstream(file) >> value ? std::optional(value) : std::nullopt;
}

// CPU seconds that have gone to other processes, or been taken by a hypervisor, from an arbitrary start.
double others_cpu_seconds() {
  std::ifstream stat("/proc/stat");
  std::string label;
  std::array<double, 8> ticks{};  // user, nice, system, idle, iowait, irq, softirq, steal
  stat >> label;
  for (double& count : ticks) stat >> count;
  const double busy = (ticks[0] + ticks[1] + ticks[2] + ticks[7]) / static_cast<double>(sysconf(_SC_CLK_TCK));
  return busy - static_cast<double>(std::clock()) / CLOCKS_PER_SEC;
}

double cpu_throttle_events() {
  return read_number("/sys/devices/system/cpu/cpu0/thermal_throttle/package_throttle_count").value_or(0);
}

}  // namespace

void reset_peak_host_memory() { std::ofstream("/proc/self/clear_refs") << "5"; }

std::uint64_t peak_host_memory() {
  std::ifstream status("/proc/self/status");
  std::string word;
  while (status >> word && word != "VmHWM:") {
  }
  std::uint64_t kibibytes = 0;
  status >> kibibytes;
  return kibibytes * 1024;
}

Conditions::Conditions(std::optional<int> gpu_device)
    : gpu_(gpu_device ? std::make_unique<Nvml>(gpu::describe_all().at(*gpu_device).pci_bus_id) : nullptr),
      others_cpu_s_(others_cpu_seconds()),
      cpu_throttle_events_(cpu_throttle_events()) {}

void Conditions::observe() { gpu_throttled_ = gpu_throttled_ || (gpu_ && gpu_->is_throttled()); }

std::vector<std::string> Conditions::throttling() const {
  std::vector<std::string> notes;
  if (gpu_throttled_) notes.emplace_back("the GPU was throttled");
  if (cpu_throttle_events() > cpu_throttle_events_) notes.emplace_back("the CPU was throttled");
  return notes;
}

std::vector<std::string> Conditions::notes() const {
  std::vector<std::string> notes = throttling();
  // The kernel counts in ticks of 10 ms for each core, which the constant term allows for.
  const double tolerated_s =
      0.5 * watch_.seconds() + 0.01 * static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  if (others_cpu_seconds() - others_cpu_s_ > tolerated_s)
    notes.emplace_back("other work took over half a core");
  return notes;
}

std::optional<double> Conditions::clock_mhz() const {
  if (gpu_) return gpu_->core_mhz();
  const auto khz = read_number("/sys/devices/system/cpu/cpu" + std::to_string(sched_getcpu()) +
                               "/cpufreq/scaling_cur_freq");
  return khz ? std::optional(*khz / 1e3) : std::nullopt;
}

std::optional<Energy> Conditions::measure_energy(const std::function<void()>& run) const {
  constexpr double least_window_s = 0.6;  // A GPU's counter may step only ten times a second.
  EnergyMeter meter(gpu_.get());
  if (!meter.has_counters()) return std::nullopt;
  int runs = 0;
  for (; meter.seconds() < least_window_s; ++runs) run();
  return meter.finish(runs);
}

}  // namespace reprise
