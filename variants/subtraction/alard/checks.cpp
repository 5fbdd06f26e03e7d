#include "harness/checks.hpp"

#include "variants/subtraction/alard/fit_check.hpp"
#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/engine/diagnosis.hpp"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {
namespace {

constexpr unsigned verdict_bits = bits::spoiled | bits::touched | bits::unusable;

double sigma_of(const Difference& output) {
  const Clipped& scatter = output.summary.image.clipped.difference;
  return scatter.count > 1 && scatter.deviation > 0 ? scatter.deviation : 1;
}

// The unit of a difference's errors is its own scatter, wherever fp32 can resolve that. A convolution in fp32
// may lose 3e-5 of the brightest pixel under its kernel, and a limit of 0.05 units must leave room for that.
// So beside a very bright star, or in images without noise, the unit is a thousandth of that pixel.
class ErrorUnits {
 public:
  ErrorUnits(const Pair& input, const Difference& reference) : tile_(input.geometry().r) {
    const Geometry geometry = input.geometry();
    const Side side = reference.summary.convolved();
    const Plane convolved = input.planes()[side];
    const double scale = input.options.units == side ? 1 : std::abs(reference.summary.kernel_sum);
    // A margin of one tile lies all around.
    columns_ = geometry.width / tile_ + 3;
    units_.assign(static_cast<std::size_t>(columns_) * (geometry.height / tile_ + 3), sigma_of(reference));
    std::vector<float> peaks(units_.size());
    for (int y = 0; y < geometry.height; ++y) {
      for (int x = 0; x < geometry.width; ++x) {
        float& peak = peaks[tile_at(x, y)];
        peak = std::max(peak, std::abs(convolved.value(geometry.index(x, y))));
      }
    }
    for (std::ptrdiff_t tile = columns_ + 1; tile + columns_ + 1 < std::ssize(units_); ++tile) {
      for (const std::ptrdiff_t row : {tile - columns_, tile, tile + columns_})
        units_[tile] =
            std::max(units_[tile], 1e-3 * scale * std::max({peaks[row - 1], peaks[row], peaks[row + 1]}));
    }
  }

  [[nodiscard]] double at(std::size_t x, std::size_t y) const { return units_[tile_at(x, y)]; }

  [[nodiscard]] double median() const {
    std::vector<double> units = units_;
    std::ranges::nth_element(units, units.begin() + std::ssize(units) / 2);
    return units[units.size() / 2];
  }

 private:
  [[nodiscard]] std::size_t tile_at(std::size_t x, std::size_t y) const {
    return (y / tile_ + 1) * columns_ + x / tile_ + 1;
  }

  int tile_;
  int columns_ = 0;
  std::vector<double> units_;
};

// Whether two masks differ only in which side of the usable share the same touched pixel fell.
bool is_borderline(unsigned first, unsigned second) {
  const auto is_touched = [](unsigned mask) { return (mask & verdict_bits) == bits::touched; };
  const auto is_spoiled = [](unsigned mask) {
    return (mask & verdict_bits) == (bits::spoiled | bits::unusable);
  };
  if ((first & ~verdict_bits) != (second & ~verdict_bits)) return false;
  if ((first & bits::bad) != 0) return (first ^ second) == (bits::spoiled | bits::touched);
  return (is_touched(first) && is_spoiled(second)) || (is_spoiled(first) && is_touched(second));
}

Checks compare_images(const Options& options, const Difference& reference, const Difference& output,
                      const ErrorUnits& units) {
  const std::size_t width = reference.mask.width;
  ErrorTally difference(width);
  ErrorTally noise(width);
  ErrorTally filled(width);
  ErrorTally mask(width);
  ErrorTally borderline(width);
  ErrorTally convolved(width);
  for (std::size_t i = 0; i < reference.mask.pixels.size(); ++i) {
    const unsigned expected = reference.mask.pixels[i];
    const bool flipped = is_borderline(expected, output.mask.pixels[i]);
    (flipped ? borderline : mask).add(i, expected, output.mask.pixels[i], 1);
    if (flipped) continue;
    const double unit = units.at(i % width, i / width);
    const bool is_filled = reference.difference.pixels[i] == options.fill;
    (is_filled ? filled : difference)
        .add(i, reference.difference.pixels[i], output.difference.pixels[i], unit);
    noise.add(i, reference.noise.pixels[i], output.noise.pixels[i], std::abs(reference.noise.pixels[i]));
    if (options.keep_convolved)
      convolved.add(i, reference.convolved.pixels[i], output.convolved.pixels[i], unit);
  }
  const std::string as_hotpants =
      "in sigma of the difference, as serial itself is held against HOTPANTS; or, if that is more, in "
      "thousandths of the brightest pixel nearby, which fp32 can resolve";
  Checks checks{
      difference.worst("difference_worst", 0.05, as_hotpants),
      difference.rms("difference_rms", 0.001, as_hotpants),
      filled.unequal("fill_values_wrong", 0, "a fill value is not computed, so it is exact"),
      noise.worst("noise_worst", 1e-4,
                  "relative: a sum of 441 fp32 terms may lose 3e-5, and the kernels differ a little"),
      mask.unequal("mask_pixels_wrong", 0, "mask bits come from comparisons of the input, so they are exact"),
      borderline.unequal("mask_pixels_borderline", 2,
                         "a share of bad weight within rounding of its limit may fall either way")};
  if (options.keep_convolved) checks.push_back(convolved.worst("convolved_worst", 0.05, as_hotpants));
  return checks;
}

Checks compare_fits(const Difference& reference, const Difference& output, const ErrorUnits& units) {
  const Summary& expected = reference.summary;
  const Summary& actual = output.summary;
  const bool same_choices = expected.direction == actual.direction && reference.used == output.used &&
                            reference.rejected == output.rejected && reference.spare == output.spare &&
                            expected.stamps_with_stars == actual.stamps_with_stars;
  ErrorTally kernel_sum(1);
  kernel_sum.add(0, expected.kernel_sum, actual.kernel_sum, expected.kernel_sum);
  ErrorTally statistics(2);
  std::size_t count = 0;
  // This is 1 unless the noise is so low that the residuals are mostly rounding.
  const double coarseness = units.median() / sigma_of(reference);
  const auto compare = [&](const Clipped& first, const Clipped& second, double factor = 1) {
    const double scale = factor * (std::abs(first.mean) + first.deviation);
    statistics.add(count++, first.mean, second.mean, scale);
    statistics.add(count++, first.deviation, second.deviation, scale);
  };
  compare(expected.scores, actual.scores, coarseness);
  compare(expected.final_scores, actual.final_scores, coarseness);
  compare(expected.image.clipped.difference, actual.image.clipped.difference, coarseness);
  compare(expected.image.clipped.noise, actual.image.clipped.noise);
  compare(expected.image.clipped.flagged_difference, actual.image.clipped.flagged_difference, coarseness);
  compare(expected.image.clipped.flagged_noise, actual.image.clipped.flagged_noise);
  statistics.add(count++, expected.image.chi.squares, actual.image.chi.squares,
                 coarseness * expected.image.chi.squares);
  return {
      {"choices_differ", same_choices ? 0.0 : 1.0, 0,
       "the direction and the substamps follow from exact rules", ""},
      kernel_sum.worst("kernel_sum", 1e-5,
                       "relative: the normal equations have a condition number of up to 1e11"),
      statistics.worst("statistics", 0.01,
                       "relative to mean and deviation: a pixel at a clipping bound may fall either way")};
}

}  // namespace

Checks SubtractionWorkload::check(const Input& input, const Output& reference, const Output& output) {
  const ErrorUnits units(input, reference);
  Checks checks = compare_fits(reference, output, units);
  for (Check& check : compare_images(input.options, reference, output, units))
    checks.push_back(std::move(check));
  const auto failed = std::ranges::find_if_not(checks, &Check::passed);
  if (const std::string wild = failed != checks.end() ? why_kernel_is_wild(input, reference) : "";
      !wild.empty())
    failed->where += "; but in serial too " + wild + ", so rounding decides: lower kernel_order";
  return checks;
}

// Recomputes pixels spread over the image from the definition, in extended precision, and checks the fit that
// gave their kernel.
Checks SubtractionWorkload::check_alone(const Input& input, const Output& output) {
  const Geometry geometry = input.geometry();
  double unwritten = std::ssize(output.solution) == geometry.unknowns() ? 0 : 1;
  for (std::size_t i = 0; i < geometry.pixels(); ++i) {
    unwritten += is_finite(output.difference.pixels[i]) && is_finite(output.noise.pixels[i]) ? 0 : 1;
  }
  Checks checks{{"values_not_finite", unwritten, 0, "every pixel is a number or the fill value", ""}};
  if (unwritten > 0) return checks;

  const Side side = output.summary.convolved();
  const Planes planes = input.planes();
  const std::vector<double> basis = make_basis(input.options.kernel);
  const double scale =
      (side == Template ? 1 : -1) / (input.options.units == side ? output.summary.kernel_sum : 1);
  std::vector<double> kernel(geometry.taps());
  ErrorTally errors(geometry.width);
  const int r = geometry.r;
  for (int y = r; y < geometry.height - r; y += geometry.height / 40 + 1) {
    for (int x = r; x < geometry.width - r; x += geometry.width / 40 + 1) {
      if ((output.mask.at(x, y) & bits::unusable) != 0) continue;
      const Point centre = geometry.cell_centre((x - r) / geometry.cell, (y - r) / geometry.cell);
      make_kernel(geometry, {geometry, basis.data()}, output.solution.data(), centre, kernel.data());
      long double model = geometry.background(output.solution.data(), {x, y});
      for (int tap = 0; tap < geometry.taps(); ++tap) {
        model += kernel[tap] *
                 planes[side].value(geometry.index(x - r + tap % (2 * r + 1), y - r + tap / (2 * r + 1)));
      }
      const auto expected =
          static_cast<double>(scale * (planes[opposite(side)].value(geometry.index(x, y)) - model));
      errors.add(geometry.index(x, y), expected, output.difference.at(x, y),
                 std::abs(expected) + sigma_of(output));
    }
  }
  checks.push_back(errors.worst("difference_by_definition", 1e-6,
                                "relative: the output is rounded to fp32, and scaled in it"));
  const bool is_all_masked =
      std::ranges::all_of(output.mask.pixels, [](unsigned mask) { return (mask & bits::unusable) != 0; });
  checks.push_back(
      {"all_masked", is_all_masked ? 1.0 : 0.0, 0, "at least the stars of the fit are usable", ""});
  checks.push_back(check_least_squares(input, output));
  return checks;
}

}  // namespace reprise::subtraction
