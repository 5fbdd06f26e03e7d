#pragma once

#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// The steps on the CPU, on one thread or shared among OpenMP's by stamps. A derived class supplies the
/// convolution and the inner loops of the other steps.
class CpuSteps : public Steps {
 public:
  CpuSteps(const Pair& input, bool parallel);

  void prepare() override;
  Finds search(std::span<const Side> sides, const SearchRule& rule) override;
  void fill(Substamps substamps) override;
  std::vector<double> lone_kernel_sums(Substamps substamps) override;
  std::optional<std::vector<double>> solve(Substamps substamps) override;
  std::vector<double> score(Substamps substamps, const std::vector<double>& solution) override;
  std::vector<double> final_scores(Substamps substamps, Output& output) override;
  ImageStatistics measure(const Output& output) override;

 protected:
  [[nodiscard]] bool is_parallel() const { return parallel_; }
  [[nodiscard]] double* products_of(const Substamp& substamp) {
    return &products_[substamp.slot * geometry.products_size()];
  }

  [[nodiscard]] virtual std::optional<Sky> sky_of(const StampView& stamp, double sigmas) const = 0;
  /// out[x] = the sum over t of taps[t] * in[x + t * stride], for x < count.
  virtual void filter(double* out, const double* in, int count, const double* taps, int tap_count,
                      int stride) const = 0;
  /// The product of each of a substamp's vectors with each other.
  virtual void multiply(const double* vectors, double* products) const = 0;
  [[nodiscard]] virtual std::optional<std::vector<double>> solve_system(const double* system) = 0;
  [[nodiscard]] virtual ImageSums sum_pixels(const Output& output, const ImageStatistics& bounds,
                                             Range rows) const = 0;

 private:
  void make_vectors(const Substamp& substamp, double* vectors) const;
  [[nodiscard]] double* vectors_of(const Substamp& substamp) {
    return &vectors_[substamp.slot * geometry.vectors_size()];
  }

  bool parallel_;
  HostArray<State> states_;
  HostArray<double> vectors_;
  HostArray<double> products_;
};

}  // namespace reprise::subtraction
