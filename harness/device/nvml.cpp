// Not every CUDA toolkit ships nvml.h, so the few functions and constants of its stable interface are named
// here.
#include "harness/device/nvml.hpp"

#include <dlfcn.h>

#include <array>

namespace reprise {
namespace {

constexpr int core_clock = 1;    // NVML_CLOCK_SM
constexpr int memory_clock = 2;  // NVML_CLOCK_MEM
// Software power cap, hardware slowdown, software thermal, hardware thermal, power brake.
constexpr unsigned long long throttling_reasons = 0x4U | 0x8U | 0x20U | 0x40U | 0x80U;

}  // namespace

template <class... Arguments>
bool Nvml::call(const char* function, Arguments... arguments) const {
  void* const address = library_ ? dlsym(library_.get(), function) : nullptr;
  return address != nullptr && reinterpret_cast<int (*)(Arguments...)>(address)(arguments...) == 0;
}

template <class Reading, class... Arguments>
std::optional<double> Nvml::read(const char* function, double unit, Arguments... arguments) const {
  Reading reading = 0;
  if (device_ == nullptr || !call(function, device_, arguments..., &reading)) return std::nullopt;
  return static_cast<double>(reading) * unit;
}

Nvml::Nvml(const std::string& pci_bus_id)
    : library_(dlopen("libnvidia-ml.so.1", RTLD_NOW), dlclose), started_(call("nvmlInit_v2")) {
  if (started_ && !call("nvmlDeviceGetHandleByPciBusId_v2", pci_bus_id.c_str(), &device_)) device_ = nullptr;
}

Nvml::~Nvml() {
  if (started_) call("nvmlShutdown");
}

std::optional<std::string> Nvml::driver_version() const {
  std::array<char, 80> text{};
  if (!started_ || !call("nvmlSystemGetDriverVersion", text.data(), unsigned{text.size()}))
    return std::nullopt;
  return text.data();
}

std::optional<double> Nvml::core_mhz() const {
  return read<unsigned>("nvmlDeviceGetClockInfo", 1, core_clock);
}

std::optional<double> Nvml::top_core_mhz() const {
  return read<unsigned>("nvmlDeviceGetMaxClockInfo", 1, core_clock);
}

std::optional<double> Nvml::top_memory_mhz() const {
  return read<unsigned>("nvmlDeviceGetMaxClockInfo", 1, memory_clock);
}

std::optional<double> Nvml::power_limit_w() const {
  return read<unsigned>("nvmlDeviceGetEnforcedPowerLimit", 1e-3);
}

std::optional<double> Nvml::energy_j() const {
  return read<unsigned long long>("nvmlDeviceGetTotalEnergyConsumption", 1e-3);
}

bool Nvml::is_throttled() const {
  unsigned long long reasons = 0;
  return device_ != nullptr && call("nvmlDeviceGetCurrentClocksThrottleReasons", device_, &reasons) &&
         (reasons & throttling_reasons) != 0;
}

}  // namespace reprise
