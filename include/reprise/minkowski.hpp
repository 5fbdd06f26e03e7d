// Minkowski functionals of a thresholded volume. Link `reprise::minkowski`, and see common.hpp. A simulation
// that must not wait for the result includes "variants/minkowski/device_analysis.hpp" instead.
#pragma once

#include <memory>
#include <reprise/array.hpp>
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

  struct Curve : RunInfo {
    std::vector<Result> results;  ///< One for each threshold.
    std::int64_t nan_voxels = 0;
  };

  /// The settings are op, border, and a voxel's size as dx, dy and dz.
  VolumeAnalyser(int nx, int ny, int nz, Processor processor = {}, const Settings& settings = {});
  /// It has no voxels of its own, and takes the caller's arrays. With no processor, it works on the GPU that
  /// holds the array, or else where `reprise minkowski` would.
  explicit VolumeAnalyser(std::optional<Processor> processor, const Settings& settings = {});
  VolumeAnalyser(VolumeAnalyser&&) noexcept;
  VolumeAnalyser& operator=(VolumeAnalyser&&) noexcept;
  ~VolumeAnalyser();

  /// x runs fastest, and z slowest.
  std::span<float> voxels();

  /// By default the object is the voxels at or above `threshold`. A NaN is never in it.
  Result run(double threshold);

  /// The same for an array whose axes are z, y and x. Its values are compared exactly, whatever their type.
  Curve run(const ArrayView& volume, const std::vector<double>& thresholds);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
