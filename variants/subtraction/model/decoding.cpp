#include "variants/subtraction/model/decoding.hpp"

#include <cmath>
#include <numbers>

namespace reprise::subtraction {

void Decoding::apply(std::span<float> pixels) const {
  if (!softening && factor == 1) return;
  const double magnitudes_to_logarithm = std::numbers::ln10 / 2.5;
#pragma omp parallel for
  for (float& pixel : pixels) {
    const double light =
        softening ? offset + 2 * *softening * std::sinh(pixel * magnitudes_to_logarithm) : pixel;
    pixel = static_cast<float>(light * factor);
  }
}

}  // namespace reprise::subtraction
