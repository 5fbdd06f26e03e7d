// What Nsight Compute counted in a case's kernels, and what follows from that. docs/profiling.md explains the
// figures.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace reprise {

/// One of the figures that are kept.
struct Counter {
  /// How the figures of several launches combine. Percentages and means are weighted by time.
  enum class Kind : char { Count, Percent, Mean };

  const char* key;     ///< Its name in a result, and in a paper's expressions.
  const char* metric;  ///< Nsight Compute's name for it. It is null for a figure that follows from others.
  Kind kind;
  const char* title;  ///< It is null for a figure that is not worth comparing by itself.
};

std::span<const Counter> all_counters();

/// All launches of one kernel within one stage.
struct KernelCounters {
  std::string name;
  std::vector<std::string> ranges;  ///< The stage, and then any stages or steps within it.
  int launches = 0;
  double seconds = 0;
  std::map<std::string, double> values;  ///< By Counter::key. It lacks what the profiler did not collect.

  /// Also gives the figures that follow from others.
  [[nodiscard]] std::optional<double> find(const std::string& key) const;
  /// Takes in further launches. A figure that either side lacks is dropped.
  void add(const KernelCounters& more);
  /// Such as "shared memory, 99% busy" or "latency: waits for global memory". It is empty unless every unit
  /// was watched.
  [[nodiscard]] std::string bound() const;
};

struct CaseCounters {
  std::vector<KernelCounters> kernels;  ///< In the order of their first launches.
  bool is_partial = false;              ///< The profiler stopped before the last launch.
  std::string commit;                   ///< Of the build that was profiled.

  /// All kernels as one.
  [[nodiscard]] KernelCounters total() const;
};

}  // namespace reprise
