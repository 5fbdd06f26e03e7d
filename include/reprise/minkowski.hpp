// Minkowski functionals of a thresholded volume. Link `reprise::minkowski`, and see common.hpp. For a field
// that is on the GPU already, include "variants/minkowski/device_analysis.hpp" instead.
#pragma once

#include <memory>
#include <reprise/common.hpp>
#include <span>

namespace reprise {

class VolumeAnalyser {
 public:
  struct Result {
    double volume = 0;
    double surface = 0;
    double mean_curvature = 0;  ///< The integral of the mean curvature over the surface.
    double euler_6 = 0;
    double euler_26 = 0;
  };

  /// The settings are op, border, and a voxel's size as dx, dy and dz.
  VolumeAnalyser(int nx, int ny, int nz, Processor processor = {}, const Settings& settings = {});
  VolumeAnalyser(VolumeAnalyser&&) noexcept;
  VolumeAnalyser& operator=(VolumeAnalyser&&) noexcept;
  ~VolumeAnalyser();

  /// x runs fastest, and z slowest.
  std::span<float> voxels();

  /// By default the object is the voxels at or above `threshold`. A NaN is never in it.
  Result run(double threshold);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
