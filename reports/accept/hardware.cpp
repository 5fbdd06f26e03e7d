#include "reports/accept/hardware.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "support/text.hpp"

namespace reprise {
namespace {

double gpu_memory_gib(const MachineRecord& machine) {
  if (machine.gpus.empty()) return 0;
  return static_cast<double>(std::ranges::min(machine.gpus, {}, &GpuRecord::memory_bytes).memory_bytes) /
         0x1p30;
}

double host_gb_per_s(const MachineRecord& machine) {
  return std::max(machine.ceilings.host.copy_bytes_per_s, machine.ceilings.host.read_bytes_per_s) / 1e9;
}

double gpu_gb_per_s(const MachineRecord& machine) {
  const GpuCeilings gpu = machine.ceilings.gpu.value_or(GpuCeilings{});
  return std::max(gpu.copy_bytes_per_s, gpu.read_bytes_per_s) / 1e9;
}

double link_gb_per_s(const MachineRecord& machine) {
  const GpuCeilings gpu = machine.ceilings.gpu.value_or(GpuCeilings{});
  return std::min(gpu.upload_bytes_per_s, gpu.download_bytes_per_s) / 1e9;
}

std::string amount(double value, const HardwareFigure& figure) {
  return fmt::format("{:.{}g}{}{}", value, value < 1000 ? 4 : 6, *figure.unit != 0 ? " " : "", figure.unit);
}

// Firmware, the kernel and a GPU's driver keep some memory for themselves, so a node of 512 GiB shows about
// 503.
double shown_share(const HardwareFigure& figure) { return std::string_view(figure.unit) == "GiB" ? 0.95 : 1; }

std::string pattern_for(const std::string& name) {
  std::string pattern;
  for (const char c : name) {
    if (std::string_view("*?[\\").find(c) != std::string_view::npos) pattern += '\\';
    pattern += c;
  }
  return pattern;
}

}  // namespace

constexpr std::array<HardwareFigure, 7> hardware_figures{{
    {"gpus", "number of GPUs", "", 0, false,
     [](const MachineRecord& machine) { return static_cast<double>(machine.gpus.size()); }},
    {"min_cpu_threads", "number of hardware threads", "", 0, false,
     [](const MachineRecord& machine) { return static_cast<double>(machine.cpu.hardware_threads); }},
    {"min_memory_gib", "memory", "GiB", 0, false,
     [](const MachineRecord& machine) { return static_cast<double>(machine.memory_bytes) / 0x1p30; }},
    {"min_gpu_memory_gib", "GPU memory", "GiB", 0, false, gpu_memory_gib},
    {"min_host_gb_per_s", "measured bandwidth of the host's memory", "GB/s", 0.5, true, host_gb_per_s},
    {"min_gpu_gb_per_s", "measured bandwidth of the GPU's memory", "GB/s", 0.05, true, gpu_gb_per_s},
    {"min_link_gb_per_s", "measured bandwidth of the link to the GPU", "GB/s", 0.33, true, link_gb_per_s},
}};

std::vector<std::string> Hardware::demands() const {
  std::vector<std::string> lines;
  if (!gpu_name.empty()) lines.push_back(fmt::format("The name of every GPU matches '{}'.", gpu_name));
  if (!cpu_name.empty()) lines.push_back(fmt::format("The name of the CPU matches '{}'.", cpu_name));
  if (ecc) lines.push_back(fmt::format("Every GPU has ECC {}.", *ecc ? "on" : "off"));
  for (const auto& [figure, value] : least)
    lines.push_back(fmt::format("The {} is at least {}.", figure->name, amount(value, *figure)));
  return lines;
}

std::vector<std::string> Hardware::misses(const MachineRecord& machine) const {
  std::vector<std::string> found;
  if (machine.gpus.empty() && (!gpu_name.empty() || ecc)) found.emplace_back("it has no GPU");
  if (!cpu_name.empty() && !matches_glob(cpu_name, machine.cpu.name))
    found.push_back(
        fmt::format("its CPU is '{}', which does not match the cpu_name '{}'", machine.cpu.name, cpu_name));
  for (std::size_t k = 0; k < machine.gpus.size(); ++k) {
    const GpuRecord& gpu = machine.gpus[k];
    if (!gpu_name.empty() && !matches_glob(gpu_name, gpu.name))
      found.push_back(
          fmt::format("GPU {} is '{}', which does not match the gpu_name '{}'", k, gpu.name, gpu_name));
    if (ecc && gpu.ecc != *ecc) found.push_back(fmt::format("GPU {} has ECC {}", k, gpu.ecc ? "on" : "off"));
  }
  for (const auto& [figure, value] : least) {
    const double own = figure->of(machine);
    if (own >= value * shown_share(*figure)) continue;
    found.push_back(own <= 0 && figure->is_measured
                        ? fmt::format("its result has no {}", figure->name)
                        : fmt::format("its {} is {}, against {} of {}", figure->name, amount(own, *figure),
                                      figure->key, amount(value, *figure)));
  }
  return found;
}

Hardware read_hardware(const CheckedJson& entry) {
  std::vector<std::string> keys{"gpu_name", "cpu_name", "ecc"};
  for (const HardwareFigure& figure : hardware_figures) keys.emplace_back(figure.key);
  entry.allow_keys(keys);
  Hardware hardware;
  if (entry.has("gpu_name")) hardware.gpu_name = entry.at("gpu_name").text();
  if (entry.has("cpu_name")) hardware.cpu_name = entry.at("cpu_name").text();
  if (entry.has("ecc")) hardware.ecc = entry.at("ecc").boolean();
  for (const HardwareFigure& figure : hardware_figures) {
    if (entry.has(figure.key)) hardware.least.emplace_back(&figure, entry.at(figure.key).not_negative());
  }
  return hardware;
}

Hardware hardware_like(const MachineRecord& reference, double tolerance) {
  Hardware hardware;
  const std::vector<GpuRecord>& gpus = reference.gpus;
  const auto all_share = [&](auto field) {
    return !gpus.empty() && std::ranges::count(gpus, gpus[0].*field, field) == std::ssize(gpus);
  };
  if (all_share(&GpuRecord::name)) hardware.gpu_name = pattern_for(gpus[0].name);
  if (reference.cpu.name != CpuRecord{}.name) hardware.cpu_name = pattern_for(reference.cpu.name);
  if (all_share(&GpuRecord::ecc) && gpus[0].ecc) hardware.ecc = true;
  for (const HardwareFigure& figure : hardware_figures) {
    const double slack = figure.is_measured ? 1 + std::max(tolerance, figure.noise) : 1;
    if (const double value = std::floor(10 * figure.of(reference) / slack) / 10; value > 0)
      hardware.least.emplace_back(&figure, value);
  }
  return hardware;
}

}  // namespace reprise
