#include "variants/subtraction/survey/cutouts.hpp"

namespace reprise::subtraction {
namespace {

std::vector<Rectangle> squares_around(const ImageView& image, const std::vector<Point>& centres, int reach) {
  std::vector<Rectangle> squares(centres.size());
  std::ranges::transform(centres, squares.begin(), [&](Point centre) { return image.around(centre, reach); });
  return squares;
}

}  // namespace

std::vector<std::array<float, 3>> sample_triples(const Workspace& workspace, const ImageView& image,
                                                 std::size_t lag) {
  if (image.size() <= 2 * lag) return {};
  const std::size_t stride = (image.size() / 20000) | 1U;
  return workspace.map(pieces(image.size() - 2 * lag, stride), ReadTriple{image.plane, stride, lag});
}

Cutouts::Cutouts(const Workspace& workspace, const ImageView& image, const std::vector<Rectangle>& areas)
    : image_(image) {
  if (!workspace.is_gpu()) return;
  std::size_t count = 0;
  for (const Rectangle& area : areas) {
    parts_.push_back({area, count});
    count += static_cast<std::size_t>(std::max(area.columns.size(), 0)) * std::max(area.rows.size(), 0);
  }
  const std::size_t with_noise = image.plane.noise == nullptr ? 0 : count;
  const std::size_t with_mask = image.plane.mask == nullptr ? 0 : count;
  PlacedArray<float> pixels = workspace.allocate<float>(count);
  PlacedArray<float> noise = workspace.allocate<float>(with_noise);
  PlacedArray<std::uint16_t> mask = workspace.allocate<std::uint16_t>(with_mask);
  if (count > 0) workspace.each(parts_, CutOut{image, {pixels.data(), noise.data(), mask.data()}});
  pixels_ = workspace.fetch(pixels.data(), count);
  noise_ = workspace.fetch(noise.data(), with_noise);
  mask_ = workspace.fetch(mask.data(), with_mask);
}

Cutouts::Cutouts(const Workspace& workspace, const ImageView& image, const std::vector<Point>& centres,
                 int reach)
    : Cutouts(workspace, image, squares_around(image, centres, reach)) {}

ImageView Cutouts::operator[](std::size_t k) const {
  if (parts_.empty()) return image_;
  const CutOut::Item& part = parts_[k];
  const auto in = [&](const auto& copy) { return copy.empty() ? nullptr : copy.data() + part.start; };
  ImageView view = image_;
  view.plane.pixels = in(pixels_);
  view.plane.noise = in(noise_);
  view.plane.mask = in(mask_);
  view.origin = {part.area.columns.first, part.area.rows.first};
  view.pitch = part.area.columns.size();
  return view;
}

}  // namespace reprise::subtraction
