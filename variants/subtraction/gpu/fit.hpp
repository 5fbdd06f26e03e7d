#pragma once

#include <span>
#include <vector>

#include "variants/subtraction/gpu/device_pair.hpp"
#include "variants/subtraction/model/substamp.hpp"

namespace reprise::subtraction {

/// The sums of the fit, with our kernels. Each substamp's vectors and their products stay on the GPU.
class DeviceFit {
 public:
  DeviceFit(const Geometry& geometry, std::size_t slots, const DevicePair& images,
            const cuda::Stream& stream);

  /// Queues the making of the substamps' vectors and products.
  void fill(std::span<const Substamp> substamps);
  /// Returns the linear system on the host, where it stays valid until the next call.
  const double* build_system(std::span<const Substamp> substamps);
  std::vector<double> score(std::span<const Substamp> substamps, const std::vector<double>& solution);
  /// Scores substamps on the finished images.
  std::vector<double> final_scores(std::span<const Substamp> substamps);
  /// Fits each substamp alone.
  std::vector<double> lone_kernel_sums(std::span<const Substamp> substamps);
  /// Queues the upload of a solution, and returns where it will be.
  const double* upload_solution(const std::vector<double>& solution);

 private:
  /// Queues the upload of the list, and returns where it will be.
  const Substamp* upload(std::span<const Substamp> substamps);
  /// Waits for the one figure that the last kernel has computed for each of `count` substamps.
  std::vector<double> download_figures(std::size_t count);

  Geometry geometry_;
  const DevicePair& images_;
  const cuda::Stream& stream_;
  cuda::Buffer<double> vectors_;
  cuda::Buffer<double> products_;
  cuda::Buffer<double> solution_;
  cuda::Buffer<Substamp> substamps_;
  cuda::Buffer<double> terms_;
  cuda::Buffer<double> figures_;
  cuda::Mirror<double> system_;
};

}  // namespace reprise::subtraction
