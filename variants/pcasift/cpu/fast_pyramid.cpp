// Four rows are blurred down the columns at once, so that each load serves four sums, and then along the row
// while they are in the first cache. The multiply-adds and the unaligned loads bound it.
#include "variants/pcasift/cpu/fast_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pcasift/cpu/fast_pyramid.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pcasift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);
constexpr int rows_at_once = 4;
constexpr int margin = 16;
// Columns at a time, so that the rows which are read again stay in the second cache.
constexpr int strip = 1280;
using Line = std::array<float, strip + 2 * margin>;

template <int Radius>
HWY_INLINE void blur_down(const float* const* rows, const Blur& blur, int first, int end,
                          std::array<Line, rows_at_once>& lines, int left) {
  for (int x = first; x < end; x += lanes) {
    // A plain array, since std::array's members are not compiled for the vectors' instruction set.
    hn::Vec<decltype(floats)> sums[rows_at_once];
    REPRISE_UNROLL
    for (int k = 0; k < rows_at_once + 2 * Radius; ++k) {
      const auto value = hn::LoadU(floats, rows[k] + x);
      REPRISE_UNROLL
      for (int y = 0; y < rows_at_once; ++y) {
        if (k < y || k > y + 2 * Radius) continue;
        const auto weight = hn::Set(floats, blur.weights[std::abs(k - y - Radius)]);
        sums[y] = k == y ? hn::Mul(value, weight) : hn::MulAdd(value, weight, sums[y]);
      }
    }
    REPRISE_UNROLL
    for (int y = 0; y < rows_at_once; ++y) hn::Store(sums[y], floats, &lines[y][x - left + margin]);
  }
}

template <int Radius>
HWY_INLINE void blur_along(const float* line, const Blur& blur, int width, float* __restrict to) {
  for (int x = 0; x < width; x += lanes) {
    auto sum = hn::Mul(hn::Load(floats, line + x), hn::Set(floats, blur.weights[0]));
    REPRISE_UNROLL
    for (int k = 1; k <= Radius; ++k)
      sum = hn::MulAdd(hn::Add(hn::LoadU(floats, line + x - k), hn::LoadU(floats, line + x + k)),
                       hn::Set(floats, blur.weights[k]), sum);
    hn::StoreU(sum, floats, to + x);
  }
}

// `from` starts at row `from_row`.
template <int Level>
void blur_level(const float* from, int from_row, const Octave& octave, Rows band, float* levels) {
  constexpr int radius = blur_radius(Level);
  static const Blur known = blur_for(Level);
  const Blur blur = known;
  const int last_row = std::min(band.end + radius, octave.height) - 1;
  alignas(64) std::array<Line, rows_at_once> lines;  // NOLINT(*-member-init): filled below.
  for (int left = 0; left < octave.width; left += strip) {
    const int width = std::min(strip, octave.width - left);
    for (int top = band.first; top < band.end; top += rows_at_once) {
      std::array<const float*, rows_at_once + 2 * radius> rows{};
      for (int k = 0; k < std::ssize(rows); ++k)
        rows[k] = from + octave.at(0, std::clamp(top + k - radius, 0, last_row) - from_row);
      blur_down<radius>(rows.data(), blur, std::max(left - margin, 0),
                        std::min(left + width + margin, octave.width), lines, left);
      for (int y = top; y < std::min(top + rows_at_once, band.end); ++y) {
        float* const line = &lines[y - top][margin];
        if (left == 0) std::fill(line - margin, line, line[0]);
        if (const int inside = octave.width - left; inside < strip + margin)
          std::fill(line + inside, line + std::min(inside + 2 * margin, strip + margin), line[inside - 1]);
        blur_along<radius>(line, blur, width, levels + Level * octave.plane + octave.at(left, y));
      }
    }
  }
}

void start_band(const float* pixels, const Frame& frame, const Octave& octave, Rows band, float* levels) {
  const int first = std::max(band.first - blur_radius(0), 0);
  const int end = std::min(band.end + blur_radius(0), octave.height);
  thread_local std::vector<float> doubled;
  thread_local std::vector<float> blended;
  doubled.resize(octave.at(0, end - first));
  blended.resize(frame.width + 2);
  float* __restrict const between = blended.data() + 1;
  const int width = frame.width;
  for (int v = first; v < end; ++v) {
    const float* const near = pixels + frame.offset + std::int64_t{v / 2} * width;
    const float* const far = pixels + frame.offset + std::int64_t{second_source(v, frame.height)} * width;
    for (int x = 0; x < width; ++x) between[x] = 0.75F * near[x] + 0.25F * far[x];
    between[-1] = between[0];
    between[width] = between[width - 1];
    float* __restrict const row = &doubled[octave.at(0, v - first)];
    for (int x = 0; x < width; ++x) {
      row[2 * x] = 0.75F * between[x] + 0.25F * between[x - 1];
      row[2 * x + 1] = 0.75F * between[x] + 0.25F * between[x + 1];
    }
  }
  blur_level<0>(doubled.data(), first, octave, band, levels);
}

void blur_band(const Octave& octave, int level, Rows band, float* levels) {
  constexpr std::array blurs{blur_level<1>, blur_level<2>, blur_level<3>, blur_level<4>, blur_level<5>};
  blurs[level - 1](levels + (level - 1) * octave.plane, 0, octave, band, levels);
}

}  // namespace reprise::pcasift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pcasift {

HWY_EXPORT(start_band);
HWY_EXPORT(blur_band);

void start_rows(const float* pixels, const Frame& frame, const Octave& octave, Rows rows, float* levels) {
  HWY_DYNAMIC_DISPATCH(start_band)(pixels, frame, octave, rows, levels);
}

void blur_rows(const Octave& octave, int level, Rows rows, float* levels) {
  HWY_DYNAMIC_DISPATCH(blur_band)(octave, level, rows, levels);
}

}  // namespace reprise::pcasift
#endif
