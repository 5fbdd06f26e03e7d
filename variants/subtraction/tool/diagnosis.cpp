#include "variants/subtraction/tool/diagnosis.hpp"

#include <fmt/core.h>

#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {
namespace {

// Variances over a star's box, in the difference's units.
struct StarPower {
  double before = 0;  // Of the image that was matched.
  double after = 0;   // Of the difference.
};

StarPower power_at(const Pair& pair, const Difference& output, Point centre) {
  const Side side = output.summary.convolved();
  const double scale = pair.options.units == side ? 1 / output.summary.kernel_sum : 1;
  const int s = pair.geometry().s;
  Moments before;
  Moments after;
  for (int y = centre.y - s; y <= centre.y + s; ++y) {
    for (int x = centre.x - s; x <= centre.x + s; ++x) {
      if ((output.mask.at(x, y) & bits::unusable) != 0) continue;
      before.add(scale * pair.exposures[opposite(side)].image.at(x, y));
      after.add(output.difference.at(x, y));
    }
  }
  if (before.count == 0) return {};
  return {(before.squares - before.sum * before.sum / before.count) / before.count,
          after.squares / after.count};
}

// Empty if the stars subtract.
std::string why_poor(const Pair& pair, const Difference& output) {
  const double noise = std::pow(output.summary.image.clipped.difference.deviation, 2);
  int stars = 0;
  int remaining = 0;
  int unmatched = 0;
  // Clipped and spare stars count too: a fit can be perfect on the few that it kept.
  for (const auto* centres : {&output.used, &output.rejected, &output.spare}) {
    for (const Point centre : *centres) {
      const auto [before, after] = power_at(pair, output, centre);
      ++stars;
      if (after > 2 * noise && after - noise > 0.03 * before) ++remaining;
      if (centres == &output.used && before < 1.1 * after) ++unmatched;
    }
  }
  if (2 * unmatched > std::ssize(output.used)) {
    return fmt::format("the fit explains nothing at {} of its {} stars", unmatched, output.used.size());
  }
  if (5 * remaining > stars)
    return fmt::format("{} of {} stars are still plain to see in the difference", remaining, stars);
  return {};
}

// How far the kernel at the image's centre moves a star.
double kernel_shift(const Pair& pair, const Difference& output) {
  const Geometry geometry = pair.geometry();
  const std::vector<double> basis = make_basis(pair.options.kernel);
  std::vector<double> kernel(geometry.taps());
  make_kernel(geometry, {geometry, basis.data()}, output.solution.data(),
              {geometry.width / 2, geometry.height / 2}, kernel.data());
  double in_x = 0;
  double in_y = 0;
  auto tap = kernel.begin();
  for (int v = -geometry.r; v <= geometry.r; ++v) {
    for (int u = -geometry.r; u <= geometry.r; ++u, ++tap) {
      in_x += u * *tap;
      in_y += v * *tap;
    }
  }
  return std::hypot(in_x, in_y) / output.summary.kernel_sum;
}

}  // namespace

Diagnosis diagnose(const Pair& pair, const Difference& output) {
  const Summary& summary = output.summary;
  Diagnosis diagnosis;
  std::vector<std::string>& warnings = diagnosis.warnings;
  if (const std::string cause = why_poor(pair, output); !cause.empty()) {
    diagnosis.poor_fit = true;
    warnings.push_back("POOR FIT: " + cause +
                       ". Check that the images are aligned, and the kernel wide enough.");
  } else if (const double shift = kernel_shift(pair, output); shift > 1.5) {
    warnings.push_back(fmt::format(
        "the images are misaligned by about {:.1f} pixels, which the kernel had to absorb", shift));
  }
  const Side other = opposite(summary.convolved());
  if (!pair.options.convolved && summary.merits[other] == 0) {
    warnings.push_back(
        fmt::format("convolving the {} image could not be tried, as that fit failed", name_of(other)));
  }
  const Clipped& difference = summary.image.clipped.difference;
  const double predicted = summary.image.clipped.noise.mean;
  if (difference.count > 1 &&
      (difference.deviation > 2 * predicted || 2 * difference.deviation < predicted)) {
    warnings.push_back(
        fmt::format("the difference scatters by {:.3g}, but the noise image says {:.3g}. The noise model "
                    "needs the right gains "
                    "and the sky left in; otherwise give noise images.",
                    difference.deviation, predicted));
  }
  return diagnosis;
}

}  // namespace reprise::subtraction
