// How the host's own code reads a few pixels of an image that may lie on a GPU.
#pragma once

#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/passes/pixels.hpp"

namespace reprise::subtraction {

/// `owner` is an Exposure or a Difference.
template <class Owner>
std::vector<PixelValues> read_pixels(const Owner& owner, const std::vector<Point>& points) {
  return owner.workspace.map(points, ReadPixel{owner.view()});
}

/// About 20,000 triples of pixels that are `lag` apart, from all over the image. A masked pixel is NaN.
std::vector<std::array<float, 3>> sample_triples(const Workspace& workspace, const ImageView& image,
                                                 std::size_t lag);

/// Parts of an image, where the host can read them. An image on the host is not copied.
class Cutouts {
 public:
  Cutouts(const Workspace& workspace, const ImageView& image, const std::vector<Rectangle>& areas);
  /// Squares, less what lies beyond the edge.
  Cutouts(const Workspace& workspace, const ImageView& image, const std::vector<Point>& centres, int reach);

  /// The image, of which only that part may be read.
  [[nodiscard]] ImageView operator[](std::size_t k) const;

 private:
  ImageView image_;
  std::vector<CutOut::Item> parts_;  // It is empty if the image is on the host.
  std::vector<float> pixels_;
  std::vector<float> noise_;
  std::vector<std::uint16_t> mask_;
};

}  // namespace reprise::subtraction
