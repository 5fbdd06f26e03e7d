#include "variants/subtraction/engine/planning.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "variants/subtraction/engine/centres.hpp"
#include "variants/subtraction/engine/pipeline.hpp"

namespace reprise::subtraction {
namespace {

bool has_wings(const Survey& survey) {
  std::vector<double> wings;
  for (const StarPair& star : survey.common) {
    const Star& blurrier = star[opposite(survey.sharper())];
    if (blurrier.peak > 30) wings.push_back(blurrier.wing);
    if (wings.size() == 20) break;
  }
  return !wings.empty() && quantile(wings, 0.5) > 0.006;
}

// Equal seeings still differ in shape, by an amount that grows with their width.
double kernel_sigma(const Survey& survey) {
  return std::max(survey.matching_sigma(), std::ranges::max(survey.seeing) / 9);
}

// HOTPANTS's kernel suits a matching sigma of up to 1.5 pixels, which is that of its middle Gaussian. Wider
// seeing stretches all of it. Light in the stars' wings needs a wider kernel still, and a Gaussian to fill
// it, or else the background takes that light up and the kernel sum comes out low.
void size_kernel(Pair& pair, const Survey& survey, const GivenSettings& given) {
  Options& options = pair.options;
  const Image<float>& image = pair.exposures[Science].image;
  const double widest = std::ranges::max(survey.seeing);
  const double sigma = kernel_sigma(survey);
  if (std::min(image.width, image.height) < 160) {  // A cut-out has no room to spare.
    if (!given.kernel_width) options.kernel.half_width = 6;
    if (!given.substamp_width) options.substamp_half_width = 8;
  }
  const auto widen = [&](int& half_width, double wanted, int limit) {
    const int room = std::clamp(std::min(image.width, image.height) / 10, 10, limit);
    half_width = std::max(half_width, std::min(static_cast<int>(std::ceil(wanted)), room));
  };
  if (!given.kernel_width) widen(options.kernel.half_width, wanted_half_width(survey), largest_half_width);
  if (!given.substamp_width) widen(options.substamp_half_width, 2 * widest, largest_substamp_half_width);
  const double reach = options.kernel.half_width;
  const double stretch = std::max(std::min(sigma / 1.5, reach / 6), 1.0);
  for (Gaussian& gaussian : options.kernel.gaussians) gaussian.sigma *= stretch;
  if (has_wings(survey) && reach > 2.5 * options.kernel.gaussians.back().sigma)
    options.kernel.gaussians.push_back({0, reach / 1.5});
}

// A bad pixel spoils the fit if it is in the star's box in either image. Beyond the box, only the kernel's
// tail reaches it.
std::vector<StarPair> with_clear_boxes(const Pair& pair, const std::vector<StarPair>& stars) {
  const Geometry geometry = pair.geometry();
  std::vector<Point> centres(stars.size());
  std::ranges::transform(stars, centres.begin(), [](const StarPair& star) { return star[Science].pixel(); });
  const std::vector<BoxFlaws> flaws = inspect_boxes(pair, centres);
  std::vector<StarPair> clear;
  for (std::size_t k = 0; k < stars.size(); ++k) {
    if (!geometry.in_border(centres[k].x, centres[k].y) && flaws[k].bad_pixels == 0)
      clear.push_back(stars[k]);
  }
  return clear;
}

// A changed star would act through the box of a fainter neighbour too.
std::vector<StarPair> steady_stars(const Survey& survey, int box_half_width) {
  std::vector<StarPair> steady;
  for (std::size_t k = 0; k < survey.common.size(); ++k) {
    const Star& star = survey.common[k][Science];
    const auto spoils = [&](const ChangedStar& changed) {
      const Star& other = survey.common[changed.index][Science];
      const double distance = std::max(std::abs(other.x - star.x), std::abs(other.y - star.y));
      return changed.index == k ||
             (other.peak > 2 * star.peak && distance < box_half_width + 2 * other.width);
    };
    if (std::ranges::none_of(survey.changed, spoils)) steady.push_back(survey.common[k]);
  }
  return steady;
}

std::vector<Point> choose_stars(const Pair& pair, const Survey& survey, const GivenSettings& given) {
  constexpr std::size_t enough = 12;
  const Geometry geometry = pair.geometry();
  std::vector<StarPair> stars = with_clear_boxes(pair, steady_stars(survey, geometry.s));
  // Supernovae are in galaxies, so those serve only where stars are scarce.
  const auto is_extended = [&](const StarPair& star) {
    return star[survey.sharper()].width > 1.5 * std::ranges::min(survey.seeing);
  };
  if (stars.size() - std::ranges::count_if(stars, is_extended) >= 2 * enough)
    std::erase_if(stars, is_extended);
  const auto is_disturbed = [&](const StarPair& star) {
    return survey.has_new_source_near(star[Science].pixel(), geometry.s + geometry.r / 2.0);
  };
  if (!std::ranges::all_of(stars, is_disturbed)) std::erase_if(stars, is_disturbed);
  std::vector<Point> centres;
  for (const StarPair& star : stars) {
    // The sharper image usually shows a star best. Fainter ones serve only if there are too few others.
    const bool is_faint = std::max(star[Template].peak, star[Science].peak) < pair.options.threshold;
    if (is_faint && (given.threshold || centres.size() >= enough)) continue;
    const Point centre = star[Science].pixel();
    const auto is_near = [&](Point other) {
      return std::max(std::abs(other.x - centre.x), std::abs(other.y - centre.y)) <= geometry.s;
    };
    if (std::ranges::none_of(centres, is_near)) centres.push_back(centre);
  }
  return centres;
}

[[noreturn]] void refuse_for_want_of_stars(const Pair& pair, const Survey& survey) {
  if (survey.stars[Science].empty() || survey.stars[Template].empty())
    throw InputError(why_no_stars(pair, {survey.stars[Template].empty(), survey.stars[Science].empty()}, 5));
  if (survey.common.empty()) throw InputError(survey.why_unlike());
  const Geometry geometry = pair.geometry();
  throw InputError(fmt::format(
      "no usable stars: the images have {} in common, but each is under {:g} sigma high, within "
      "{} pixels of the "
      "edge, or within {} of a bad pixel. A smaller --kernel-width and --substamp-width need less room.",
      survey.common.size(), pair.options.threshold, geometry.r + geometry.s, geometry.s));
}

}  // namespace

int wanted_half_width(const Survey& survey) {
  const double sigma = kernel_sigma(survey);
  const double for_wings = has_wings(survey) ? 2 * (std::ranges::max(survey.seeing) + sigma) : 0;
  return static_cast<int>(std::ceil(std::max(4.5 * sigma, for_wings)));
}

void plan_fit(Pair& pair, const Survey& survey, const GivenSettings& given) {
  Options& options = pair.options;
  // A saturated star may lack many times the light that it shows, and the kernel's tail spreads that lack.
  options.usable_share = 0.9995;
  if (!survey.common.empty()) {
    size_kernel(pair, survey, given);
    // Where the widths are close, the measurement cannot tell, and the fit tries both directions.
    if (!options.convolved && std::ranges::max(survey.seeing) > 1.1 * std::ranges::min(survey.seeing))
      options.convolved = survey.sharper();
  }
  if (survey.shift > options.kernel.half_width) throw InputError(survey.why_unlike());
  if (!options.search) return;
  options.search = false;
  options.centres = choose_stars(pair, survey, given);
  if (options.centres.empty()) refuse_for_want_of_stars(pair, survey);
}

std::vector<int> orders_to_try(const Pair& pair, const GivenSettings& given) {
  const int usual = pair.options.kernel.order;
  if (given.kernel_order) return {usual};
  const auto stars = std::ssize(share_out_centres(pair));
  int firm = usual;
  while (firm > 0 && stars < 4 * terms_of_order(firm)) --firm;
  std::vector<int> orders;
  for (int order = firm; order >= 0; --order) orders.push_back(order);
  for (int order = firm + 1; order <= usual + 1 && stars >= 2 * terms_of_order(order); ++order)
    orders.push_back(order);
  return orders;
}

}  // namespace reprise::subtraction
