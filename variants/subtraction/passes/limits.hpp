// The rules that find where an exposure has no data, and where it saturates.
#pragma once

#include "variants/subtraction/model/image_view.hpp"

namespace reprise::subtraction {

/// What counts as a constant run in one image.
struct RunRule {
  float tolerance = 0;
  int shortest = 0;
  float upper = 0;  ///< Values from here on are left to be called saturated.
};

/// A row or a column.
struct Line {
  int number = 0;
  bool is_row = true;
};

/// Calls `found(range)` for each constant run of a line. Any run that is long enough holds two neighbouring
/// pixels whose places are multiples of half that length, so only those are probed.
template <class Found>
REPRISE_HOST_DEVICE void follow_runs(const ImageView& image, Line line, const RunRule& rule, Found found) {
  const float* const pixels = line.is_row ? &image.at(0, line.number) : &image.at(line.number, 0);
  const std::ptrdiff_t step = line.is_row ? 1 : image.pitch;
  const int length = line.is_row ? image.width : image.height;
  const int stride = rule.shortest / 2;
  for (int probe = 0; probe + stride < length; probe += stride) {
    const float value = pixels[probe * step];
    const auto is_same = [&](int k) { return std::abs(pixels[k * step] - value) <= rule.tolerance; };
    if (!is_same(probe + stride) || value >= rule.upper) continue;
    Range run{probe, probe + 1};
    while (run.first > 0 && is_same(run.first - 1)) --run.first;
    while (run.last < length && is_same(run.last)) ++run.last;
    if (run.size() >= rule.shortest) found(run);
    probe = (run.last - 1) / stride * stride;
  }
}

struct CountRuns {
  using Item = Line;
  ImageView image;
  RunRule rule;

  REPRISE_HOST_DEVICE int operator()(Line line) const {
    int count = 0;
    follow_runs(image, line, rule, [&](Range /*run*/) { ++count; });
    return count;
  }
};

/// Writes the rectangles that a line's runs cover, with their rims.
struct ListRuns {
  struct Item {
    Line line;
    std::size_t start;  ///< The place of its first run in the list.
  };
  static constexpr int rim = 2;
  ImageView image;
  RunRule rule;
  Rectangle* list;

  REPRISE_HOST_DEVICE void operator()(const Item& item) const {
    const auto with_rim = [](Range range, int length) {
      return Range{std::max(range.first - rim, 0), std::min(range.last + rim, length)};
    };
    const Range across{item.line.number, item.line.number + 1};
    Rectangle* next = list + item.start;
    follow_runs(image, item.line, rule, [&](Range run) {
      *next++ = {with_rim(item.line.is_row ? run : across, image.width),
                 with_rim(item.line.is_row ? across : run, image.height)};
    });
  }
};

/// Masks a part of a row as padding, and returns how many of its pixels had no mask.
struct MaskAsPadding {
  struct Item {
    std::size_t first;
    int count;
  };
  std::uint16_t* mask;

  REPRISE_HOST_DEVICE int operator()(const Item& part) const {
    int masked = 0;
    for (std::size_t i = part.first; i < part.first + part.count; ++i) {
      masked += mask[i] == 0 ? 1 : 0;
      mask[i] |= bits::padding;
    }
    return masked;
  }
};

/// The unmasked pixels over `floor` that have light on all sides, as in a star. Hot pixels and cosmic rays
/// may share one value too, but say nothing of a ceiling.
struct PixelsOfStars {
  ImageView image;
  double sky;
  float floor;

  /// Calls `visit(value)`. Most runs of pixels have none, which a loop without a branch finds out.
  template <class Visit>
  REPRISE_HOST_DEVICE void for_each_in_row(int y, Visit visit) const {
    constexpr int run = 32;
    if (y == 0 || y + 1 == image.height) return;
    const float* const row = &image.at(0, y);
    for (int left = 1; left + 1 < image.width; left += run) {
      const int right = std::min(left + run, image.width - 1);
      prefetch_lines(image.row_below(y, 2) + left, right - left);
      int any = 0;
      for (int x = left; x < right; ++x) any |= -static_cast<int>(row[x] > floor);
      for (int x = left; any != 0 && x < right; ++x) {
        const bool is_bright = row[x] > floor && row[x] < beyond_any_light;
        if (!is_bright || image.mask({x, y}) != 0) continue;
        const float faintest = std::min({row[x - 1], row[x + 1], image.at(x, y - 1), image.at(x, y + 1)});
        if (faintest - sky > (row[x] - sky) / 20) visit(row[x]);
      }
    }
  }
};

/// It is the floor if the row has none.
struct BrightestInStars {
  PixelsOfStars pixels;

  REPRISE_HOST_DEVICE float operator()(std::size_t y) const {
    float brightest = pixels.floor;
    pixels.for_each_in_row(static_cast<int>(y), [&](float value) { brightest = std::max(brightest, value); });
    return brightest;
  }
};

/// How the pixels of a row's stars lie under the image's brightest.
struct BrightnessTally {
  static constexpr int bands = 200;
  static constexpr double band_width = 0.02;  ///< In the logarithm of the height above the sky.
  static constexpr float near_share = 0.95F;
  std::uint16_t ties = 0;
  std::uint16_t near_top = 0;
  std::array<std::uint16_t, bands> in_band{};
};

struct TallyBrightness {
  using Item = int;  ///< A row.
  PixelsOfStars pixels;
  float brightest;

  REPRISE_HOST_DEVICE BrightnessTally operator()(int y) const {
    BrightnessTally tally;
    pixels.for_each_in_row(y, [&](float value) {
      if (value == brightest) ++tally.ties;
      if (value > BrightnessTally::near_share * brightest) ++tally.near_top;
      const double band =
          std::log((brightest - pixels.sky) / (value - pixels.sky)) / BrightnessTally::band_width;
      if (band < BrightnessTally::bands) ++tally.in_band[static_cast<int>(band)];
    });
    return tally;
  }
};

struct BrightestOfRow {
  ImageView image;

  REPRISE_HOST_DEVICE float operator()(std::size_t y) const {
    const float* const row = &image.at(0, static_cast<int>(y));
    float brightest = -FLT_MAX;
    for (int x = 0; x < image.width; ++x)
      brightest = row[x] < beyond_any_light ? std::max(brightest, row[x]) : brightest;
    return brightest;
  }
};

}  // namespace reprise::subtraction
