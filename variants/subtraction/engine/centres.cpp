#include "variants/subtraction/engine/centres.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <set>

#include "variants/subtraction/survey/cutouts.hpp"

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
std::vector<RankedCentre> rank_centres(const Pair& pair, std::vector<RankedCentre> ranked) {
  const Geometry geometry = pair.geometry();
  const Options& options = pair.options;
  std::vector<Point> centres(ranked.size());
  std::ranges::transform(ranked, centres.begin(), &RankedCentre::centre);
  const Cutouts tops(pair.workspace(), pair.exposures[Science].view().bare(), centres, 0);
  for (std::size_t k = 0; k < ranked.size(); ++k) {
    const Point at = centres[k];
    ranked[k].square = at.y * options.stamps_y / geometry.height * options.stamps_x +
                       at.x * options.stamps_x / geometry.width;
    ranked[k].dimness = -tops[k].plane.value(tops[k].index(at));
  }
  std::ranges::stable_sort(ranked, {},
                           [](const RankedCentre& one) { return std::pair(one.bad_pixels, one.dimness); });
  std::map<int, int> taken;
  for (RankedCentre& one : ranked) one.place_in_square = taken[one.square]++;
  std::ranges::stable_sort(
      ranked, {}, [](const RankedCentre& one) { return std::pair(one.bad_pixels > 0, one.place_in_square); });
  return ranked;
}

}  // namespace

std::string why_unusable(const Pair& pair, Point centre) {
  const Geometry geometry = pair.geometry();
  const int reach = geometry.r + geometry.s;
  if (geometry.in_border(centre.x, centre.y))
    return fmt::format("it is not {} pixels inside the edge", reach);
  return inspect_boxes(pair, {centre})[0].has_undefined ? "a pixel near it is not a number" : "";
}

std::vector<BoxFlaws> inspect_boxes(const Pair& pair, const std::vector<Point>& centres) {
  return pair.workspace().map(
      centres, InspectBox{pair.planes(),
                          {pair.exposures[Template].flaws.view(), pair.exposures[Science].flaws.view()},
                          pair.geometry()});
}

std::vector<std::vector<Point>> share_out_centres(const Pair& pair) {
  const Options& options = pair.options;
  std::set<std::pair<int, int>> seen;
  std::vector<Point> inside;
  for (const Geometry geometry = pair.geometry(); const Point centre : options.centres) {
    if (seen.emplace(centre.x, centre.y).second && !geometry.in_border(centre.x, centre.y))
      inside.push_back(centre);
  }
  std::vector<RankedCentre> usable;
  for (auto centre = inside.begin(); const BoxFlaws flaws : inspect_boxes(pair, inside)) {
    if (!flaws.has_undefined) usable.push_back({.centre = *centre, .bad_pixels = flaws.bad_pixels});
    ++centre;
  }
  std::vector<std::vector<Point>> stamps;
  if (usable.size() <= options.most_given_stamps()) {
    for (const RankedCentre& one : usable) stamps.push_back({one.centre});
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
