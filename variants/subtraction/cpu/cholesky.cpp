#include "variants/subtraction/cpu/cholesky.hpp"

#include <numeric>

#include "variants/subtraction/cpu/linear.hpp"
#include "variants/subtraction/cpu/simd.hpp"

namespace reprise::subtraction {

CholeskySolver::CholeskySolver(int unknowns)
    : unknowns_(unknowns), factor_(static_cast<std::size_t>(unknowns) * system_pitch(unknowns), 0.0) {}

std::optional<std::vector<double>> CholeskySolver::solve(const double* system) {
  if (!simd::factorise(system, unknowns_, 100 * singular_pivot, factor_.data()))
    return solve_by_lu(system, unknowns_);
  std::vector<double> solution(unknowns_);
  for (int i = unknowns_ - 1; i >= 0; --i) {
    const double* row = &factor_[static_cast<std::size_t>(i) * system_pitch(unknowns_)];
    solution[i] =
        (row[unknowns_] - std::transform_reduce(row + i + 1, row + unknowns_, solution.data() + i + 1, 0.0)) /
        row[i];
  }
  return solution;
}

}  // namespace reprise::subtraction
