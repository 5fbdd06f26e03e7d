#include "datasets/volume.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"

namespace reprise {

Extent checked_extent(double x, double y, double z, const std::string& source) {
  const std::string shape = fmt::format("{}: a volume of {} x {} x {}", source, x, y, z);
  if (std::min({x, y, z}) < 1) throw InputError(shape + " has no voxels");
  if (std::max({x, y, z}) > largest_volume_side || x * y * z > static_cast<double>(most_voxels))
    throw InputError(shape + " is over the limit of 2^30 voxels a side, or 2^44 in all");
  return {static_cast<int>(x), static_cast<int>(y), static_cast<int>(z)};
}

}  // namespace reprise
