#include "variants/subtraction/engine/centres.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

namespace reprise::subtraction {
namespace {

struct RankedCentre {
  Point centre;
  int square = 0;
  int bad_pixels = 0;
  float dimness = 0;
  int place_in_square = 0;
};

// The best of every square comes first, then the second best of every square, and so on.
std::vector<RankedCentre> rank_centres(const Pair& pair, const std::vector<Point>& centres) {
  const Geometry geometry = pair.geometry();
  const Options& options = pair.options;
  const Plane science = pair.planes().science;
  std::vector<RankedCentre> ranked;
  ranked.reserve(centres.size());
  for (const Point at : centres) {
    ranked.push_back({at,
                      at.y * options.stamps_y / geometry.height * options.stamps_x +
                          at.x * options.stamps_x / geometry.width,
                      count_bad_pixels(pair, geometry, at), -science.value(geometry.index(at.x, at.y))});
  }
  std::ranges::stable_sort(ranked, {},
                           [](const RankedCentre& one) { return std::pair(one.bad_pixels, one.dimness); });
  std::map<int, int> taken;
  for (RankedCentre& one : ranked) one.place_in_square = taken[one.square]++;
  std::ranges::stable_sort(
      ranked, {}, [](const RankedCentre& one) { return std::pair(one.bad_pixels > 0, one.place_in_square); });
  return ranked;
}

bool may_have_bad(const Pair& pair, Point centre, int reach) {
  return std::ranges::any_of(pair.exposures,
                             [&](const Exposure& one) { return one.flaws.may_have_bad(centre, reach); });
}

bool is_any_bad(const Planes& planes, std::size_t first, int count) {
  return planes.science.any_bad(first, count) || planes.template_image.any_bad(first, count);
}

}  // namespace

std::string why_unusable(const Pair& pair, Point centre) {
  const Geometry geometry = pair.geometry();
  const int reach = geometry.r + geometry.s;
  if (geometry.in_border(centre.x, centre.y))
    return fmt::format("it is not {} pixels inside the edge", reach);
  if (!may_have_bad(pair, centre, reach)) return {};
  const Planes planes = pair.planes();
  for (int y = centre.y - reach; y <= centre.y + reach; ++y) {
    if (!is_any_bad(planes, geometry.index(centre.x - reach, y), 2 * reach + 1)) continue;
    for (int x = centre.x - reach; x <= centre.x + reach; ++x) {
      const std::size_t i = geometry.index(x, y);
      if (planes.science.is_undefined(i) || planes.template_image.is_undefined(i))
        return "a pixel near it is not a number";
    }
  }
  return {};
}

int count_bad_pixels(const Pair& pair, const Geometry& geometry, Point centre) {
  if (!may_have_bad(pair, centre, geometry.s)) return 0;
  const Planes planes = pair.planes();
  int count = 0;
  for (int y = centre.y - geometry.s; y <= centre.y + geometry.s; ++y) {
    if (!is_any_bad(planes, geometry.index(centre.x - geometry.s, y), 2 * geometry.s + 1)) continue;
    for (int x = centre.x - geometry.s; x <= centre.x + geometry.s; ++x)
      count += planes.flags(geometry.index(x, y)) != 0 ? 1 : 0;
  }
  return count;
}

std::vector<std::vector<Point>> share_out_centres(const Pair& pair) {
  const Options& options = pair.options;
  std::set<std::pair<int, int>> seen;
  std::vector<Point> usable;
  for (const Point centre : options.centres) {
    if (seen.emplace(centre.x, centre.y).second && why_unusable(pair, centre).empty())
      usable.push_back(centre);
  }
  std::vector<std::vector<Point>> stamps;
  if (usable.size() <= options.most_given_stamps()) {
    for (const Point centre : usable) stamps.push_back({centre});
    return stamps;
  }
  std::map<int, std::size_t> first_stamp_of_square;
  for (const RankedCentre& one : rank_centres(pair, usable)) {
    if (stamps.size() < options.most_given_stamps()) {
      first_stamp_of_square.emplace(one.square, stamps.size());
      stamps.push_back({one.centre});
    } else if (const auto found = first_stamp_of_square.find(one.square);
               found != first_stamp_of_square.end()) {
      if (std::ssize(stamps[found->second]) < options.substamps) stamps[found->second].push_back(one.centre);
    }
  }
  return stamps;
}

}  // namespace reprise::subtraction
