#include "variants/subtraction/model/geometry.hpp"

#include <fmt/format.h>

#include "reprise/errors.hpp"

namespace reprise::subtraction {

Geometry make_geometry(int width, int height, const KernelModel& kernel) {
  Geometry geometry{.width = width,
                    .height = height,
                    .r = kernel.half_width,
                    .cell = kernel.cell > 0 ? kernel.cell : 2 * kernel.half_width + 1,
                    .kernel_order = kernel.order,
                    .x_step = 2.0 / width,
                    .y_step = 2.0 / height};
  for (const Gaussian& gaussian : kernel.gaussians) geometry.basis += terms_of_order(gaussian.degree);
  if (geometry.basis > largest_basis) {
    throw InputError(
        fmt::format("the basis has {} functions, over the limit of {}", geometry.basis, largest_basis));
  }
  if (std::min(width, height) < geometry.kernel_width()) {
    throw InputError(fmt::format("an image of {} x {} is smaller than the kernel, which is {} wide", width,
                                 height, geometry.kernel_width()));
  }
  return geometry;
}

Geometry make_geometry(int width, int height, const Options& options) {
  Geometry geometry = make_geometry(width, height, options.kernel);
  geometry.s = std::max(options.substamp_half_width, geometry.r);
  geometry.background_order = options.background_order;
  const Point extent = options.stamped_extent.value_or(Point{width, height});
  geometry.stamps_x = options.stamps_x;
  geometry.stamps_y = options.stamps_y;
  geometry.stamp =
      std::min(extent.x / options.stamps_x, extent.y / options.stamps_y) - geometry.kernel_width();
  if (geometry.stamp % 2 == 0) --geometry.stamp;
  if (geometry.stamp < geometry.substamp_width()) {
    geometry.stamp = 2 * (geometry.s + geometry.r) + 1;
    geometry.stamps_x = extent.x / geometry.stamp;
    geometry.stamps_y = extent.y / geometry.stamp;
  }
  if (geometry.stamps() == 0) {
    throw InputError(
        fmt::format("an image of {} x {} is too small: a substamp and the kernel need {} pixels a side",
                    extent.x, extent.y, geometry.stamp));
  }
  return geometry;
}

}  // namespace reprise::subtraction
