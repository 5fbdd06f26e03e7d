// What a spec asks of each node's hardware.
#pragma once

#include <array>

#include "harness/results/checked_json.hpp"
#include "harness/results/machine_record.hpp"

namespace reprise {

/// A figure of a machine that a spec can bound from below.
struct HardwareFigure {
  const char* key;
  const char* name;
  const char* unit;
  /// The least fraction by which an equal node may fall short of a reference, whatever the tolerance.
  double noise;
  bool is_measured;  ///< Only such a figure gets the tolerance too.
  /// It is 0 if the machine's record lacks it.
  double (*of)(const MachineRecord& machine);
};

extern const std::array<HardwareFigure, 7> hardware_figures;

struct Hardware {
  std::string gpu_name;  ///< A pattern that every GPU must match, if it is not empty.
  std::string cpu_name;  ///< Likewise for the CPU.
  std::optional<bool> ecc;
  std::vector<std::pair<const HardwareFigure*, double>> least;

  [[nodiscard]] bool asks_for_something() const {
    return !gpu_name.empty() || !cpu_name.empty() || ecc || !least.empty();
  }
  /// Each demand in words.
  [[nodiscard]] std::vector<std::string> demands() const;
  /// A clause for each demand that the machine does not meet.
  [[nodiscard]] std::vector<std::string> misses(const MachineRecord& machine) const;
};

/// Throws InputError.
Hardware read_hardware(const CheckedJson& entry);

/// What a node needs in order to be like `reference`, whose measured figures it may miss by the fraction
/// `tolerance`.
Hardware hardware_like(const MachineRecord& reference, double tolerance);

}  // namespace reprise
