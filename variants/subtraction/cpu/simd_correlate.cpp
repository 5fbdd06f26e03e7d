// Correlation of one cell. A few rows of a few vectors of sums stay in registers; each loaded vector of
// pixels serves all those rows, and each broadcast tap all those vectors, so the multiply-add units are the
// bound.
#include <cstring>
#include <utility>

#include "variants/subtraction/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/subtraction/cpu/simd_correlate.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::subtraction::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// `Step` images are interleaved. The patch counts values, but its width counts pixels.
template <class Real, int Step, int Rows, int Vectors>
class Sums {
 public:
  static void correlate(Real* out, const Real* in, const Real* taps, const Patch& patch) {
    Sums block;
    for (auto& row : block.sums_) {
      for (auto& sum : row) sum = hn::Zero(tag);
    }
    // The first and last few input rows reach only some of the output rows.
    block.add_first_rows(in, taps, patch, std::make_integer_sequence<int, Rows - 1>{});
    for (int j = Rows - 1; j < patch.width; ++j) block.template add_row<0, Rows>(in, taps, patch, j);
    block.add_last_rows(in, taps, patch, std::make_integer_sequence<int, Rows - 1>{});
#pragma GCC unroll 8
    for (int row = 0; row < Rows; ++row) {
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v)
        hn::StoreU(block.sums_[row][v], tag, out + row * patch.pitch + v * lanes);
    }
  }

 private:
  // An implicit constructor would lack the target attribute that Highway gives this code on Arm.
  Sums() {}  // NOLINT(modernize-use-equals-default)

  static constexpr hn::ScalableTag<Real> tag{};
  static constexpr std::ptrdiff_t lanes = hn::MaxLanes(tag);

  static HWY_INLINE hn::Vec<hn::ScalableTag<Real>> spread(const Real* tap) {
    if constexpr (Step == 1) {
      return hn::Set(tag, *tap);
    } else {
      std::uint64_t both = 0;
      std::memcpy(&both, tap, sizeof both);
      return hn::BitCast(tag, hn::Set(hn::Repartition<std::uint64_t, hn::ScalableTag<Real>>{}, both));
    }
  }

  // Adds input row `j` to output rows [First, Last).
  template <int First, int Last>
  HWY_INLINE void add_row(const Real* in, const Real* taps, const Patch& patch, int j) {
    in += j * patch.pitch;
    for (int i = 0; i < patch.width; ++i) {
      hn::Vec<decltype(tag)> pixels[Vectors];
#pragma GCC unroll 4
      for (int v = 0; v < Vectors; ++v) pixels[v] = hn::LoadU(tag, in + std::ptrdiff_t{Step} * i + v * lanes);
#pragma GCC unroll 8
      for (int row = First; row < Last; ++row) {
        const auto tap = spread(taps + std::ptrdiff_t{Step} * ((j - row) * patch.width + i));
#pragma GCC unroll 4
        for (int v = 0; v < Vectors; ++v) sums_[row][v] = hn::MulAdd(pixels[v], tap, sums_[row][v]);
      }
    }
  }

  template <int... K>
  HWY_INLINE void add_first_rows([[maybe_unused]] const Real* in, [[maybe_unused]] const Real* taps,
                                 [[maybe_unused]] const Patch& patch,
                                 std::integer_sequence<int, K...> /*rows*/) {
    (add_row<0, K + 1>(in, taps, patch, K), ...);
  }

  template <int... K>
  HWY_INLINE void add_last_rows([[maybe_unused]] const Real* in, [[maybe_unused]] const Real* taps,
                                [[maybe_unused]] const Patch& patch,
                                std::integer_sequence<int, K...> /*rows*/) {
    (add_row<K + 1, Rows>(in, taps, patch, patch.width + K), ...);
  }

  hn::Vec<decltype(tag)> sums_[Rows][Vectors];
};

// Takes `Rows` rows at a time for as long as it can, and returns the row that it reached.
template <class Real, int Step, int Rows>
int correlate_rows(Real* out, const Real* in, const Real* taps, const Patch& patch, int y) {
  constexpr int lanes = hn::MaxLanes(hn::ScalableTag<Real>{});
  for (; Rows <= patch.width && y + Rows <= patch.rows; y += Rows) {
    for (int x = 0; x < patch.columns; x += 3 * lanes) {
      const std::ptrdiff_t at = y * patch.pitch + x;
      const int left = patch.columns - x;
      if (left > 2 * lanes) {
        Sums<Real, Step, Rows, 3>::correlate(out + at, in + at, taps, patch);
      } else if (left > lanes) {
        Sums<Real, Step, Rows, 2>::correlate(out + at, in + at, taps, patch);
      } else {
        Sums<Real, Step, Rows, 1>::correlate(out + at, in + at, taps, patch);
      }
    }
  }
  return y;
}

template <class Real, int Step = 1>
void correlate_any(Real* out, const Real* in, const Real* taps, const Patch& patch) {
  int y = 0;
  // Only with AVX-512's 32 registers do seven rows fit.
  if constexpr (hn::MaxLanes(hn::ScalableTag<float>{}) == 16)
    y = correlate_rows<Real, Step, 7>(out, in, taps, patch, y);
  y = correlate_rows<Real, Step, 3>(out, in, taps, patch, y);
  correlate_rows<Real, Step, 1>(out, in, taps, patch, y);
}

void correlate_floats(float* out, const float* in, const float* taps, const Patch& patch) {
  correlate_any(out, in, taps, patch);
}
void correlate_float_pairs(float* out, const float* in, const float* taps, const Patch& patch) {
  const Patch values{2 * patch.columns, patch.rows, patch.width, 2 * patch.pitch};
#if HWY_TARGET == HWY_SCALAR
  for (std::ptrdiff_t y = 0; y < values.rows; ++y) {
    float* const sums = out + y * values.pitch;
    std::fill_n(sums, values.columns, 0.0F);
    for (std::ptrdiff_t k = 0; k < std::ptrdiff_t{values.width} * values.width; ++k) {
      const float* const pixels = in + (y + k / values.width) * values.pitch + 2 * (k % values.width);
      for (int x = 0; x < values.columns; ++x) sums[x] += pixels[x] * taps[2 * k + x % 2];
    }
  }
#else
  correlate_any<float, 2>(out, in, taps, values);
#endif
}
void correlate_doubles(double* out, const double* in, const double* taps, const Patch& patch) {
  correlate_any(out, in, taps, patch);
}

}  // namespace reprise::subtraction::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::subtraction::simd {

HWY_EXPORT(correlate_floats);
HWY_EXPORT(correlate_float_pairs);
HWY_EXPORT(correlate_doubles);

void correlate_pairs(float* out, const float* in, const float* taps, const Patch& patch) {
  HWY_DYNAMIC_DISPATCH(correlate_float_pairs)(out, in, taps, patch);
}

void correlate(float* out, const float* in, const float* taps, const Patch& patch) {
  HWY_DYNAMIC_DISPATCH(correlate_floats)(out, in, taps, patch);
}

void correlate(double* out, const double* in, const double* taps, const Patch& patch) {
  HWY_DYNAMIC_DISPATCH(correlate_doubles)(out, in, taps, patch);
}

}  // namespace reprise::subtraction::simd
#endif
