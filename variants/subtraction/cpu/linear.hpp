// The fit's linear systems. Each has `unknowns` rows of system_pitch(unknowns) values, with the right-hand
// side in column `unknowns`. The matrix is symmetric, and only its upper triangle is read.
#pragma once

#include <optional>
#include <vector>

#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {

/// With the matrix scaled to a unit diagonal, a pivot this small is rounding error and nothing else.
constexpr double singular_pivot = 4e-15;

/// LU with partial pivoting. Empty if the system is singular.
std::optional<std::vector<double>> solve_by_lu(const double* system, int unknowns,
                                               double least_pivot = singular_pivot);

/// The kernel sum that one substamp gives with a constant kernel and background, from its products; NaN if
/// none.
double lone_kernel_sum(const Geometry& geometry, const double* products);

}  // namespace reprise::subtraction
