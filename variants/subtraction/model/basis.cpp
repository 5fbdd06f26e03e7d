#include "variants/subtraction/model/basis.hpp"

#include <cmath>
#include <numeric>

namespace reprise::subtraction {
namespace {

std::vector<double> make_filter(int half_width, double sigma, int power, bool normalise) {
  std::vector<double> filter;
  for (int t = half_width; t >= -half_width; --t)
    filter.push_back(std::pow(t, power) * std::exp(-t * t / (2 * sigma * sigma)));
  const double sum = normalise ? std::accumulate(filter.begin(), filter.end(), 0.0) : 1;
  for (double& value : filter) value /= sum;
  return filter;
}

}  // namespace

std::vector<double> make_basis(const KernelModel& kernel) {
  const std::size_t first_image = 1 + 2 * (2 * static_cast<std::size_t>(kernel.half_width) + 1);
  std::vector<double> values;
  for (const auto [degree, sigma] : kernel.gaussians) {
    for (int i = 0; i <= degree; ++i) {
      for (int j = 0; j <= degree - i; ++j) {
        const bool even = i % 2 == 0 && j % 2 == 0;  // The others sum to 0 already.
        const bool less_first = even && !values.empty();
        const auto across = make_filter(kernel.half_width, sigma, i, even);
        const auto down = make_filter(kernel.half_width, sigma, j, even);
        values.push_back(less_first ? 1 : 0);
        values.insert(values.end(), across.begin(), across.end());
        values.insert(values.end(), down.begin(), down.end());
        std::size_t tap = 0;
        for (const double in_y : down) {
          for (const double in_x : across)
            values.push_back(in_x * in_y - (less_first ? values[first_image + tap++] : 0));
        }
      }
    }
  }
  return values;
}

void make_kernel(const Geometry& geometry, BasisView basis, const double* solution, Point at,
                 double* kernel) {
  const int taps = geometry.taps();
  std::fill_n(kernel, taps, 0.0);
  for (int m = 0; m < geometry.basis; ++m) {
    const double weight = geometry.coefficient(solution, m, at);
    const double* image = basis.image(m);
    for (int tap = 0; tap < taps; ++tap) kernel[tap] += weight * image[tap];
  }
}

}  // namespace reprise::subtraction
