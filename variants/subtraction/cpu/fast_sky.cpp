#include "variants/subtraction/cpu/fast_sky.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "variants/subtraction/cpu/simd.hpp"

namespace reprise::subtraction {

std::optional<Sky> measure_sky_by_histogram(const StampView& stamp, double sigmas) {
  // Pixels that are not sky become 0, which the moments leave out.
  thread_local std::vector<float> values;
  const int width = stamp.columns.size();
  values.resize(static_cast<std::size_t>(width) * stamp.rows.size());
  float* to = values.data();
  for (int y = stamp.rows.first; y < stamp.rows.last; ++y, to += width) {
    const std::size_t first = stamp.geometry.index(stamp.columns.first, y);
    const float* pixels = stamp.pixels + first;
    const State* states = stamp.states + first;
    for (int x = 0; x < width; ++x) {
      const float pixel = pixels[x];
      to[x] = states[x] == State::Good ? pixel : 0;
    }
  }
  const Clipped clipped = clip_with(sigmas, sky_passes, [](const Clipped& bounds) {
    return simd::moments(values.data(), nullptr, values.size(), bounds);
  });
  if (clipped.count < fewest_sky_pixels) return std::nullopt;

  // Any rising function of the value will do for a bin. Bin `bins` takes what is left out.
  constexpr int bins = 2048;
  thread_local std::vector<std::uint16_t> bin_of;
  bin_of.resize(values.size());
  const float low = clipped.least_kept();
  const float high = clipped.greatest_kept();
  const auto start = static_cast<float>(clipped.mean - sigmas * clipped.deviation);
  const auto scale = static_cast<float>(std::min(bins / (2 * sigmas * clipped.deviation), 1e30));
  std::ranges::transform(values, bin_of.begin(), [=](float value) {
    const float bin = std::min(std::max(0.0F, (value - start) * scale), float{bins - 1});
    return static_cast<std::uint16_t>(
        value >= low && value <= high && !is_zero(value) ? bin : static_cast<float>(bins));
  });
  std::array<std::uint32_t, bins + 1> counts{};
  for (const std::uint16_t bin : bin_of) ++counts[bin];
  const std::size_t kept = values.size() - counts[bins];
  if (kept < fewest_sky_pixels) return std::nullopt;

  std::array<float, 3> quartiles{};
  std::vector<float> in_bin;
  for (int quartile = 0; quartile < 3; ++quartile) {
    std::size_t rank = Sky::rank(quartile, kept);
    std::uint16_t bin = 0;
    while (rank >= counts[bin]) rank -= counts[bin++];
    in_bin.clear();
    // Most runs of values have none in the bin, and testing a whole run vectorises.
    constexpr std::size_t run = 64;
    for (std::size_t first = 0; first < values.size(); first += run) {
      const std::size_t last = std::min(first + run, values.size());
      std::uint16_t matches = 0;
      for (std::size_t i = first; i < last; ++i) matches += bin_of[i] == bin ? 1 : 0;
      for (std::size_t i = first; matches > 0; ++i) {
        if (bin_of[i] != bin) continue;
        in_bin.push_back(values[i]);
        --matches;
      }
    }
    std::ranges::nth_element(in_bin, in_bin.begin() + static_cast<std::ptrdiff_t>(rank));
    quartiles[quartile] = in_bin[rank];
  }
  return Sky{quartiles[0], quartiles[1], quartiles[2]};
}

}  // namespace reprise::subtraction
