#include "variants/subtraction/cpu/fast_statistics.hpp"

#include "variants/subtraction/cpu/simd.hpp"

namespace reprise::subtraction {
namespace {

Moments moments_of_rows(const Image<float>& image, const Image<std::uint16_t>& mask, const Clipped& bounds,
                        Range rows, int step) {
  Moments all;
  for (int y = rows.first; y < rows.last; y += step)
    all += simd::moments(&image.at(0, y), &mask.at(0, y), image.width, bounds);
  return all;
}

Clipped likely_core(const Image<float>& image, const Image<std::uint16_t>& mask, double sigmas) {
  constexpr int sampled_rows = 48;
  const int step = pieces(image.height, sampled_rows);
  const Clipped sample = clip_with(sigmas, 2 * image_passes, [&](const Clipped& bounds) {
    return moments_of_rows(image, mask, bounds, {step / 2, image.height}, step);
  });
  const double reach = 0.85 * sigmas * sample.deviation;
  return {.low = std::max<double>(sample.mean - reach, -FLT_MAX),
          .high = std::min<double>(sample.mean + reach, FLT_MAX)};
}

}  // namespace

FastStatistics::FastStatistics(const Difference& output, double sigmas)
    : output_(output),
      difference_core_(likely_core(output.difference, output.mask, sigmas)),
      noise_core_(likely_core(output.noise, output.mask, sigmas)),
      pieces_(output.mask.height) {}

FastStatistics::Piece FastStatistics::read_piece(Range rows) const {
  const int width = output_.mask.width;
  Piece piece;
  std::vector<float> scratch(width + simd::overrun);
  for (int y = rows.first; y < rows.last; ++y) {
    const float* const difference = &output_.difference.at(0, y);
    const float* const noise = &output_.noise.at(0, y);
    const std::uint16_t* const mask = &output_.mask.at(0, y);
    const auto add = [&](Split& split, const float* values, const Clipped& core) {
      float* end = scratch.data();
      split.core += simd::moments(values, mask, width, core, y + 1 < output_.mask.height ? width : 0, &end);
      split.others.insert(split.others.end(), scratch.data(), end);
    };
    add(piece.difference, difference, difference_core_);
    add(piece.noise, noise, noise_core_);
    for (int x = 0; x < width; ++x)
      scratch[x] =
          is_zero(std::min(std::abs(difference[x]), std::abs(noise[x]))) ? 0 : difference[x] / noise[x];
    piece.chi += simd::moments(scratch.data(), mask, width, {});
    constexpr int run = 64;
    for (int left = 0; left < width; left += run) {
      const int right = std::min(left + run, width);
      std::uint16_t any = 0;
      for (int x = left; x < right; ++x) any |= mask[x];
      for (int x = left; any != 0 && x < right; ++x) {
        if (mask[x] != 0 && (mask[x] & bits::unusable) == 0)
          piece.flagged.push_back({difference[x], noise[x], mask[x]});
      }
    }
  }
  return piece;
}

// If the sample misled, and the bounds have cut into the core, the rows are read again.
Moments FastStatistics::kept_of(const Image<float>& image, const Clipped& core, const Split& split,
                                const Clipped& bounds, Range rows) const {
  if (bounds.low > core.low || bounds.high < core.high)
    return moments_of_rows(image, output_.mask, bounds, rows, 1);
  return simd::moments(split.others.data(), nullptr, split.others.size(), bounds) += split.core;
}

ImageSums FastStatistics::sum(const ImageStatistics& bounds, Range rows) {
  std::optional<Piece>& piece = pieces_[rows.first];
  if (!piece) piece = read_piece(rows);
  ImageSums sums;
  sums.kept.difference =
      kept_of(output_.difference, difference_core_, piece->difference, bounds.clipped.difference, rows);
  sums.kept.noise = kept_of(output_.noise, noise_core_, piece->noise, bounds.clipped.noise, rows);
  if (bounds.chi.count == 0) sums.chi = piece->chi;
  for (const auto [difference, noise, mask] : piece->flagged) bounds.add_pixel(sums, difference, noise, mask);
  return sums;
}

}  // namespace reprise::subtraction
