// Dividing one job between a GPU and the CPU.
#pragma once

#include <functional>

#include "harness/results/case.hpp"
#include "harness/stages.hpp"

namespace reprise {

/// The parameter `split`, for a hybrid variant to register.
ParameterSpec split_parameter();

struct Split {
  int gpu_units = 0;
  int units = 0;

  [[nodiscard]] Metrics metrics() const { return {{"gpu_share", static_cast<double>(gpu_units) / units}}; }
};

/// The split of `units` equal pieces that the parameter asks for. `seconds_with(n)` does the whole job with n
/// of them on the GPU and returns its time. Call this during set-up, so that no calibration run is reported.
Split choose_split(const Parameters& parameters, int units, const std::function<double(int)>& seconds_with);

/// The time of a run whose stages are not reported, for choose_split.
double seconds_of(const std::function<void(Stages&)>& run);

}  // namespace reprise
