#include "variants/pcasift/model/scale_space.hpp"

#include <bit>
#include <cmath>

namespace reprise::pcasift {

Blur blur_for(int level) {
  const auto squared_sigma = [](int of) { return std::pow(1.6 * std::exp2(1.0 * of / intervals), 2); };
  // The input is taken to have a blur of 0.5, which is 1 once doubled.
  const double variance = squared_sigma(level) - (level == 0 ? 1 : squared_sigma(level - 1));
  Blur blur{blur_radius(level)};
  const auto weight = [&](int k) { return std::exp(-k * k / (2 * variance)); };
  double sum = 0;
  for (int k = -blur.radius; k <= blur.radius; ++k) sum += weight(k);
  for (int k = 0; k <= blur.radius; ++k) blur.weights[k] = static_cast<float>(weight(k) / sum);
  return blur;
}

Layout::Layout(std::span<const Frame> images) : frames(images.begin(), images.end()) {
  // A GPU's textures need this alignment, and on a CPU it makes rows start on cache lines.
  constexpr int row_alignment = 32;
  constexpr std::int64_t plane_alignment = 128;
  int lines = 0;
  for (int frame = 0; frame < std::ssize(frames); ++frame) {
    frame_lines.push_back(lines);
    const int width = 2 * frames[frame].width;
    const int height = 2 * frames[frame].height;
    const int count = static_cast<int>(std::bit_width(static_cast<unsigned>(std::min(width, height)))) - 3;
    for (int number = 0; number < count; ++number) {
      Octave octave{.offset = floats,
                    .width = width >> number,
                    .height = height >> number,
                    .number = number,
                    .frame = frame,
                    .first_line = lines};
      octave.pitch = round_up(octave.width, row_alignment);
      octave.plane = round_up(octave.at(0, octave.height), plane_alignment);
      floats += octave.plane;
      lines += intervals * octave.height;
      octaves.push_back(octave);
    }
  }
  frame_lines.push_back(lines);
}

std::vector<Layout> group_frames(std::span<const Frame> frames, std::int64_t pixels) {
  std::vector<Layout> groups;
  while (!frames.empty()) {
    std::size_t count = 1;
    while (count < frames.size() && frames[count].end() - frames[0].offset <= pixels) ++count;
    groups.emplace_back(frames.first(count));
    frames = frames.subspan(count);
  }
  return groups;
}

}  // namespace reprise::pcasift
