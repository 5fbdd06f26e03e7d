// Text files of pixel positions and rectangles, as people save them: any of the usual separators, blank
// lines, # comments, and title lines above the data. Anything else is an InputError that gives the line.
#pragma once

#include <vector>

#include "datasets/image.hpp"
#include "support/files.hpp"

namespace reprise {

/// Columns [left, right) of rows [top, bottom).
struct Box {
  int left = 0;
  int right = 0;
  int top = 0;
  int bottom = 0;

  [[nodiscard]] int width() const { return right - left; }
  [[nodiscard]] int height() const { return bottom - top; }
  [[nodiscard]] bool contains(Point at) const {
    return at.x >= left && at.x < right && at.y >= top && at.y < bottom;
  }
  bool operator==(const Box&) const = default;
};

/// Lines of "x y", counted from 1 as in FITS, or DS9 regions such as "box(x,y,31,31)". The position is in the
/// columns headed x and y if there are such, else in the first two. Returns the nearest pixels, counted from
/// 0.
std::vector<Point> read_positions(const Path& path, int lines_to_skip = 0);

/// Lines of "x0:x1,y0:y1", counted from 0 with both ends included, as HOTPANTS reads them.
std::vector<Box> read_boxes(const Path& path);

}  // namespace reprise
