// The rows that go into and come out of the convolution. They are plain loops, which the compiler vectorises
// for each set of instructions, and they are bound by memory.
#include "variants/subtraction/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/subtraction/cpu/simd_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::subtraction::simd::HWY_NAMESPACE {

HWY_FLATTEN bool load_row(const Plane plane, std::size_t first, int count, float* HWY_RESTRICT pairs) {
  for (std::ptrdiff_t x = 0; x < count; ++x) {
    pairs[2 * x] = plane.value(first + x);
    pairs[2 * x + 1] = plane.variance(first + x);
  }
  return plane.any_bad(first, count);
}

HWY_FLATTEN bool finish_row(const Finisher finisher, std::size_t first, int count,
                            const float* HWY_RESTRICT pairs, double* HWY_RESTRICT models) {
  for (std::ptrdiff_t x = 0; x < count; ++x) models[x] += pairs[2 * x];
  for (std::ptrdiff_t x = 0; x < count; ++x)
    finisher.out.difference[first + x] = finisher.difference(first + x, models[x]);
  for (std::ptrdiff_t x = 0; x < count; ++x)
    finisher.out.noise[first + x] = finisher.noise(first + x, pairs[2 * x + 1]);
  std::fill_n(finisher.out.mask + first, count, 0);
  return finisher.other.any_bad(first, count);
}

HWY_FLATTEN void pair_up_taps(const double* kernel, int count, bool squares, float* HWY_RESTRICT pairs) {
  for (std::ptrdiff_t k = 0; k < count; ++k) {
    const auto tap = static_cast<float>(kernel[k]);
    // Denormal numbers are slow, and too small to matter.
    const float large = std::abs(tap) > 1e-15F ? tap : 0;
    pairs[2 * k] = tap;
    pairs[2 * k + 1] = squares ? large * large : tap;
  }
}

}  // namespace reprise::subtraction::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::subtraction::simd {

HWY_EXPORT(load_row);
HWY_EXPORT(finish_row);
HWY_EXPORT(pair_up_taps);

bool load_pairs(const Plane& plane, std::size_t first, int count, float* pairs) {
  return HWY_DYNAMIC_DISPATCH(load_row)(plane, first, count, pairs);
}

bool finish_as_clean(const Finisher& finisher, std::size_t first, int count, const float* pairs,
                     double* models) {
  return HWY_DYNAMIC_DISPATCH(finish_row)(finisher, first, count, pairs, models);
}

void make_tap_pairs(const double* kernel, int count, bool squares, float* pairs) {
  HWY_DYNAMIC_DISPATCH(pair_up_taps)(kernel, count, squares, pairs);
}

}  // namespace reprise::subtraction::simd
#endif
