#include "variants/subtraction/engine/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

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

class FittedKernels {
 public:
  FittedKernels(const Pair& pair, const Difference& output)
      : geometry_(pair.geometry()), basis_(make_basis(pair.options.kernel)), output_(output) {}

  // How far the kernel moves the tenth of the stars that it moves most, which shows a rotation too.
  [[nodiscard]] double shift() const {
    std::vector<double> shifts;
    for (const Point star : output_.used) {
      const std::vector<double> kernel = at(star);
      double in_x = 0;
      double in_y = 0;
      auto tap = kernel.begin();
      for (int v = -geometry_.r; v <= geometry_.r; ++v) {
        for (int u = -geometry_.r; u <= geometry_.r; ++u, ++tap) {
          in_x += u * *tap;
          in_y += v * *tap;
        }
      }
      shifts.push_back(std::hypot(in_x, in_y) / output_.summary.kernel_sum);
    }
    std::ranges::sort(shifts);
    return shifts[9 * (shifts.size() - 1) / 10];
  }

  // Away from the fitted stars the polynomial is free. Says where, if anywhere, the kernel then differs from
  // that of the nearest star by more than its own size.
  [[nodiscard]] std::string why_wild() const {
    constexpr int steps = 8;
    const int inset = geometry_.r + geometry_.s;
    for (int k = 0; k < (steps + 1) * (steps + 1); ++k) {
      const Point place{inset + k % (steps + 1) * (geometry_.width - 1 - 2 * inset) / steps,
                        inset + k / (steps + 1) * (geometry_.height - 1 - 2 * inset) / steps};
      if ((output_.mask.at(place.x, place.y) & bits::unusable) != 0) continue;
      const std::vector<double> here = at(place);
      const std::vector<double> known = at(std::ranges::min(
          output_.used, {}, [&](Point star) { return std::hypot(star.x - place.x, star.y - place.y); }));
      double change = 0;
      double size = 0;
      for (std::size_t tap = 0; tap < here.size(); ++tap) {
        change += std::pow(here[tap] - known[tap], 2);
        size += std::pow(known[tap], 2);
      }
      if (change > size)
        return fmt::format("the kernel is wild near {} {}, where no fitted star holds it", place.x + 1,
                           place.y + 1);
    }
    return {};
  }

 private:
  [[nodiscard]] std::vector<double> at(Point place) const {
    std::vector<double> kernel(geometry_.taps());
    make_kernel(geometry_, {geometry_, basis_.data()}, output_.solution.data(), place, kernel.data());
    return kernel;
  }

  Geometry geometry_;
  std::vector<double> basis_;
  const Difference& output_;
};

}  // namespace

std::string why_kernel_is_wild(const Pair& pair, const Difference& output) {
  return FittedKernels(pair, output).why_wild();
}

Diagnosis diagnose(const Pair& pair, const Difference& output) {
  const Summary& summary = output.summary;
  Diagnosis diagnosis;
  std::vector<std::string>& warnings = diagnosis.warnings;
  const FittedKernels kernels(pair, output);
  if (const std::string cause = why_poor(pair, output); !cause.empty()) {
    diagnosis.poor_fit = true;
    warnings.push_back("POOR FIT: " + cause +
                       ". Check that the images are aligned, and the kernel wide enough.");
  } else if (const std::string wild = kernels.why_wild(); !wild.empty()) {
    diagnosis.poor_fit = true;
    warnings.push_back("POOR FIT: " + wild + ". Lower the kernel order, or fit more stars.");
  } else if (const double shift = kernels.shift(); shift > 1.5) {
    warnings.push_back(fmt::format(
        "the images are misaligned by up to {:.1f} pixels, which the kernel had to absorb", shift));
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
