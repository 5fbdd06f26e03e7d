#pragma once

#include "harness/cuda/stream.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// The search for substamps on the GPU. It finds exactly the stars that the CPU's does.
class DeviceSearch {
 public:
  DeviceSearch(const Geometry& geometry, const Options& options, const cuda::Stream& stream);

  /// Queues the classification of the pixels.
  void classify(const Planes& planes) const;
  Finds search(const Planes& planes, std::span<const Side> sides, const SearchRule& rule);

 private:
  Geometry geometry_;
  int near_bad_reach_;
  const cuda::Stream& stream_;
  cuda::Buffer<State> states_;
  cuda::Buffer<int> bright_;
  cuda::Mirror<Find> finds_;
};

}  // namespace reprise::subtraction
