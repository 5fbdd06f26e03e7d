// Ways to find the few pixels of an image that matter. A GPU asks the rule about every pixel. A CPU follows
// whole rows, which it fetches ahead, and first tests many pixels at once without a branch.
#pragma once

#include <span>

#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/passes/sky.hpp"
#include "variants/subtraction/survey/simd_screens.hpp"

namespace reprise::subtraction {

/// Returns the pixels for which `rule(x, y)` holds, row by row. On the host, `scan(rows, found)` adds those
/// of a band of rows, in its own way. The bands start at row `first`.
template <class Rule, class Scan>
std::vector<Point> find_pixels(const Workspace& workspace, const ImageView& image, const Rule& rule,
                               int first, Scan scan) {
  std::vector<Point> all;
  if (workspace.is_gpu()) {
    for (const std::uint32_t i : workspace.select({image.width, image.height}, rule))
      all.push_back(image.point(i));
    return all;
  }
  constexpr int side = BrightPixels::side;
  std::vector<std::vector<Point>> by_band(pieces(std::max(image.height - 2 * first, 0), side));
#pragma omp parallel for schedule(dynamic)
  for (int band = 0; band < static_cast<int>(by_band.size()); ++band)
    scan(Range{first + band * side, std::min(first + (band + 1) * side, image.height - first)},
         by_band[band]);
  for (const std::vector<Point>& part : by_band) all.insert(all.end(), part.begin(), part.end());
  return all;
}

/// The bright pixels that pass `test(point, level)`. `screen` is one of simd_screens.hpp, and must pass all
/// of those. It reads `reach` rows above and below.
template <class Screen, class Test>
std::vector<Point> find_bright_pixels(const Workspace& workspace, const BrightPixels& bright, int reach,
                                      Screen screen, const Test& test) {
  const ImageView& image = bright.image;
  const Range columns{bright.inset, image.width - bright.inset};
  const auto scan = [&](Range rows, std::vector<Point>& found) {
    std::vector<float> levels(image.width);
    std::vector<int> places(image.width);
    for (int left = columns.first; left < columns.last; left += BrightPixels::side)
      std::fill_n(&levels[left], std::min(BrightPixels::side, columns.last - left),
                  bright.level({left, rows.first}));
    for (int y = rows.first; y < rows.last; ++y) {
      const simd::ScannedRow row{
          &image.at(0, y), image.row_below(y, reach + 1), image.width, levels.data(), bright.height, columns};
      const bool has_room = y >= reach && y + reach < image.height;
      const int count = has_room ? screen(row, places.data()) : simd::list_bright(row, places.data());
      for (const int x : std::span(places).first(count)) {
        if (test({x, y}, levels[x])) found.push_back({x, y});
      }
    }
  };
  return find_pixels(workspace, image, IsBrightAnd<Test>{bright, test}, bright.inset, scan);
}

/// For a rule with an `image`, and a first test `stands_out(value)`. That must have no branch, so that it
/// vectorises, and most runs of pixels must fail it.
template <class Rule>
std::vector<Point> find_outstanding_pixels(const Workspace& workspace, const Rule& rule) {
  const ImageView& image = rule.image;
  return find_pixels(workspace, image, rule, 0, [&](Range rows, std::vector<Point>& found) {
    constexpr int run = 32;
    const Rule own = rule;
    for (int y = rows.first; y < rows.last; ++y) {
      const float* const row = &image.at(0, y);
      const float* const coming = image.row_below(y, 2);
      for (int left = 0; left < image.width; left += run) {
        const int right = std::min(left + run, image.width);
        prefetch_lines(coming + left, right - left);
        int any = 0;
        for (int x = left; x < right; ++x) any |= -static_cast<int>(own.stands_out(row[x]));
        for (int x = left; any != 0 && x < right; ++x) {
          if (own(x, y)) found.push_back({x, y});
        }
      }
    }
  });
}

}  // namespace reprise::subtraction
