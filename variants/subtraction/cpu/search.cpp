#include "variants/subtraction/cpu/search.hpp"

#include <algorithm>
#include <utility>

#include "variants/subtraction/model/clipping.hpp"

namespace reprise::subtraction {
namespace {

// Few runs of pixels have a bright one, and testing a whole run vectorises.
bool any_above(const StampView& stamp, int y, Range columns, float level) {
  const float* row = stamp.pixels + stamp.geometry.index(0, y);
  int count = 0;
  for (int x = columns.first; x < columns.last; ++x) count += row[x] > level ? 1 : 0;
  return count > 0;
}

class Scan {
 public:
  Scan(const StampView& stamp, double floor) : stamp_(stamp), floor_(floor) {}

  [[nodiscard]] bool is_barred(int x, int y) const {
    return stamp_.is_barred(x, y, finds.data(), static_cast<int>(finds.size()));
  }

  // Moves once to the brightest pixel nearby, and takes that as a centre if its own box is clear.
  void try_from(Point start) {
    const Point centre = brightest_near(start);
    // A centre that failed will always fail, and a star's pixels mostly lead to the same one.
    if (std::exchange(last_tried_, centre) == centre) return;
    const Range columns = stamp_.box_columns(centre.x);
    const Range rows = stamp_.box_rows(centre.y);
    if (stamp_.is_claimed(columns, rows, finds.data(), static_cast<int>(finds.size()))) return;
    double rank = 0;
    for (int y = rows.first; y < rows.last; ++y) {
      for (int x = columns.first; x < columns.last; ++x) {
        if (stamp_.is_unfit(stamp_.at(x, y), stamp_.state(x, y))) return;
        if (stamp_.at(x, y) > floor_) rank += stamp_.at(x, y);
      }
    }
    if (reads_only_numbers(centre)) finds.push_back({centre, rank});
  }

  std::vector<Find> finds;

 private:
  [[nodiscard]] Point brightest_near(Point start) const {
    const Range columns = stamp_.box_columns(start.x);
    const Range rows = stamp_.box_rows(start.y);
    Point brightest = start;
    float peak = stamp_.at(start.x, start.y);
    for (int y = rows.first; y < rows.last; ++y) {
      if (!any_above(stamp_, y, columns, peak)) continue;
      for (int x = columns.first; x < columns.last; ++x) {
        if (!(stamp_.at(x, y) > peak) || is_barred(x, y)) continue;
        brightest = {x, y};
        peak = stamp_.at(x, y);
      }
    }
    return brightest;
  }

  [[nodiscard]] bool reads_only_numbers(Point centre) const {
    const int reach = stamp_.geometry.r + stamp_.geometry.s;
    for (int y = centre.y - reach; y <= centre.y + reach; ++y) {
      for (int x = centre.x - reach; x <= centre.x + reach; ++x) {
        if (stamp_.state(x, y) == State::NotFinite) return false;
      }
    }
    return true;
  }

  const StampView& stamp_;
  double floor_;
  Point last_tried_{-1, -1};
};

}  // namespace

void classify_pixels(const Planes& planes, const Geometry& geometry, int near_bad_reach, bool parallel,
                     State* states) {
  std::vector<char> row_has_bad(geometry.height);
#pragma omp parallel for if (parallel) firstprivate(planes, geometry)
  for (int y = 0; y < geometry.height; ++y) {
    State* row = states + geometry.index(0, y);
    // Most rows have no bad pixel, and need only the border marked.
    const std::size_t first = geometry.index(0, y);
    row_has_bad[y] =
        planes.template_image.any_bad(first, geometry.width) || planes.science.any_bad(first, geometry.width)
            ? 1
            : 0;
    if (row_has_bad[y] != 0) {
      for (int x = 0; x < geometry.width; ++x) row[x] = classify(planes, geometry, x, y);
    } else {
      const int border = geometry.r + geometry.s;
      std::fill_n(row, geometry.width, State::Border);
      if (!geometry.in_border(border, y)) std::fill_n(row + border, geometry.width - 2 * border, State::Good);
    }
  }
  for (int y = 0; y < geometry.height; ++y) {
    if (row_has_bad[y] == 0) continue;
    const State* row = states + geometry.index(0, y);
    for (int x = 0; x < geometry.width; ++x) {
      if (row[x] >= State::Bad) mark_near_bad(states, geometry, x, y, near_bad_reach);
    }
  }
}

std::optional<Sky> measure_sky(const StampView& stamp, double sigmas) {
  std::vector<float> values;
  values.reserve(static_cast<std::size_t>(stamp.columns.size()) * stamp.rows.size());
  for (int y = stamp.rows.first; y < stamp.rows.last; ++y) {
    for (int x = stamp.columns.first; x < stamp.columns.last; ++x) {
      if (stamp.is_sky(x, y)) values.push_back(stamp.at(x, y));
    }
  }
  const Clipped clipped = clip(values, sigmas, sky_passes);
  std::erase_if(values, [&](float value) { return !clipped.keeps(value); });
  if (values.size() < fewest_sky_pixels) return std::nullopt;
  const auto place = [&](int quartile) {
    return values.begin() + static_cast<std::ptrdiff_t>(Sky::rank(quartile, values.size()));
  };
  std::nth_element(values.begin(), place(1), values.end());
  std::nth_element(values.begin(), place(0), place(1));
  std::nth_element(place(1) + 1, place(2), values.end());
  return Sky{*place(0), *place(1), *place(2)};
}

std::vector<Find> find_stars(const StampView& stamp, const Sky& sky, const SearchRule& rule) {
  const double floor = sky.floor(rule.threshold);
  const float under_floor = Clipped{.high = std::min<double>(floor, FLT_MAX)}.greatest_kept();
  std::vector<Point> bright;
  for (int y = stamp.rows.first; y < stamp.rows.last; ++y) {
    for (int left = stamp.columns.first; left < stamp.columns.last; left += 64) {
      const Range run{left, std::min(left + 64, stamp.columns.last)};
      if (!any_above(stamp, y, run, under_floor)) continue;
      for (int x = run.first; x < run.last; ++x) {
        if (stamp.at(x, y) > floor) bright.push_back({x, y});
      }
    }
  }
  Scan scan(stamp, floor);
  for (int pass = 0;; ++pass) {
    const double level = sky.level(pass, rule.threshold, stamp.top);
    for (const Point start : bright) {
      if (stamp.at(start.x, start.y) > level && !scan.is_barred(start.x, start.y)) scan.try_from(start);
      if (std::ssize(scan.finds) == rule.enough()) return scan.finds;
    }
    if (level <= floor) return scan.finds;
  }
}

}  // namespace reprise::subtraction
