// What tells the cases of a sweep apart.
#pragma once

#include <set>

#include "harness/results/case.hpp"

namespace reprise {

/// An index of some cases. Every question about one of them takes logarithmic time.
class Sweeps {
 public:
  explicit Sweeps(const std::vector<CaseKey>& keys);
  explicit Sweeps(const std::vector<Case>& cases);
  explicit Sweeps(const std::vector<const Case*>& cases);

  /// Whether the case is also there with another number of threads.
  [[nodiscard]] bool sweeps_threads(const CaseKey& key) const;
  /// Whether it is there with more threads. That case then stands for the machine in a test of its health.
  [[nodiscard]] bool has_more_threads(const CaseKey& key) const;
  /// The case's parameters that the cases of its variant do not all share, and `threads` if those are swept.
  [[nodiscard]] Parameters swept_values(const CaseKey& key) const;

 private:
  void add(const CaseKey& key);

  std::map<CaseKey, std::set<int>> thread_counts_;                    // The keys here have no threads.
  std::map<std::pair<std::string, std::string>, Parameters> shared_;  // By workload and variant.
};

}  // namespace reprise
