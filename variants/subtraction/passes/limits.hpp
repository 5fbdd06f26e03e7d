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

/// An unmasked pixel that stands far above the sky and has light on all sides, as in a star. Hot pixels and
/// cosmic rays may share one value too, but say nothing of a ceiling.
struct IsInBrightStar {
  ImageView image;
  double sky;
  float floor;

  [[nodiscard]] REPRISE_HOST_DEVICE bool stands_out(float value) const { return value > floor; }

  REPRISE_HOST_DEVICE bool operator()(int x, int y) const {
    const float own = image.at(x, y);
    if (!stands_out(own) || !image.has_room({x, y}, 1)) return false;
    const float faintest = std::min(
        std::min(std::min(image.at(x - 1, y), image.at(x + 1, y)), image.at(x, y - 1)), image.at(x, y + 1));
    return image.mask({x, y}) == 0 && own < beyond_any_light && faintest - sky > (own - sky) / 20;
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
