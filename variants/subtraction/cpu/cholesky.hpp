#pragma once

#include <optional>
#include <vector>

#include "support/host_array.hpp"

namespace reprise::subtraction {

/// Solves the systems of linear.hpp in a tenth of LU's time. One that is close to singular is left to LU, so
/// that every variant draws that line in the same place.
class CholeskySolver {
 public:
  explicit CholeskySolver(int unknowns);

  std::optional<std::vector<double>> solve(const double* system);

 private:
  int unknowns_;
  HostArray<double> factor_;
};

}  // namespace reprise::subtraction
