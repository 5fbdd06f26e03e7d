#include "datasets/image.hpp"

#include <fmt/format.h>
#include <algorithm>

#include "reprise/errors.hpp"

namespace reprise {

void require_photograph_limits(const std::string& source, double columns, double rows) {
  if (columns < 1 || rows < 1) throw InputError(source + ": has no pixels");
  if (std::max(columns, rows) > largest_photograph_side || columns * rows > most_photograph_pixels) {
    throw InputError(
        fmt::format("{}: is {:.0f} by {:.0f}; the limits are {} pixels a side and {:.0f} million in all",
                    source, columns, rows, largest_photograph_side, most_photograph_pixels / 1e6));
  }
}

}  // namespace reprise
