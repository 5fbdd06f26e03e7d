#include "datasets/formats/raster/shade_range.hpp"

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

struct Extremes {
  double low = HUGE_VAL;
  double high = -HUGE_VAL;
};

// Hot and dead pixels stand alone, so a value counts only if the next pixel, along a row or a column, goes as
// far. If more than a few pixels would be passed over so, they are the picture's own.
template <class T>
Extremes extremes_of(const Raster& page, const T* samples) {
  const std::int64_t step = page.channels.count;
  const auto for_each_sample = [&](auto visit) {
    for (std::int64_t pixel = 0; pixel < page.pixels(); ++pixel) {
      for (int colour = 0; colour < page.channels.colours(); ++colour) {
        if (std::isfinite(samples[pixel * step + colour])) visit(pixel * step + colour);
      }
    }
  };
  Extremes all;
  Extremes paired;
  for_each_sample([&](std::int64_t k) {
    const double value = samples[k];
    all = {std::min(all.low, value), std::max(all.high, value)};
    for (const std::int64_t before : {k - step, k - step * page.width}) {
      if (before < 0 || !std::isfinite(samples[before])) continue;
      const double other = samples[before];
      paired = {std::min(paired.low, std::max(value, other)), std::max(paired.high, std::min(value, other))};
    }
  });
  std::int64_t lone = 0;
  for_each_sample(
      [&](std::int64_t k) { lone += samples[k] < paired.low || samples[k] > paired.high ? 1 : 0; });
  return lone <= page.pixels() / 200 && paired.low < paired.high ? paired : all;
}

}  // namespace

ShadeRange nominal_range(const Raster& page) { return {0, page.stored.kind == 'f' ? 1 : page.white}; }

bool has_open_range(const Raster& page) {
  return page.palette.empty() && (page.stored.kind != 'u' || page.white >= 65535);
}

ShadeRange find_range(const Raster& page, const std::byte* samples) {
  const auto [low, high] = with_voxel_type(page.stored.voxel_type(), [&]<class T>(T) {
    return extremes_of(page, reinterpret_cast<const T*>(samples));
  });
  if (low >= high) return nominal_range(page);
  // Resampling makes reals overshoot a little.
  const double slack = page.stored.kind == 'f' ? 0.1 : 0;
  for (const int bits : {1, 8, 9, 10, 11, 12, 13, 14, 15, 16}) {
    const double white = std::exp2(bits) - 1;
    if (high > (1 + slack) * white) continue;
    if (low >= -slack * white && high - low >= least_usual_span * white) return {0, white};
    break;
  }
  return {low, high};
}

}  // namespace reprise
