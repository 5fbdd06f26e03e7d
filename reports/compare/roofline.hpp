// Sets each variant's rate of work beside the most that its processor's bandwidth and arithmetic allow.
#pragma once

#include "reports/common/catalogue.hpp"
#include "reports/common/machines.hpp"

namespace reprise {

struct RooflinePoint {
  const Case* measured = nullptr;
  double bytes_per_s = 0;
  double operations_per_s = 0;  ///< It is 0 for a workload that counts no floating-point operations.
  double share_of_roof = 0;
  bool is_bound_by_memory = true;  ///< Whether the roof above it is the bandwidth's.

  [[nodiscard]] double operations_per_byte() const { return operations_per_s / bytes_per_s; }
};

struct Roofline {
  std::string processor;  ///< "CPU" or "GPU".
  double bytes_per_s = 0;
  double fp32_flops = 0;
  double fp64_flops = 0;
  std::vector<RooflinePoint> points;
};

/// Gives one for each kind of processor that has measured ceilings and a timed case. A variant stands there
/// once, by the problem that the most variants share, and with the settings that are nearest its defaults.
/// The points refer to the machine's cases.
std::vector<Roofline> rooflines_of(const Machine& machine, const Catalogue& catalogue);

}  // namespace reprise
