#include "variants/subtraction/cpu/linear.hpp"

#include <Eigen/LU>

namespace reprise::subtraction {

std::optional<std::vector<double>> solve_by_lu(const double* system, int unknowns, double least_pivot) {
  // Read by columns, the stored upper triangle is a lower one, and the right-hand side a row.
  const Eigen::Map<const Eigen::MatrixXd> stored(system, system_pitch(unknowns), unknowns);
  Eigen::MatrixXd matrix = stored.topRows(unknowns).selfadjointView<Eigen::Lower>();
  const Eigen::VectorXd scale = matrix.diagonal().cwiseSqrt().cwiseInverse();
  if (!scale.allFinite()) return std::nullopt;
  matrix = scale.asDiagonal() * matrix * scale.asDiagonal();
  const Eigen::PartialPivLU<Eigen::MatrixXd> factors(matrix);
  if (!(factors.matrixLU().diagonal().array().abs() > least_pivot).all()) return std::nullopt;
  const Eigen::VectorXd solution =
      scale.cwiseProduct(factors.solve(scale.cwiseProduct(stored.row(unknowns).transpose())));
  if (!solution.allFinite()) return std::nullopt;
  return std::vector<double>(solution.begin(), solution.end());
}

double lone_kernel_sum(const Geometry& geometry, const double* products) {
  const int unknowns = geometry.basis + 1;
  const std::size_t pitch = system_pitch(unknowns);
  std::vector<double> system(unknowns * pitch);
  for (int i = 0; i < unknowns; ++i, products += geometry.vectors()) {
    std::copy_n(products, unknowns, &system[i * pitch]);
    system[i * pitch + unknowns] = products[geometry.target_vector()];
  }
  // A lone star leaves some mixes of functions all but free, yet still fixes the kernel sum.
  const auto solution = solve_by_lu(system.data(), unknowns, 0);
  return solution ? solution->front() : NAN;
}

}  // namespace reprise::subtraction
