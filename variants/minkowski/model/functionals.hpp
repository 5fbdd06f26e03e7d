// From the pattern histogram to the functionals, by Crofton's formulae over 13 directions (Ohser and
// Muecklich).
#pragma once

#include <utility>

#include "variants/minkowski/model/cells.hpp"

namespace reprise::minkowski {

/// A voxel's size along x, y and z.
using Spacing = std::array<double, 3>;

struct Functionals {
  double volume = 0;
  double surface = 0;
  /// The integral of the mean curvature over the surface, which is 2 pi times the mean breadth.
  double mean_curvature = 0;
  double euler_6 = 0;  ///< Exact. Whole if the border is padded, and otherwise a multiple of 1/8.
  double euler_26 = 0;
};

/// The name of each functional in results and in the command's output.
constexpr std::array<std::pair<const char*, double Functionals::*>, 5> functional_names{
    {{"volume", &Functionals::volume},
     {"surface", &Functionals::surface},
     {"mean_curvature", &Functionals::mean_curvature},
     {"euler_6", &Functionals::euler_6},
     {"euler_26", &Functionals::euler_26}}};

/// Indexed by a mask of axes (1 for x, 2 for y, 4 for z), which stands for the directions that move along
/// just those. Entry 0 is unused.
using PerMask = std::array<double, 8>;

/// For one direction of each mask, the share of the sphere that is nearer to it or its opposite than to any
/// other.
PerMask direction_weights(const Spacing& spacing);

class Measures {
 public:
  /// Throws InputError unless each size is from 1e-30 to 1e30, and none is over a million times another.
  explicit Measures(const Spacing& spacing = {1, 1, 1});

  [[nodiscard]] Functionals of(const Counts& counts) const;

 private:
  double voxel_volume_;
  PerMask per_crossing_{};
  PerMask per_section_score_{};
};

}  // namespace reprise::minkowski
