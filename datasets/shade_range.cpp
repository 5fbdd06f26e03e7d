#include "datasets/shade_range.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/usual_samples.hpp"

namespace reprise {
namespace {

ShadeRange range_holding(Extremes samples, bool are_reals) {
  const auto [low, high] = samples;
  // Resampling makes reals overshoot a little.
  const double slack = are_reals ? 0.1 : 0;
  for (const int bits : {1, 8, 9, 10, 11, 12, 13, 14, 15, 16}) {
    const double white = std::exp2(bits) - 1;
    const bool fills = samples.span() >= least_usual_span * white;
    if (high <= (1 + slack) * white) {
      if (fills && low >= -slack * white) return {0, white};
      break;
    }
    // A camera's bias lifts its whole range, and so its darkest samples, by a little.
    const double bias = high - white;
    if (bits >= 8 && bits <= 14 && bias <= low && low <= white / 8) return {bias, high};
  }
  return {low, high};
}

}  // namespace

ShadeRange nominal_range(const PictureSamples& picture) {
  return {0, picture.kind == 'f' ? 1 : picture.white};
}

bool has_open_range(const PictureSamples& picture) {
  return picture.palette.empty() && (picture.kind != 'u' || picture.white >= 65535);
}

ShadeRange find_range(const PictureSamples& picture) {
  const auto [all, bulk] = find_usual_samples(picture);
  if (all.low >= all.high) return nominal_range(picture);
  const bool are_reals = picture.kind == 'f';
  return range_holding(bulk && bulk->span() < least_usual_span * all.span() ? *bulk : all, are_reals);
}

double find_opaque(const PictureSamples& picture) {
  const double nominal = nominal_range(picture).white;
  if (picture.channels.alpha == Channels::Alpha::None || !has_open_range(picture)) return nominal;
  double most = 0;
  with_voxel_type(picture.type, [&]<class T>(T) {
    const T* const alphas = static_cast<const T*>(picture.data) + picture.channels.colours();
    for (std::int64_t k = 0; k < picture.pixels(); ++k)
      most = std::max<double>(most, alphas[k * picture.channels.count]);
  });
  for (int bits = 8; bits <= 16; ++bits) {
    if (most == std::exp2(bits) - 1) return most;
  }
  return nominal;
}

}  // namespace reprise
