// Minkowski functionals of a field that is already on the GPU, on the caller's own stream. This is the one
// header that a simulation needs; link `reprise::minkowski`. examples/simulation.cu shows it in use.
//
//     DeviceAnalysis analysis(extent);
//     analysis.queue(Field::planar(device_pointer, VoxelType::F32, extent), {Op::Ge, 0.5}, stream);
//     ...                                                     // More steps may be queued here.
//     const Functionals result = Measures({dx, dy, dz}).of(analysis.counts());
#pragma once

#include <cuda_runtime_api.h>

#include <memory>

#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

/// Use one from one thread, with the GPU current that was so when it was made. Failures throw
/// std::runtime_error.
class DeviceAnalysis {
 public:
  /// Takes a bit of GPU memory for each voxel of the largest field that it will be given.
  explicit DeviceAnalysis(Extent largest);
  DeviceAnalysis(DeviceAnalysis&&) noexcept;
  DeviceAnalysis& operator=(DeviceAnalysis&&) noexcept;
  ~DeviceAnalysis();

  /// Runs after the work that `stream` holds, and returns at once, having allocated nothing. Later work on
  /// that stream may overwrite the field. The result replaces that of the call before. From 2^28 voxels of
  /// four bytes or more, a part of the counting goes to a stream of its own with high priority, which
  /// `stream` waits for.
  void queue(const Field& field, Threshold threshold, cudaStream_t stream, Bounds bounds = {});

  /// Waits for the last queue(), but not for work that was queued after it.
  [[nodiscard]] Counts counts() const;

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise::minkowski
