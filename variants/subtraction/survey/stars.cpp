#include "variants/subtraction/survey/stars.hpp"

#include <algorithm>

#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/scans.hpp"

namespace reprise::subtraction {
namespace {

constexpr float least_peak = 5;
constexpr int squares_across = 16;
constexpr std::size_t most_tried_in_square = 200;

ImageView view_with_pixels(const ImageView& image, const float* pixels) {
  ImageView view = image.bare();
  view.plane.pixels = pixels;
  return view;
}

// Blurs with a sigma of one pixel. Bad pixels count as sky.
PlacedArray<float> blurred(const Exposure& exposure, const SkyMap& sky) {
  const Workspace& workspace = exposure.workspace;
  const ImageView image = exposure.view();
  const GridSize grid{image.width, image.height};
  PlacedArray<float> result = workspace.allocate<float>(image.size());
  PlacedArray<float> halfway = workspace.allocate<float>(image.size());
  workspace.each(grid, SkyForBadPixels{image, sky.view(), result.data()});
  workspace.each(grid, Blur{view_with_pixels(image, result.data()), {0, 1}, halfway.data()});
  workspace.each(grid, Blur{view_with_pixels(image, halfway.data()), {1, 0}, result.data()});
  return result;
}

// Restores the widths and heights that the stars had before they were blurred.
void undo_blur(std::vector<Star>& stars) {
  const auto sharpened = [](double width) {
    return std::sqrt(std::max(width * width - sigmas_in_width * sigmas_in_width, 0.0));
  };
  std::erase_if(stars, [&](const Star& star) { return sharpened(star.width) < 1.2; });
  for (Star& star : stars) {
    star.peak *= std::pow(star.width / sharpened(star.width), 2);
    star.width = sharpened(star.width);
  }
}

// Leaves the peaks that are worth trying, square by square and with the brightest of each first. Returns
// where each square's lie.
std::vector<Range> sort_into_squares(const Workspace& workspace, const ImageView& image,
                                     std::vector<Point>& peaks) {
  const auto square_along = [](int pixel, int length) {  // Inside a frame of one pixel.
    return (pixel * squares_across - 1) / (length - 2);
  };
  const std::vector<PixelValues> tops = workspace.map(peaks, ReadPixel{image});
  std::vector<std::vector<std::pair<float, Point>>> squares(squares_across * squares_across);
  for (auto top = tops.begin(); const Point peak : peaks)
    squares[square_along(peak.y, image.height) * squares_across + square_along(peak.x, image.width)]
        .emplace_back(top++->value, peak);
  peaks.clear();
  std::vector<Range> ranges;
  for (auto& square : squares) {
    std::ranges::stable_sort(square, std::greater{}, &std::pair<float, Point>::first);
    square.resize(std::min(square.size(), most_tried_in_square));
    const auto first = static_cast<int>(peaks.size());
    for (const auto& [top, peak] : square) peaks.push_back(peak);
    ranges.push_back({first, static_cast<int>(peaks.size())});
  }
  return ranges;
}

}  // namespace

std::vector<Star> list_stars(const Exposure& exposure, const SkyMap& sky) {
  const Workspace& workspace = exposure.workspace;
  const ImageView image = exposure.view();
  // In a star of few photons, the highest pixel is high by chance, and the star would seem narrow.
  PlacedArray<float> smooth = sky.is_counted() ? blurred(exposure, sky) : PlacedArray<float>();
  const ImageView shown = view_with_pixels(image, sky.is_counted() ? smooth.data() : image.plane.pixels);
  const float noise_share = sky.is_counted() ? 0.4F : 1;
  std::vector<Point> peaks =
      find_bright_pixels(workspace, {shown, sky.view(), least_peak * noise_share * sky.noise(), 1}, 1,
                         simd::list_summits, IsPeak{image, shown, noise_share * sky.noise()});
  const std::vector<Range> squares = sort_into_squares(workspace, shown, peaks);
  std::vector<Star> stars;
  const auto sent = workspace.send(peaks);
  for (const FirstStars::Found& found :
       workspace.map(squares, FirstStars{image, shown, sky.view(), sent.get()}))
    stars.insert(stars.end(), found.stars.begin(), found.stars.begin() + found.count);
  if (sky.is_counted()) undo_blur(stars);
  std::ranges::stable_sort(stars, std::greater{}, &Star::peak);
  return stars;
}

std::vector<Point> pixels_of(const std::vector<Star>& stars) {
  std::vector<Point> pixels(stars.size());
  std::ranges::transform(stars, pixels.begin(), &Star::pixel);
  return pixels;
}

}  // namespace reprise::subtraction
