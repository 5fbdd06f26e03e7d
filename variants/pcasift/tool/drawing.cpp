#include "variants/pcasift/tool/drawing.hpp"

#include "datasets/formats/photograph.hpp"
#include "variants/pcasift/model/outline.hpp"

namespace reprise::pcasift {
namespace {

using Colour = std::array<std::uint8_t, 3>;

constexpr const char* title = "Matches drawn by reprise";
constexpr int largest_shown = 2048;
constexpr std::size_t lines_drawn_solid = 100;
// These differ to the colour-blind too.
constexpr Colour blue{60, 180, 255};
constexpr Colour orange{255, 130, 0};

// Each pixel is the mean of a square of `step`.
void paste(const Image<float>& image, int step, int left, Image<Colour>& canvas) {
  for (int y = 0; y < image.height; y += step) {
    for (int x = 0; x < image.width; x += step) {
      float sum = 0;
      for (int k = 0; k < step * step; ++k)
        sum += image.at(std::min(x + k % step, image.width - 1), std::min(y + k / step, image.height - 1));
      canvas.at(left + x / step, y / step).fill(std::lround(255 * sum / (step * step)));
    }
  }
}

}  // namespace

void draw_matches(const Path& path, const Image<float>& first, const Image<float>& second,
                  std::span<const Link> links) {
  const int step = pieces(std::max({first.width, first.height, second.width, second.height}), largest_shown);
  const int seam = pieces(first.width, step);
  Image<Colour> canvas(seam + pieces(second.width, step),
                       pieces(std::max(first.height, second.height), step));
  std::ranges::fill(canvas.pixels, Colour{});
  paste(first, step, 0, canvas);
  paste(second, step, seam, canvas);
  const auto shown = [&](Keypoint keypoint, int left) {
    return Keypoint{left + (keypoint.x + 0.5F) / step - 0.5F,
                    (keypoint.y + 0.5F) / step - 0.5F,
                    keypoint.scale / step,
                    keypoint.angle,
                    {}};
  };
  // Many lines would hide the images, so they fade.
  const float line_opacity =
      std::clamp(1.0F * lines_drawn_solid / std::max<std::size_t>(links.size(), 1), 0.1F, 1.0F);
  for (const Link& link : links) {
    const auto pen = [&](float opacity) {
      return [&, opacity](int x, int y) {
        if (x < 0 || y < 0 || x >= canvas.width || y >= canvas.height) return;
        for (int k = 0; k < 3; ++k)
          canvas.at(x, y)[k] =
              std::lround(std::lerp(canvas.at(x, y)[k], (link.wrong ? orange : blue)[k], opacity));
      };
    };
    const Keypoint from = shown(link.first, 0);
    const Keypoint to = shown(link.second, seam);
    trace_line(from.x, from.y, to.x, to.y, pen(line_opacity));
    trace_keypoint(from, pen(1));
    trace_keypoint(to, pen(1));
  }
  write_png(path, canvas.width, canvas.height, {canvas.pixels.front().data(), 3 * canvas.pixels.size()},
            title);
}

bool is_drawing(const Path& path) { return png_has_title(path, title); }

}  // namespace reprise::pcasift
