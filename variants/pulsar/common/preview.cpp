#include "variants/pulsar/common/preview.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::pulsar {

Preview preview_spectrum(std::span<const float> powers) {
  constexpr std::size_t height = 96;
  const std::size_t width = std::min<std::size_t>(384, powers.size());
  Preview preview{"spectrum", static_cast<int>(width), height,
                  std::vector<std::uint8_t>(width * height, 255)};
  const float highest = std::max(1.0F, std::ranges::max(powers));
  for (std::size_t x = 0; x < width; ++x) {
    const std::size_t first = x * powers.size() / width;
    const float power = std::ranges::max(powers.subspan(first, (x + 1) * powers.size() / width - first));
    for (auto y = static_cast<std::size_t>(height * (1 - power / highest)); y < height; ++y)
      preview.pixels[y * width + x] = 0;
  }
  return preview;
}

}  // namespace reprise::pulsar
