// Ways to go over an image's pixels that keep up with memory. A scan follows whole rows, which the processor
// fetches ahead, and tests many pixels at once without a branch. A small box is asked for before it is read.
#pragma once

#include <vector>

#include "support/prefetch.hpp"
#include "variants/subtraction/survey/simd_screens.hpp"
#include "variants/subtraction/survey/sky.hpp"

namespace reprise::subtraction {

/// The row that lies `count` below row `y`, or else the last.
template <class T>
const T* row_below(const Image<T>& image, int y, int count = 1) {
  return &image.at(0, std::min(y + count, image.height - 1));
}

/// Returns what `find(x, y, level, found)` adds to `found`, row by row, for the pixels that stand `sigmas`
/// above the sky and pass a screen of simd_screens.hpp. Pixels within `inset` of the edge are left out, and
/// those in the `reach` rows at the top and the bottom are not screened.
template <class Found, class Screen, class Find>
std::vector<Found> among_bright_pixels(const Image<float>& image, const SkyMap& sky, float sigmas, int inset,
                                       int reach, Screen screen, Find find) {
  constexpr int side = 32;  // The sky counts as level within a square.
  const Range columns{inset, image.width - inset};
  std::vector<std::vector<Found>> by_band(pieces(image.height - 2 * inset, side));
#pragma omp parallel for schedule(dynamic)
  for (int band = 0; band < static_cast<int>(by_band.size()); ++band) {
    const int top = inset + band * side;
    const int bottom = std::min(top + side, image.height - inset);
    std::vector<float> levels(image.width);
    std::vector<int> places(image.width);
    for (int left = columns.first; left < columns.last; left += side) {
      const int count = std::min(side, columns.last - left);
      std::fill_n(&levels[left], count, sky.level(left + count / 2, (top + bottom) / 2));
    }
    for (int y = top; y < bottom; ++y) {
      const simd::ScannedRow row{&image.at(0, y), row_below(image, y, reach + 1), image.width,
                                 levels.data(),   sigmas * sky.noise(),           columns};
      const bool has_room = y >= reach && y + reach < image.height;
      const int count = has_room ? screen(row, places.data()) : simd::list_bright(row, places.data());
      for (const int x : std::span(places).first(count)) find(x, y, levels[x], by_band[band]);
    }
  }
  std::vector<Found> all;
  for (std::vector<Found>& part : by_band) std::ranges::move(part, std::back_inserter(all));
  return all;
}

/// Calls `visit(x)` for each of these columns that passes `test(x)`. The test must have no branch, so that it
/// vectorises, and most runs of pixels must fail it. The row `coming` is fetched into the cache meanwhile.
template <class T, class Test, class Visit>
void scan_row(Range columns, const T* coming, Test test, Visit visit) {
  constexpr int run = 32;
  for (int left = columns.first; left < columns.last; left += run) {
    const int right = std::min(left + run, columns.last);
    prefetch_lines(coming + left, right - left);
    int any = 0;
    for (int x = left; x < right; ++x) any |= -static_cast<int>(test(x));
    for (int x = left; any != 0 && x < right; ++x) {
      if (test(x)) visit(x);
    }
  }
}

/// Starts to fetch a square of an image into the cache. It may reach past the edge.
template <class T>
void prefetch_square(const Image<T>& image, Point centre, int reach) {
  const int left = std::max(centre.x - reach, 0);
  const int right = std::min(centre.x + reach + 1, image.width);
  for (int y = std::max(centre.y - reach, 0); y <= std::min(centre.y + reach, image.height - 1); ++y)
    prefetch(&image.at(left, y), right - left);
}

}  // namespace reprise::subtraction
