// The kernel's basis: Gaussians times powers of u and v. The first function sums to 1 and all others to 0.
#pragma once

#include <vector>

#include "variants/subtraction/model/geometry.hpp"

namespace reprise::subtraction {

/// Function m is across(m) along x times down(m) along y, less function 0 where less_first(m) says so.
///
/// Filters and images are stored back to front. The convolution at (x, y) is then the plain product of a
/// stored image with the window whose first pixel is (x - r, y - r). Every kernel in this field is stored
/// that way.
class BasisView {
 public:
  REPRISE_HOST_DEVICE BasisView(const Geometry& geometry, const double* values)
      : values_(values), width_(geometry.kernel_width()) {}

  /// The number of values for one function.
  [[nodiscard]] REPRISE_HOST_DEVICE std::size_t stride() const {
    return 1 + static_cast<std::size_t>(width_) * (2 + width_);
  }
  [[nodiscard]] REPRISE_HOST_DEVICE bool less_first(int m) const { return values_[m * stride()] != 0; }
  [[nodiscard]] REPRISE_HOST_DEVICE const double* across(int m) const { return values_ + m * stride() + 1; }
  [[nodiscard]] REPRISE_HOST_DEVICE const double* down(int m) const { return across(m) + width_; }
  [[nodiscard]] REPRISE_HOST_DEVICE const double* image(int m) const { return down(m) + width_; }

 private:
  const double* values_;
  int width_;
};

/// The values behind a BasisView.
std::vector<double> make_basis(const KernelModel& kernel);

inline std::size_t basis_size(const Geometry& geometry) {
  return geometry.basis * BasisView(geometry, nullptr).stride();
}

/// The kernel at a place, summed from the basis functions. `kernel` gets geometry.taps() values.
void make_kernel(const Geometry& geometry, BasisView basis, const double* solution, Point at, double* kernel);

/// The kernel is linear in the spatial terms, so the basis collapses to one image for each term, after which
/// a cell's kernel costs 6 products a tap and not 49. This is one tap of one such image.
REPRISE_HOST_DEVICE inline double collapsed_tap(const Geometry& geometry, BasisView basis,
                                                const double* solution, int term, int tap) {
  double sum = term == 0 ? solution[0] * basis.image(0)[tap] : 0;
#ifdef __CUDA_ARCH__
#pragma unroll 16
#endif
  for (int m = 1; m < geometry.basis; ++m)
    sum += solution[1 + (m - 1) * geometry.kernel_terms() + term] * basis.image(m)[tap];
  return sum;
}

}  // namespace reprise::subtraction
