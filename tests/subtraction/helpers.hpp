#pragma once

#include "tests/support/variants.hpp"
#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/common/star_field_files.hpp"

namespace reprise::test {

inline subtraction::PairOnDisk pair_of(const StarField& field) {
  const auto exposure = [](const Image<float>& image, const SimulatedCamera& camera) {
    return subtraction::Exposure{
        .image = image,
        .detector = {0, simulated_saturation, simulated_saturation, static_cast<float>(camera.gain),
                     static_cast<float>(camera.read_noise)}};
  };
  subtraction::PairOnDisk pair;
  pair.exposures = {exposure(field.template_image, template_camera), exposure(field.science, science_camera)};
  return pair;
}

struct Aperture {
  double flux = 0;
  double noise = 0;
  bool clean = true;
};

/// Over the pixels whose centres are within `radius`.
inline Aperture measure_aperture(const subtraction::Difference& output, double centre_x, double centre_y,
                                 double radius) {
  Aperture aperture;
  for (int y = 0; y < output.mask.height; ++y) {
    for (int x = 0; x < output.mask.width && std::abs(y - centre_y) <= radius; ++x) {
      if (std::hypot(x - centre_x, y - centre_y) > radius) continue;
      aperture.flux += output.difference.at(x, y);
      aperture.noise = std::hypot(aperture.noise, output.noise.at(x, y));
      aperture.clean = aperture.clean && output.mask.at(x, y) == 0;
    }
  }
  return aperture;
}

}  // namespace reprise::test
