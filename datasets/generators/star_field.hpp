// Two aligned exposures of one random star field: a deep, sharp template, and a science image with worse
// seeing and new sources.
#pragma once

#include <cstdint>
#include <vector>

#include "datasets/image.hpp"

namespace reprise {

struct StarFieldSpec {
  int width = 0;
  int height = 0;
  std::uint64_t seed = 0;
};

/// A position in pixels, counted from 0, and a flux in counts.
struct Source {
  double x = 0;
  double y = 0;
  double flux = 0;
};

struct SimulatedCamera {
  double sky;         ///< Counts at the centre.
  double gain;        ///< Electrons for each count.
  double read_noise;  ///< Electrons.
  double throughput;  ///< Counts for each count of a star in the template.
  double seeing;      ///< Sigma of the PSF's core at the centre, in pixels.
};

constexpr SimulatedCamera template_camera{
    .sky = 200, .gain = 4, .read_noise = 5, .throughput = 1, .seeing = 1.3};
constexpr SimulatedCamera science_camera{
    .sky = 350, .gain = 1, .read_noise = 5, .throughput = 1.25, .seeing = 2};
constexpr float simulated_saturation = 60000;

struct StarField {
  Image<float> science;
  Image<float> template_image;
  std::vector<Source> stars;       ///< In the template's counts.
  std::vector<Source> transients;  ///< In the science image's counts.
};

StarField make_star_field(const StarFieldSpec& spec);
/// The same without its images.
StarField list_sources(const StarFieldSpec& spec);

}  // namespace reprise
