#include "variants/minkowski/common/preview.hpp"

#include <algorithm>

namespace reprise::minkowski {

Preview preview_object(const Field& field, Threshold threshold) {
  const int step = pieces(std::max(field.extent.x, field.extent.y), 96);
  Preview preview{"object", pieces(field.extent.x, step), pieces(field.extent.y, step), {}};
  with_voxel_type(field.type, [&]<class T>(T) {
    for (int y = 0; y < field.extent.y; y += step) {
      const T* row = field.row<T>(y, field.extent.z / 2);
      for (int x = 0; x < field.extent.x; x += step)
        preview.pixels.push_back(threshold.admits(field.value(row, x)) ? 255 : 0);
    }
  });
  return preview;
}

}  // namespace reprise::minkowski
