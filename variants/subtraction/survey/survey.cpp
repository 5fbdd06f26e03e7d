#include "variants/subtraction/survey/survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

template <class T>
std::span<const T> first_few(const std::vector<T>& all, std::size_t count) {
  return std::span(all).first(std::min(all.size(), count));
}

// One of the eight ways to lay a frame down.
struct Turn {
  const char* description;
  bool swaps_axes;
  int x_sign;
  int y_sign;
};

constexpr std::array<Turn, 8> turns{{{"", false, 1, 1},
                                     {"mirrored left to right", false, -1, 1},
                                     {"mirrored top to bottom", false, 1, -1},
                                     {"turned by 180 degrees", false, -1, -1},
                                     {"turned by 90 degrees", true, -1, 1},
                                     {"turned by 90 degrees", true, 1, -1},
                                     {"mirrored about a diagonal", true, 1, 1},
                                     {"mirrored about a diagonal", true, -1, -1}}};

struct Vote {
  double x = 0;
  double y = 0;
  std::size_t count = 0;
};

// Every pairing of a science star with a template star votes for the offset between them.
Vote commonest_offset(std::span<const Star> science, std::span<const Star> reference, const Turn& turn,
                      double tolerance) {
  std::vector<Vote> offsets;
  for (const Star& star : science) {
    for (const Star& other : reference) {
      offsets.push_back({star.x - turn.x_sign * (turn.swaps_axes ? other.y : other.x),
                         star.y - turn.y_sign * (turn.swaps_axes ? other.x : other.y)});
    }
  }
  std::ranges::sort(offsets, {}, &Vote::x);
  Vote best;
  for (const Vote& offset : offsets) {
    Vote sum;
    for (auto near = std::ranges::lower_bound(offsets, offset.x - tolerance, {}, &Vote::x);
         near != offsets.end() && near->x <= offset.x + tolerance; ++near) {
      if (std::abs(near->y - offset.y) <= tolerance) sum = {sum.x + near->x, sum.y + near->y, sum.count + 1};
    }
    const auto count = static_cast<double>(sum.count);
    const Vote mean{sum.x / count, sum.y / count, sum.count};
    // A regular grid of stars ties, and then the least offset is the true one.
    if (mean.count > best.count ||
        (mean.count == best.count && std::hypot(mean.x, mean.y) < std::hypot(best.x, best.y)))
      best = mean;
  }
  return best;
}

double typical_width(std::span<const Star> stars) {
  std::vector<double> widths(stars.size());
  std::ranges::transform(stars, widths.begin(), &Star::width);
  return widths.empty() ? 0 : quantile(widths, 0.4);  // Galaxies and blends are wider than stars.
}

double distance(const StarPair& star) {
  return std::hypot(star[Science].x - star[Template].x, star[Science].y - star[Template].y);
}

}  // namespace

Survey::Survey(const Pair& pair, const ExposureSurvey* of_template) {
  for (const Side side : {Template, Science}) {
    ExposureSurvey own =
        side == Template && of_template != nullptr ? *of_template : ExposureSurvey(pair.exposures[side]);
    sky[side] = std::move(own.sky);
    sky[side].send_to(pair.workspace());
    stars[side] = std::move(own.stars);
    seeing[side] = typical_width(first_few(stars[side], 30));
  }
  const auto science = first_few(stars[Science], 60);
  const auto reference = first_few(stars[Template], 60);
  const std::size_t fewest = std::min(science.size(), reference.size());
  const double tolerance = std::max(1.5, std::ranges::max(seeing) / 5);
  Vote best;
  for (const Turn& turn : turns) {
    const Vote vote = commonest_offset(science, reference, turn, tolerance);
    if (vote.count < std::max<std::size_t>(4, fewest / 4) || vote.count <= 2 * best.count) continue;
    best = vote;
    turn_ = turn.description;
    if (2 * vote.count >= fewest) break;
  }
  if (!turn_.empty()) return;
  shift = std::hypot(best.x, best.y);
  match_stars(best.x, best.y);

  // Stars in both images are free of cosmic rays, and the brightest have the surest widths.
  for (const Side side : {Template, Science}) {
    std::vector<Star> surest;
    for (const StarPair& star : first_few(common, 30)) {
      if (surest.size() < 5 || star[side].peak > 20) surest.push_back(star[side]);
    }
    if (!surest.empty()) seeing[side] = typical_width(surest);
  }
  if (!common.empty() && shift < std::ranges::min(seeing) / 2) find_new_sources(pair);
}

// A source is new if the other image has under a quarter of the light that it would show there.
void Survey::find_new_sources(const Pair& pair) {
  for (const Side side : {Template, Science}) {
    const Side other = opposite(side);
    std::vector<double> ratios;
    for (const StarPair& star : first_few(common, 30)) ratios.push_back(star[other].peak / star[side].peak);
    const double ratio = quantile(ratios, 0.5);
    const std::vector<PixelValues> in_other = read_pixels(pair.exposures[other], pixels_of(stars[side]));
    for (auto pixel = in_other.begin(); const Star& star : stars[side]) {
      const double seen = (pixel++->value - sky[other].level(star.pixel())) / sky[other].noise();
      if (star.width > seeing[side] / 2 && ratio * star.peak > 10 && seen < ratio * star.peak / 4)
        new_sources_.push_back(star);
    }
  }
  if (new_sources_.size() > common.size() / 4 + 1) new_sources_.clear();  // The images do not line up.
}

std::vector<Star> Survey::common_in(Side side) const {
  std::vector<Star> shown(common.size());
  std::ranges::transform(common, shown.begin(), [&](const StarPair& star) { return star[side]; });
  return shown;
}

bool Survey::has_new_source_near(Point place, double reach) const {
  return std::ranges::any_of(new_sources_, [&](const Star& source) {
    return std::max(std::abs(source.x - place.x), std::abs(source.y - place.y)) < reach + 1.5 * source.width;
  });
}

// Two stars match if each is the other's nearest.
void Survey::match_stars(double shift_x, double shift_y) {
  if (stars[Template].empty()) return;
  const auto squared_gap = [&](const Star& science, const Star& reference) {
    return std::pow(science.x - reference.x - shift_x, 2) + std::pow(science.y - reference.y - shift_y, 2);
  };
  const auto by_x = [](const std::vector<Star>& list) {
    std::vector<const Star*> sorted;
    sorted.reserve(list.size());
    for (const Star& star : list) sorted.push_back(&star);
    std::ranges::sort(sorted, {}, &Star::x);
    return sorted;
  };
  const std::array sorted{by_x(stars[Template]), by_x(stars[Science])};
  const auto between = [&](Side side, double x, double reach) {
    return std::span(std::ranges::lower_bound(sorted[side], x - reach, {}, &Star::x),
                     std::ranges::upper_bound(sorted[side], x + reach, {}, &Star::x));
  };
  const double widest = std::ranges::max(stars[Template], {}, &Star::width).width;
  for (const Star& star : stars[Science]) {
    const double most_reach = std::max(4.0, std::max(star.width, widest) / 2);
    const auto near = between(Template, star.x - shift_x, most_reach);
    if (near.empty()) continue;
    // Of two that are equally near, the brighter counts.
    const Star& partner = *std::ranges::min(
        near, {}, [&](const Star* other) { return std::pair(squared_gap(star, *other), other); });
    const double gap = squared_gap(star, partner);
    const double reach = std::max(4.0, std::max(star.width, partner.width) / 2);
    const auto is_nearer = [&](const Star* other) { return squared_gap(*other, partner) < gap; };
    if (gap <= reach * reach && std::ranges::none_of(between(Science, partner.x + shift_x, reach), is_nearer))
      common.push_back({partner, star});
  }
  std::ranges::stable_sort(common, std::greater{}, [](const StarPair& star) {
    return std::min(star[Template].peak, star[Science].peak);
  });
}

double Survey::matching_sigma() const {
  return std::sqrt(std::abs(std::pow(seeing[Science], 2) - std::pow(seeing[Template], 2))) / sigmas_in_width;
}

std::string Survey::misalignment(double tolerance) const {
  if (!turn_.empty()) return "the template is " + turn_;
  std::vector<double> distances;
  for (const StarPair& star : first_few(common, 30)) distances.push_back(distance(star));
  // Chance alone matches a few stars, and a rotation leaves the others too far apart.
  const bool are_alike = 5 * common.size() > std::min(stars[Science].size(), stars[Template].size());
  const double most = are_alike && distances.size() >= 5 ? quantile(distances, 0.75) : 0;
  if (shift > tolerance && most < 1.5 * shift)
    return fmt::format("the images are misaligned by {:.1f} pixels", shift);
  if (std::max(shift, most) <= tolerance) return {};
  return fmt::format(
      "the images are misaligned by {:.1f} pixels and more, as by a rotation or a change of scale", most);
}

std::string Survey::why_unlike() const {
  const std::string cause = misalignment(4);
  return cause.empty()
             ? "the images do not show the same stars in the same places. Are they of one field, and aligned?"
             : cause + ". The images must be aligned first.";
}

}  // namespace reprise::subtraction
