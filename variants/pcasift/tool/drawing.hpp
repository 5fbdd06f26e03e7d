#pragma once

#include <span>

#include "datasets/image.hpp"
#include "support/files.hpp"
#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

struct Link {
  Keypoint first;
  Keypoint second;
  bool wrong = false;
};

/// A PNG of the two images side by side, reduced to at most 2048 pixels each way, with a blue line for each
/// link and an orange one for each that is wrong. Throws InputError.
void draw_matches(const Path& path, const Image<float>& first, const Image<float>& second,
                  std::span<const Link> links);

/// Whether that made the file.
bool is_drawing(const Path& path);

}  // namespace reprise::pcasift
