#pragma once

#include <span>
#include <vector>

#include "variants/subtraction/gpu/device_pair.hpp"
#include "variants/subtraction/model/substamp.hpp"
#include "variants/subtraction/published/paper_choices.hpp"

namespace reprise::subtraction {

/// A step's working memory: kept from one step to the next, or allocated for each.
template <class T>
class FitBuffer {
 public:
  FitBuffer(std::size_t capacity, const PaperChoices& choices)
      : kept_(choices.reuse_buffers ? capacity : 0) {}

  /// Calls `step` with memory for `size` values. Freeing memory waits for the work that uses it.
  template <class Step>
  void use(std::size_t size, Step step) const {
    const cuda::Buffer<T> fresh(kept_.size() > 0 ? 0 : size);
    step(kept_.size() > 0 ? kept_.data() : fresh.data());
  }

 private:
  cuda::Buffer<T> kept_;
};

/// The sums of the fit, with the paper's kernels. The vectors and their products stay there.
class PaperFit {
 public:
  PaperFit(const Geometry& geometry, std::size_t slots, const DevicePair& images, const cuda::Stream& stream,
           const PaperChoices& choices);

  /// Frees the vectors and their products, and allocates them again. Their contents are lost.
  void reallocate() { cuda::reallocate(vectors_, products_); }
  /// Queues the kernels W, Q and B.
  void fill(std::span<const Substamp> substamps);
  /// Runs M and B2, and returns the system on the host, valid until the next call.
  const double* build_system(std::span<const Substamp> substamps);
  std::vector<double> score(std::span<const Substamp> substamps, const std::vector<double>& solution);

  /// Each substamp's products, in its slot.
  [[nodiscard]] const double* products() const { return products_.data(); }
  /// Queues the upload of a solution, and returns where it will be.
  const double* upload_solution(const std::vector<double>& solution);

 private:
  template <class Step>
  void with_substamps(std::span<const Substamp> substamps, Step step);

  Geometry geometry_;
  const DevicePair& images_;
  const cuda::Stream& stream_;
  PaperChoices choices_;
  cuda::Buffer<double> vectors_;
  cuda::Buffer<double> products_;
  cuda::Buffer<double> solution_;
  FitBuffer<Substamp> substamps_;
  FitBuffer<double> terms_;
  FitBuffer<double> system_;
  FitBuffer<double> scores_;
  HostArray<double> host_system_;
  cuda::Pin system_pin_;
};

}  // namespace reprise::subtraction
