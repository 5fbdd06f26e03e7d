#include "harness/machine/counters.hpp"

#include <unistd.h>

#include <array>
#include <ctime>
#include <fstream>

#include "harness/gpu.hpp"
#include "support/files.hpp"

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

// The energy of all CPU packages, from RAPL.
std::optional<double> cpu_energy_j() {
  std::optional<double> sum;
  for (int zone = 0;; ++zone) {
    const Path folder = "/sys/class/powercap/intel-rapl:" + std::to_string(zone);
    const auto microjoules = read_number(folder / "energy_uj");
    if (!microjoules) return sum;
    std::string name;
    std::ifstream(folder / "name") >> name;
    if (name.starts_with("package")) sum = sum.value_or(0) + *microjoules * 1e-6;
  }
}

// Empty if the counter stood still or wrapped round.
std::optional<double> rise(std::optional<double> before, std::optional<double> after, int runs) {
  if (!before || !after || *after <= *before) return std::nullopt;
  return (*after - *before) / runs;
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

std::vector<std::string> Conditions::notes() const {
  std::vector<std::string> notes;
  if (gpu_throttled_) notes.emplace_back("the GPU was throttled");
  if (cpu_throttle_events() > cpu_throttle_events_) notes.emplace_back("the CPU was throttled");
  // The kernel counts in ticks of 10 ms for each core, which the constant term allows for.
  const double tolerated_s =
      0.5 * watch_.seconds() + 0.01 * static_cast<double>(sysconf(_SC_NPROCESSORS_ONLN));
  if (others_cpu_seconds() - others_cpu_s_ > tolerated_s)
    notes.emplace_back("other work took over half a core");
  return notes;
}

std::optional<Energy> Conditions::measure_energy(const std::function<void()>& run) const {
  constexpr double least_window_s = 0.5;
  const auto gpu_energy_j = [&] { return gpu_ ? gpu_->energy_j() : std::nullopt; };
  if (!gpu_energy_j() && !cpu_energy_j()) return std::nullopt;
  // Reading the GPU's counter takes milliseconds, so it is read only at the two ends of the window.
  const auto gpu_before = gpu_energy_j();
  const auto cpu_before = cpu_energy_j();
  const Stopwatch window;
  int runs = 0;
  for (; window.seconds() < least_window_s; ++runs) run();
  const double window_s = window.seconds();
  const auto cpu_after = cpu_energy_j();
  return Energy{rise(gpu_before, gpu_energy_j(), runs), rise(cpu_before, cpu_after, runs), window_s};
}

}  // namespace reprise
