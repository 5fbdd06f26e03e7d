#pragma once

#include "variants/subtraction/alard/pipeline.hpp"

namespace reprise::subtraction {

/// Every step as plain loops in double precision, on one thread or shared among OpenMP's by stamps and cells.
class PlainSteps : public Pipeline {
 public:
  PlainSteps(const Setup<Subtraction>& setup, bool parallel);

 protected:
  void prepare() override;
  Finds search(std::span<const Side> sides, const SearchRule& rule) override;
  void fill(Substamps substamps) override;
  std::vector<double> lone_kernel_sums(Substamps substamps) override;
  std::optional<std::vector<double>> solve(Substamps substamps) override;
  std::vector<double> score(Substamps substamps, const std::vector<double>& solution) override;
  void convolve(Side side, Output& output) override { convolve_band(side, output, geometry.all_cell_rows()); }
  std::vector<double> final_scores(Substamps substamps, Output& output) override;
  ImageStatistics measure(const Output& output) override;

  /// Makes the output rows that belong to a band of cell rows.
  void convolve_band(Side side, Output& output, Range band) const;
  [[nodiscard]] double* products_of(const Substamp& substamp) {
    return &products_[substamp.slot * geometry.products_size()];
  }

  // The inner loops, which the tuned variant replaces.

  [[nodiscard]] virtual std::optional<Sky> sky_of(const StampView& stamp, double sigmas) const;
  /// out[x] = the sum over t of taps[t] * in[x + t * stride], for x < count.
  virtual void filter(double* out, const double* in, int count, const double* taps, int tap_count,
                      int stride) const;
  /// The product of each of a substamp's vectors with each other.
  virtual void multiply(const double* vectors, double* products) const;
  [[nodiscard]] virtual std::optional<std::vector<double>> solve_system(const double* system);
  [[nodiscard]] virtual ImageSums sum_pixels(const Output& output, const ImageStatistics& bounds,
                                             Range rows) const;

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
