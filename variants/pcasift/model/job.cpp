#include "variants/pcasift/model/job.hpp"

#include <algorithm>

namespace reprise::pcasift {

void PcaSift::Input::add(const Image<float>& image) {
  frames.push_back({std::ssize(pixels), image.width, image.height});
  pixels.resize(frames.back().end());
  std::ranges::copy(image.pixels, &pixels[frames.back().offset]);
}

std::vector<std::span<const Feature>> PcaSift::Output::by_image() const {
  std::vector<std::span<const Feature>> parts;
  std::span rest(features);
  for (const int count : counts) {
    parts.push_back(rest.first(count));
    rest = rest.subspan(count);
  }
  return parts;
}

}  // namespace reprise::pcasift
