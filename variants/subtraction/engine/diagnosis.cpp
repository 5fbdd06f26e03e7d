#include "variants/subtraction/engine/diagnosis.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "variants/subtraction/engine/pipeline.hpp"
#include "variants/subtraction/engine/planning.hpp"
#include "variants/subtraction/engine/residuals.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/limits.hpp"

namespace reprise::subtraction {
namespace {

constexpr double plain_share = 0.03;  // Of a star's power. A star that leaves this much is plain to see.
constexpr double flux_tolerance = 0.05;
constexpr std::size_t most_judged = 300;

// The stars of the matched image owe nothing to the fit, so one that explains nothing leaves them whole.
void require_some_explained(const Pair& pair, const Survey& survey, const Difference& output) {
  const Side convolved = output.summary.convolved();
  std::size_t judged = 0;
  std::size_t explained = 0;
  const std::vector<Star>& stars = survey.stars[opposite(convolved)];
  const auto residuals = residuals_of(pair, survey, output, stars, core_radius(survey));
  for (std::size_t k = 0; k < stars.size() && judged < most_judged; ++k) {
    const std::optional<Residual> residual = residuals[k];
    if (!residual || !residual->would_show(1)) continue;
    ++judged;
    explained += residual->power_left < 0.5 * residual->power ? 1 : 0;
  }
  // A shallow image can explain only as many stars as it has.
  const bool shows_nothing_shared =
      judged == 0 && survey.common.empty() && survey.stars[convolved].size() > 4;
  if (shows_nothing_shared || 4 * explained < std::min(judged, survey.stars[convolved].size()))
    throw UnlikeImages("the fit explains nothing: " + survey.why_unlike());
}

struct FluxLeft {
  double share = 0;  // Its size, without the sign.
  double error = INFINITY;
};

// A weighted median. No star's error counts as under 2%, so that a few bright ones cannot decide.
FluxLeft flux_left_by(std::vector<Residual> stars) {
  if (stars.empty()) return {};
  const auto weight = [](const Residual& star) {
    return 1 / (std::pow(star.flux_error / star.flux, 2) + 4e-4);
  };
  const auto share = [](const Residual& star) { return star.flux_left / star.flux; };
  std::ranges::sort(stars, {}, share);
  double total = 0;
  double information = 0;
  for (const Residual& star : stars) {
    total += weight(star);
    information += std::pow(star.flux / star.flux_error, 2);
  }
  auto median = stars.begin();
  double below = weight(*median);
  while (2 * below < total) below += weight(*++median);
  return {std::abs(share(*median)), 1.25 / std::sqrt(information)};
}

// What is wrong with the stars that both images have.
class StarJudge {
 public:
  StarJudge(const Pair& pair, const Survey& survey, const Difference& output) {
    // A wrong kernel sum can hide in the kernel's rim, or in wings that the kernel does not reach.
    const double whole_radius =
        std::max(pair.options.kernel.half_width + core_radius(survey) / 2, 2.5 * core_radius(survey));
    // A few stars may be variables. If many have changed, the fault lies with the images.
    const std::span variables =
        std::span(survey.changed).first(std::min(survey.changed.size(), 1 + survey.common.size() / 20));
    const auto is_disturbed = [&](const Star& star, double reach) {
      return survey.has_new_source_near(star.pixel(), reach) ||
             std::ranges::any_of(variables, [&](const ChangedStar& changed) {
               const Star& other = survey.common[changed.index][opposite(output.summary.convolved())];
               return other.peak >= star.peak &&
                      std::hypot(other.x - star.x, other.y - star.y) < reach + 1.5 * other.width;
             });
    };
    const std::vector<Star> stars = survey.common_in(opposite(output.summary.convolved()));
    const auto cores = residuals_of(pair, survey, output, stars, core_radius(survey));
    const auto wholes = residuals_of(pair, survey, output, stars, whole_radius);
    for (std::size_t k = 0; k < stars.size() && stars_.size() < most_judged; ++k) {
      const Star& star = stars[k];
      const std::optional<Residual> core = cores[k];
      if (!core || core->flux <= 0 || is_disturbed(star, core_radius(survey))) continue;
      stars_.push_back(*core);
      if (whole_stars_.size() == most_judged / 5 || is_disturbed(star, 1.5 * whole_radius)) continue;
      const std::optional<Residual> whole = wholes[k];
      if (whole && whole->flux > core->flux / 2) whole_stars_.push_back(*whole);
    }
    std::ranges::stable_sort(stars_, std::greater{}, &Residual::power);
  }

  // Faint stars vanish in the noise under any fit, so they do not count. One star alone may be a variable.
  [[nodiscard]] std::string why_stars_remain() const {
    const auto judged = std::max<std::ptrdiff_t>(
        std::ranges::count_if(stars_, [](const Residual& star) { return star.would_show(plain_share); }),
        std::min<std::ptrdiff_t>(std::ssize(stars_), 5));
    const auto remaining = count_remaining(judged);
    if (remaining < 2 || 5 * remaining <= judged) return {};
    return fmt::format("{} of the {} brightest stars are still plain to see in the difference", remaining,
                       judged);
  }

  [[nodiscard]] double misfit() const {
    double sum = 0;
    for (const Residual& star : stars_)
      sum += std::log(std::max(star.power_left / (4 * star.power_error), 1.0));
    return sum;
  }

  [[nodiscard]] bool has_curved_background() const {
    const auto is_off = [](const Residual& star) { return std::abs(star.background) > 0.5; };
    return stars_.size() >= 10 && 3 * std::ranges::count_if(stars_, is_off) > std::ssize(stars_);
  }

  // Stars that are saturated, or beyond the linear range, are the brightest.
  [[nodiscard]] bool only_the_brightest_remain() const {
    const auto remaining = count_remaining(std::ssize(stars_));
    return remaining > 0 && 10 * count_remaining(remaining) >= 9 * remaining &&
           remaining < std::ssize(stars_) && stars_[remaining].would_show(plain_share / 4) &&
           !stars_[remaining].leaves(plain_share / 4);
  }

  // Whether the stars are bright enough to be measured in apertures as wide as the kernel.
  [[nodiscard]] bool holds_kernel_rim() const { return flux_left_by(whole_stars_).error < 0.02; }

  // Bright stars fail that test too, where a crowd or the edge leaves no room for such apertures.
  [[nodiscard]] bool are_faint() const { return !holds_kernel_rim() && flux_left_by(stars_).error > 0.005; }

  // Among a few stars, the brightest decides both the fit and the median that judges it.
  [[nodiscard]] bool brightest_disagrees() const {
    if (stars_.size() < 2 || stars_.size() > 8) return false;
    const auto [left, error] = flux_left_by({stars_.begin() + 1, stars_.end()});
    return left > std::max(flux_tolerance, 2 * error);
  }

  // Photometry in apertures checks the kernel sum, which a kernel of the wrong shape can get wrong. If the
  // sum `is_confirmed` by other means, it is no fault that the apertures are too noisy to tell.
  [[nodiscard]] std::string why_flux_is_off(double tolerance, const Geometry& geometry,
                                            bool is_confirmed = false) const {
    const std::vector<Residual>& measured = holds_kernel_rim() ? whole_stars_ : stars_;
    if (measured.empty()) return {};
    if (const auto [left, error] = flux_left_by(measured);
        left + (is_confirmed ? -2 : 1.5) * error > tolerance) {
      return left > 2 * error
                 ? fmt::format("the stars leave {:.0f}% of their flux in the difference", 100 * left)
                 : fmt::format("the stars are so faint that they give the flux scale only to {:.0f}%",
                               200 * error);
    }
    // The kernel has one sum, so it cannot follow cloud or a wrong flat field.
    for (const int half : {0, 1, 2, 3}) {
      std::vector<Residual> part = measured;
      std::erase_if(part, [&](const Residual& star) {
        return (half < 2 ? 2 * star.centre.x < geometry.width : 2 * star.centre.y < geometry.height) ==
               (half % 2 == 0);
      });
      if (const auto [left, error] = flux_left_by(part); part.size() >= 5 && left - 2 * error > tolerance)
        return fmt::format("the stars in one half of the image leave {:.0f}% of their flux in the difference",
                           100 * left);
    }
    return {};
  }

 private:
  [[nodiscard]] std::ptrdiff_t count_remaining(std::ptrdiff_t brightest) const {
    return std::count_if(stars_.begin(), stars_.begin() + brightest,
                         [](const Residual& star) { return star.leaves(plain_share); });
  }

  std::vector<Residual> stars_;  // In an aperture that holds the core.
  std::vector<Residual> whole_stars_;
};

bool is_too_narrow(const KernelModel& kernel, const Survey& survey) {
  return wanted_half_width(survey) > 1.25 * kernel.half_width ||
         survey.matching_sigma() > std::ranges::max(kernel.gaussians, {}, &Gaussian::sigma).sigma;
}

// Light that the kernel does not reach goes into the background, where no aperture shows it. In a crowd the
// stars' wings overlap, so that a smaller lack of width is enough.
bool loses_light_unseen(const Pair& pair, const Survey& survey) {
  const Geometry geometry = pair.geometry();
  const int wanted = wanted_half_width(survey);
  const double covered = static_cast<double>(survey.stars[survey.sharper()].size()) * std::pow(2 * wanted, 2);
  const bool is_crowded = covered > 2.0 * geometry.width * geometry.height;
  return std::ranges::max(survey.seeing) > 1.2 * std::ranges::min(survey.seeing) &&
         wanted > (is_crowded ? 1.5 : 2.2) * pair.options.kernel.half_width;
}

// Where the brightest star has changed, the photometry that showed this gives the flux scale of the faint
// rest with less noise than apertures in the difference have. This is how far the kernel's sum is from that.
FluxLeft sum_against_photometry(const Survey& survey, const Summary& summary) {
  if (survey.changed.empty() || survey.changed.front().index != 0) return {};
  const ChangedStar& variable = survey.changed.front();
  const double fitted = summary.convolved() == Template ? summary.kernel_sum : 1 / summary.kernel_sum;
  return {std::abs(fitted / variable.steady_ratio - 1), variable.error};
}

// A trail has no one summit, so its centre seems to move, and its width is that across it. Trails would then
// pass for other faults. Empty unless one image's stars are much longer than the other's.
std::string why_trailed(const Survey& survey) {
  if (survey.common.empty()) return {};
  std::array<double, 2> elongations{};
  for (const Side side : {Template, Science}) {
    std::vector<double> each;
    for (const StarPair& star :
         std::span(survey.common).first(std::min<std::size_t>(survey.common.size(), 30)))
      each.push_back(star[side].elongation);
    elongations[side] = quantile(each, 0.5);
  }
  const Side longer = elongations[Science] > elongations[Template] ? Science : Template;
  if (elongations[longer] < 1.6 * elongations[opposite(longer)] ||
      survey.shift > 2 * elongations[longer] * survey.seeing[longer])
    return {};
  return fmt::format(
      "the {} image's stars are trailed, to at least {:.1f} times their width, and the kernel cannot take "
      "that shape.",
      name_of(longer), elongations[longer]);
}

// Each cause is named only if a measurement shows it. Empty if none does.
std::string measured_cause(const Pair& pair, const Survey& survey, const Difference& output,
                           const StarJudge& judge, double kernel_shift) {
  const double sharpest = std::ranges::min(survey.seeing);
  const double widest = std::ranges::max(survey.seeing);
  if (std::string cause = why_trailed(survey); !cause.empty()) return cause;
  // Blending moves the centres of stars too, but then neither their pattern nor the kernel is shifted.
  if (const std::string cause = survey.misalignment(std::max(widest / 4, 1.0));
      !cause.empty() && std::max(survey.shift, kernel_shift) > 1)
    return cause + ". Align them first.";
  if (const Side convolved = output.summary.convolved(); survey.seeing[convolved] > 1.1 * sharpest) {
    return fmt::format("the {} image was convolved, but it is the blurrier: {:.1f} pixels against {:.1f}.",
                       name_of(convolved), widest, sharpest);
  }
  if (is_too_narrow(pair.options.kernel, survey)) {
    return fmt::format(
        "the kernel is too narrow for seeings of {:.1f} and {:.1f} pixels, which need one {} pixels wide, "
        "with a "
        "Gaussian of sigma {:.1f}.",
        sharpest, widest, 2 * wanted_half_width(survey) + 1, survey.matching_sigma());
  }
  for (const Side side : {Science, Template}) {
    const Exposure& exposure = pair.exposures[side];
    if (const auto ceiling = find_ceiling(exposure, measure_sky_statistics(exposure));
        ceiling && *ceiling < exposure.detector.upper)
      return fmt::format("the {} image's stars are saturated from {:g} up, which is under its upper limit.",
                         name_of(side), *ceiling);
  }
  if (judge.has_curved_background() && !judge.why_stars_remain().empty())
    return fmt::format("the two skies differ by more than a background of order {} can follow.",
                       pair.options.background_order);
  if (judge.only_the_brightest_remain())
    return "the fainter stars subtract, so the brightest are saturated or not linear. Lower the upper "
           "limits.";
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
    std::vector<Point> places((steps + 1) * (steps + 1));
    for (int k = 0; k < std::ssize(places); ++k)
      places[k] = {inset + k % (steps + 1) * (geometry_.width - 1 - 2 * inset) / steps,
                   inset + k / (steps + 1) * (geometry_.height - 1 - 2 * inset) / steps};
    const std::vector<PixelValues> pixels = read_pixels(output_, places);
    for (auto pixel = pixels.begin(); const Point place : places) {
      if ((pixel++->mask & bits::unusable) != 0) continue;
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

Diagnosis diagnose(const Pair& pair, const Survey& survey, const Difference& output) {
  require_some_explained(pair, survey, output);
  const Summary& summary = output.summary;
  const StarJudge judge(pair, survey, output);
  const FittedKernels kernels(pair, output);
  const std::string wild = kernels.why_wild();
  std::string symptom = judge.why_stars_remain();
  const FluxLeft off = sum_against_photometry(survey, summary);
  const bool is_confirmed = std::hypot(off.share, 2 * off.error) < 0.8 * flux_tolerance;
  // The apertures miss a part of the wings that a narrow kernel leaves, so less is tolerated there.
  if (symptom.empty())
    symptom = judge.why_flux_is_off((is_too_narrow(pair.options.kernel, survey) ? 0.4 : 0.8) * flux_tolerance,
                                    pair.geometry(), is_confirmed);
  // Faint stars leave the kernel's rim free, so its sum can be wrong although their cores subtract.
  if (symptom.empty() && judge.are_faint() && std::isfinite(off.error) &&
      off.share + 1.5 * off.error > flux_tolerance)
    symptom = fmt::format(
        "the brightest star has changed, and the rest are so faint that the flux scale may be {:.0f}% off",
        100 * (off.share + 1.5 * off.error));
  const bool is_split = symptom.empty() && judge.brightest_disagrees();
  if (is_split) symptom = "the brightest star gives another flux scale than the rest";
  if (symptom.empty() && loses_light_unseen(pair, survey))
    symptom = "much of the stars' light lies beyond the kernel's reach";

  Diagnosis diagnosis{.poor_fit = !symptom.empty() || !wild.empty(),
                      .is_wild = !wild.empty(),
                      .has_curved_background = judge.has_curved_background(),
                      .misfit = judge.misfit()};
  std::vector<std::string>& warnings = diagnosis.warnings;
  if (diagnosis.poor_fit) {
    std::string cause = measured_cause(pair, survey, output, judge, kernels.shift());
    if (cause.empty() && !wild.empty()) {
      cause = fmt::format("{} stars do not hold a kernel of order {}. Lower the order, or fit more stars.",
                          output.used.size(), pair.options.kernel.order);
    } else if (cause.empty() && is_split) {
      cause = "a star has changed, and there are too few others to tell which.";
    } else if (cause.empty()) {
      cause = symptom.find("so faint") != std::string::npos
                  ? "there is too little light to fit."
                  : fmt::format(
                        "the images line up and the kernel is wide enough, so their seeing or flux scale "
                        "varies over "
                        "the field more than a kernel of order {} can follow.",
                        pair.options.kernel.order);
    }
    warnings.push_back(fmt::format("POOR FIT: {}, because {}", symptom.empty() ? wild : symptom, cause));
  } else if (const std::string how = survey.misalignment(1); !how.empty() && kernels.shift() > 1.5) {
    // The stars' centres give the distance better than the kernel's centroid, which its rim pulls about.
    warnings.push_back(how + ", which the kernel had to absorb");
  }
  const Side other = opposite(summary.convolved());
  if (!pair.options.convolved && summary.merits[other] == 0) {
    warnings.push_back(
        fmt::format("convolving the {} image could not be tried, as that fit failed", name_of(other)));
  }
  return diagnosis;
}

Diagnosis diagnose_given_solution(const Pair& pair, const Survey& survey, const Difference& output) {
  const StarJudge judge(pair, survey, output);
  std::string symptom = judge.why_stars_remain();
  if (symptom.empty()) symptom = judge.why_flux_is_off(0.8 * flux_tolerance, pair.geometry());
  if (symptom.empty()) return {};
  return {
      .poor_fit = true,
      .warnings = {fmt::format("POOR FIT: {}, so the stored solution does not suit these images.", symptom)}};
}

std::string why_noise_misleads(const Summary& summary) {
  const Clipped& difference = summary.image.clipped.difference;
  const double predicted = summary.image.clipped.noise.mean;
  if (difference.count < 2 || (difference.deviation < 2 * predicted && predicted < 2 * difference.deviation))
    return {};
  return fmt::format(
      "the difference scatters by {:.3g}, but the noise image says {:.3g}. Check the gains or the noise "
      "images that "
      "were given, and whether the sky was removed.",
      difference.deviation, predicted);
}

}  // namespace reprise::subtraction
