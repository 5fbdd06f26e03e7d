#include "harness/split.hpp"

#include <algorithm>
#include <cmath>
#include <map>
#include <numeric>

#include "harness/results/statistics.hpp"

namespace reprise {

ParameterSpec split_parameter() {
  return {.name = "split",
          .description =
              "the GPU's share: given, estimated as CPU time / (CPU time + GPU time), or the best of a sweep",
          .default_value = "estimate",
          .numbers = Numbers::Real,
          .low = 0,
          .high = 1,
          .words = {"estimate", "best"}};
}

Split choose_split(const Parameters& parameters, int units, const std::function<double(int)>& seconds_with) {
  const auto units_of = [&](double share) {
    return std::clamp(static_cast<int>(std::lround(share * units)), 0, units);
  };
  if (const auto given = parameters.number("split")) return {units_of(*given), units};

  std::map<int, double> measured;
  const auto time = [&](int gpu_units) {
    if (measured.contains(gpu_units)) return measured[gpu_units];
    std::vector<double> runs;
    while (runs.size() < 5 && std::reduce(runs.begin(), runs.end()) < 0.2)
      runs.push_back(seconds_with(gpu_units));
    return measured[gpu_units] = median(runs);
  };
  seconds_with(units);  // Loads the GPU's code.
  const double cpu_share = time(units) / (time(0) + time(units));
  if (parameters.text("split") == "estimate") return {units_of(1 - cpu_share), units};

  // Steps are fractions of the estimate, as a fixed grid is too coarse when the CPU's share is a few percent.
  for (const double factor : {0.25, 0.5, 0.625, 0.75, 0.875, 1.0, 1.25, 1.5, 2.0})
    time(units_of(1 - factor * cpu_share));
  return {std::ranges::min_element(measured, {}, [](const auto& entry) { return entry.second; })->first,
          units};
}

double seconds_of(const std::function<void(Stages&)>& run) {
  Stages unreported;
  const Stopwatch watch;
  run(unreported);
  const double seconds = watch.seconds();
  unreported.collect();
  return seconds;
}

}  // namespace reprise
