// Generated volumes. One seed gives the same bytes on every machine and thread count.
#pragma once

#include <optional>

#include "datasets/volume.hpp"

namespace reprise {

enum class VolumePattern : char {
  Smooth,     ///< A cubic spline through random values.
  Noise,      ///< Independent and uniform.
  Diffusion,  ///< A point source, after 150 steps for each 256 voxels of the shortest side, and 150 at most.
  Ball,       ///< Its radius is 0.4 of the shortest side.
  Shell,      ///< That ball, with a cavity of half its radius.
  Torus,      ///< About z, with radii of 0.3 and 0.12 of the shortest side.
};

struct VolumeSpec {
  VolumePattern pattern = VolumePattern::Smooth;
  Extent extent;
  VoxelType type = VoxelType::F32;
  int scale = 16;  ///< Voxels between a smooth field's random values.
  std::uint64_t seed = 0;
  int number = 0;  ///< Tells apart the fields of one seed.
};

/// Values lie between 0 and 1, or over an integer type's range. Throws InputError for a diffusion in
/// integers.
Volume make_volume(const VolumeSpec& spec);

/// The level above which the pattern's object lies.
double natural_threshold(const VolumeSpec& spec);

/// The functionals of the continuous shape that the voxels sample.
struct ExactShape {
  double volume = 0;
  double surface = 0;
  double mean_curvature = 0;
  int euler = 0;
};

/// Empty for a pattern that is no shape.
std::optional<ExactShape> exact_shape(const VolumeSpec& spec);

}  // namespace reprise
