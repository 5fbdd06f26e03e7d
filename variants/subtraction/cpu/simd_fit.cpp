// The sums of the fit and of the statistics. Each keeps several independent vectors of sums in registers, so
// that the multiply-add units are the bound; moments() is bound by memory.
#include <algorithm>

#include "variants/subtraction/cpu/simd.hpp"
#include "variants/subtraction/model/substamp.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/subtraction/cpu/simd_fit.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::subtraction::simd::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<double> tag;
constexpr int lanes = hn::MaxLanes(tag);
using Vector = hn::Vec<decltype(tag)>;

HWY_INLINE double sum_of(Vector vector) { return hn::GetLane(hn::SumOfLanes(tag, vector)); }

// Vectors that would pass the end are moved back to overlap their neighbours, and so write the same values
// twice.
template <int Vectors, class Tag>
HWY_INLINE void filter_with(Tag width, double* out, const double* in, int count, const double* taps,
                            int tap_count, int stride) {
  constexpr int step = hn::MaxLanes(Tag{});
  for (int x = 0; x < count; x += Vectors * step) {
    int at[Vectors];
    hn::Vec<Tag> sums[Vectors];
    for (int v = 0; v < Vectors; ++v) {
      at[v] = std::min(x + v * step, count - step);
      sums[v] = hn::Zero(width);
    }
    const double* row = in;
    for (int t = 0; t < tap_count; ++t, row += stride) {
      const auto tap = hn::Set(width, taps[t]);
#pragma GCC unroll 8
      for (int v = 0; v < Vectors; ++v) sums[v] = hn::MulAdd(hn::LoadU(width, row + at[v]), tap, sums[v]);
    }
    for (int v = 0; v < Vectors; ++v) hn::StoreU(sums[v], width, out + at[v]);
  }
}

void filter_rows(double* out, const double* in, int count, const double* taps, int tap_count, int stride) {
  if (count > 4 * lanes) {
    filter_with<8>(tag, out, in, count, taps, tap_count, stride);
  } else if (count >= lanes) {
    filter_with<4>(tag, out, in, count, taps, tap_count, stride);
  } else {
    filter_with<4>(hn::CappedTag<double, 1>{}, out, in, count, taps, tap_count, stride);
  }
}

void multiply_vectors(const double* vectors, int count, int pitch, double* products) {
  constexpr int block = 3;
  const auto clamped = [&](int m) -> std::ptrdiff_t { return std::min(m, count - 1); };
  for (int i = 0; i < count; i += block) {
    for (int j = i; j < count; j += block) {
      Vector sums[block][block];
      const double* rows[block];
      const double* columns[block];
      for (int a = 0; a < block; ++a) {
        rows[a] = vectors + clamped(i + a) * pitch;
        columns[a] = vectors + clamped(j + a) * pitch;
        for (auto& sum : sums[a]) sum = hn::Zero(tag);
      }
      for (int k = 0; k < pitch; k += lanes) {
#pragma GCC unroll 3
        for (int a = 0; a < block; ++a) {
#pragma GCC unroll 3
          for (int b = 0; b < block; ++b) {
            sums[a][b] = hn::MulAdd(hn::LoadU(tag, rows[a] + k), hn::LoadU(tag, columns[b] + k), sums[a][b]);
          }
        }
      }
      for (int a = 0; a < block; ++a) {
        for (int b = 0; b < block; ++b) {
          products[clamped(i + a) * count + clamped(j + b)] =
              products[clamped(j + b) * count + clamped(i + a)] = sum_of(sums[a][b]);
        }
      }
    }
  }
}

// Sets `Rows` rows of the factor, from `row` on, to those of `source` less the parts of finished rows [first,
// last).
template <int Rows>
HWY_INLINE void eliminate(const double* source, double* factor, std::ptrdiff_t pitch, int row, int first,
                          int last) {
  constexpr int vectors = lanes == 8 ? 4 : 2;
  for (int x = row / lanes * lanes; x < pitch; x += vectors * lanes) {
    std::ptrdiff_t at[vectors];
    Vector sums[Rows][vectors];
    for (int v = 0; v < vectors; ++v) {
      at[v] = std::min<std::ptrdiff_t>(x + v * lanes, pitch - lanes);
      for (int i = 0; i < Rows; ++i) sums[i][v] = hn::LoadU(tag, source + (row + i) * pitch + at[v]);
    }
    for (const double* done = factor + first * pitch; done < factor + last * pitch; done += pitch) {
#pragma GCC unroll 4
      for (int i = 0; i < Rows; ++i) {
        const auto weight = hn::Set(tag, done[row + i]);
#pragma GCC unroll 4
        for (int v = 0; v < vectors; ++v)
          sums[i][v] = hn::NegMulAdd(hn::LoadU(tag, done + at[v]), weight, sums[i][v]);
      }
    }
    for (int v = 0; v < vectors; ++v) {
      for (int i = 0; i < Rows; ++i) hn::StoreU(sums[i][v], tag, factor + (row + i) * pitch + at[v]);
    }
  }
}

bool factorise_system(const double* system, int unknowns, double least_pivot, double* factor) {
  constexpr int block = 4;
  const std::ptrdiff_t pitch = system_pitch(unknowns);
  for (int row = 0; row < unknowns; ++row) {
    const int block_start = row / block * block;
    if (block_start + block > unknowns) {
      eliminate<1>(system, factor, pitch, row, 0, row);
    } else if (row == block_start) {
      eliminate<block>(system, factor, pitch, row, 0, row);
    } else {
      eliminate<1>(factor, factor, pitch, row, block_start, row);
    }
    double* const values = factor + row * pitch;
    if (!(values[row] > least_pivot * system[row * pitch + row])) return false;
    const auto scale = hn::Set(tag, 1 / std::sqrt(values[row]));
    for (int x = row / lanes * lanes; x < pitch; x += lanes)
      hn::StoreU(hn::Mul(hn::LoadU(tag, values + x), scale), tag, values + x);
  }
  return true;
}

// Values are selected in single precision, a full vector at a time, and summed in double.
Moments moments_of(const float* values, const std::uint16_t* mask, std::size_t count, const Clipped& bounds,
                   std::size_t ahead, float** dropped) {
  const hn::ScalableTag<float> floats;
  const hn::RebindToSigned<decltype(floats)> integers;
  constexpr std::size_t step = hn::MaxLanes(floats);
  const auto low = hn::Set(floats, bounds.least_kept());
  const auto high = hn::Set(floats, bounds.greatest_kept());
  auto kept = hn::Zero(integers);
  Vector sums[step / lanes];
  Vector squares[step / lanes];
  for (std::size_t half = 0; half < step / lanes; ++half) sums[half] = squares[half] = hn::Zero(tag);
  std::size_t i = 0;
  for (; i + step <= count; i += step) {
    __builtin_prefetch(values + i + ahead, 0, 2);
    const auto value = hn::LoadU(floats, values + i);
    auto counts = hn::Gt(hn::Abs(value), hn::Set(floats, zero_limit));
    if (mask != nullptr) {
      __builtin_prefetch(mask + i + ahead, 0, 2);
      const auto flags =
          hn::PromoteTo(integers, hn::LoadU(hn::Rebind<std::uint16_t, decltype(floats)>{}, mask + i));
      counts = hn::And(counts, hn::RebindMask(floats, hn::Eq(flags, hn::Zero(integers))));
    }
    const auto keep = hn::And(counts, hn::And(hn::Ge(value, low), hn::Le(value, high)));
    if (dropped != nullptr) {
      const auto others = hn::AndNot(keep, counts);
      hn::StoreU(hn::Compress(value, others), floats, *dropped);
      *dropped += hn::CountTrue(floats, others);
    }
    kept = hn::Sub(kept, hn::VecFromMask(integers, hn::RebindMask(integers, keep)));
    HWY_ALIGN float selected[step];
    hn::Store(hn::IfThenElseZero(keep, value), floats, selected);
    for (std::size_t half = 0; half < step / lanes; ++half) {
      const Vector wide =
          hn::PromoteTo(tag, hn::Load(hn::Rebind<float, decltype(tag)>{}, selected + half * lanes));
      sums[half] = hn::Add(sums[half], wide);
      squares[half] = hn::MulAdd(wide, wide, squares[half]);
    }
  }
  Moments all{.count = static_cast<double>(hn::GetLane(hn::SumOfLanes(integers, kept)))};
  for (std::size_t half = 0; half < step / lanes; ++half)
    all += {0, sum_of(sums[half]), sum_of(squares[half])};
  for (; i < count; ++i) {
    if ((mask != nullptr && mask[i] != 0) || is_zero(values[i])) continue;
    if (bounds.keeps(values[i])) {
      all.add(values[i]);
    } else if (dropped != nullptr) {
      *(*dropped)++ = values[i];
    }
  }
  return all;
}

}  // namespace reprise::subtraction::simd::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::subtraction::simd {

HWY_EXPORT(filter_rows);
HWY_EXPORT(multiply_vectors);
HWY_EXPORT(factorise_system);
HWY_EXPORT(moments_of);

void filter(double* out, const double* in, int count, const double* taps, int tap_count, int stride) {
  HWY_DYNAMIC_DISPATCH(filter_rows)(out, in, count, taps, tap_count, stride);
}

void multiply(const double* vectors, int count, int pitch, double* products) {
  HWY_DYNAMIC_DISPATCH(multiply_vectors)(vectors, count, pitch, products);
}

bool factorise(const double* system, int unknowns, double least_pivot, double* factor) {
  return HWY_DYNAMIC_DISPATCH(factorise_system)(system, unknowns, least_pivot, factor);
}

Moments moments(const float* values, const std::uint16_t* mask, std::size_t count, const Clipped& bounds,
                std::size_t ahead, float** dropped) {
  return HWY_DYNAMIC_DISPATCH(moments_of)(values, mask, count, bounds, ahead, dropped);
}

}  // namespace reprise::subtraction::simd
#endif
