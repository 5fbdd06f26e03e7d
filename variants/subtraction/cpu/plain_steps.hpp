#pragma once

#include "harness/variant.hpp"
#include "variants/subtraction/cpu/steps.hpp"

namespace reprise::subtraction {

/// Every step as plain loops in double precision, on one thread or on all. These are the steps of `serial`
/// and `openmp`, and are no part of the library. A new variant derives from this class, overrides the steps
/// that it does differently, and registers itself with RegisterVariant<Subtraction, ItsClass>.
class PlainSteps : public CpuSteps {
 public:
  PlainSteps(const Setup<Subtraction>& setup, bool parallel) : CpuSteps(setup.input, parallel) {}

  void convolve(Side side, Output& output) override { convolve_band(side, output, geometry.all_cell_rows()); }

 protected:
  /// Makes the output rows that belong to a band of cell rows.
  void convolve_band(Side side, Output& output, Range band) const;

  [[nodiscard]] std::optional<Sky> sky_of(const StampView& stamp, double sigmas) const override;
  void filter(double* out, const double* in, int count, const double* taps, int tap_count,
              int stride) const override;
  void multiply(const double* vectors, double* products) const override;
  [[nodiscard]] std::optional<std::vector<double>> solve_system(const double* system) override;
  [[nodiscard]] ImageSums sum_pixels(const Output& output, const ImageStatistics& bounds,
                                     Range rows) const override;
};

}  // namespace reprise::subtraction
