#pragma once

#include <array>
#include <vector>

#include "harness/cuda/stream.hpp"
#include "variants/subtraction/model/basis.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// A subtraction's images on the GPU. Those that lie on the host get twins there, and are kept pinned.
class DevicePair {
 public:
  DevicePair(const Pair& pair, Difference& output);

  /// Frees the images on the GPU, and allocates them again. Their contents are lost.
  void reallocate();
  void upload_images(const cuda::Stream& stream) const;
  void upload_basis(const std::vector<double>& host_basis, const cuda::Stream& stream) const {
    stream.upload(basis_, host_basis);
  }
  /// Queues the copy of some rows of every output image.
  void download(Range rows, const cuda::Stream& stream) const;

  [[nodiscard]] Planes planes() const;
  [[nodiscard]] OutputPlanes outputs() const;
  [[nodiscard]] BasisView basis() const { return {geometry_, basis_.data()}; }

 private:
  struct DeviceExposure {
    cuda::Buffer<float> pixels;
    cuda::Buffer<float> noise;
    cuda::Buffer<std::uint16_t> mask;
  };

  const Pair& pair_;
  OutputPlanes given_outputs_;
  Geometry geometry_;
  std::array<DeviceExposure, 2> exposures_;
  cuda::Buffer<double> basis_;
  cuda::Buffer<float> difference_;
  cuda::Buffer<float> noise_;
  cuda::Buffer<std::uint16_t> mask_;
  cuda::Buffer<float> convolved_;
  std::vector<cuda::Pin> pins_;
};

}  // namespace reprise::subtraction
