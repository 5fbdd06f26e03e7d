#pragma once

#include <memory>
#include <optional>
#include <string>

namespace reprise {

/// One GPU as the driver's management library sees it. The library is loaded at run time; without it, or
/// where a GPU lacks a sensor, a reading is empty.
class Nvml {
 public:
  explicit Nvml(const std::string& pci_bus_id);
  Nvml(const Nvml&) = delete;
  Nvml& operator=(const Nvml&) = delete;
  ~Nvml();

  [[nodiscard]] std::optional<std::string> driver_version() const;
  [[nodiscard]] std::optional<double> core_mhz() const;
  [[nodiscard]] std::optional<double> top_core_mhz() const;
  [[nodiscard]] std::optional<double> top_memory_mhz() const;
  [[nodiscard]] std::optional<double> power_limit_w() const;
  /// Since the driver was loaded. It moves in steps, some tens of milliseconds apart.
  [[nodiscard]] std::optional<double> energy_j() const;
  /// Whether power or heat is holding the clocks down now.
  [[nodiscard]] bool is_throttled() const;

 private:
  template <class... Arguments>
  bool call(const char* function, Arguments... arguments) const;
  template <class Reading, class... Arguments>
  std::optional<double> read(const char* function, double unit, Arguments... arguments) const;

  std::unique_ptr<void, int (*)(void*)> library_;
  bool started_ = false;
  void* device_ = nullptr;
};

}  // namespace reprise
