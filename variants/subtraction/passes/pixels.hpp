// The rules that read, write or scale pixels without judging them.
#pragma once

#include "variants/subtraction/model/decoding.hpp"
#include "variants/subtraction/model/image_view.hpp"

namespace reprise::subtraction {

struct PixelValues {
  float value = 0;
  float noise = 0;  ///< It is 0 if there is no noise image.
  unsigned mask = 0;
};

struct ReadPixel {
  using Item = Point;
  ImageView image;

  REPRISE_HOST_DEVICE PixelValues operator()(Point at) const {
    return {image.at(at), image.plane.noise == nullptr ? 0 : image.noise(at), image.mask(at)};
  }
};

template <class T>
struct WritePixel {
  struct Item {
    std::size_t index;
    T value;
  };
  T* plane;

  REPRISE_HOST_DEVICE void operator()(const Item& item) const { plane[item.index] = item.value; }
};

/// Three pixels that follow each other `lag` apart in memory. One that is masked reads as NaN.
struct ReadTriple {
  Plane plane;
  std::size_t stride;
  std::size_t lag;

  REPRISE_HOST_DEVICE std::array<float, 3> operator()(std::size_t k) const {
    const auto read = [&](std::size_t i) {
      return plane.mask != nullptr && plane.mask[i] != 0 ? NAN : plane.pixels[i];
    };
    return {read(k * stride), read(k * stride + lag), read(k * stride + 2 * lag)};
  }
};

/// Copies a rectangle from each plane that the image has.
struct CutOut {
  struct Item {
    Rectangle area;
    std::size_t start;  ///< Its place in the copies.
  };
  ImageView image;
  Layers copies;

  REPRISE_HOST_DEVICE void operator()(const Item& cutout) const {
    const auto copy = [&](auto* __restrict to, const auto* __restrict from) {
      if (from == nullptr) return;
      to += cutout.start;
      for_each_point(cutout.area, [&](Point at) { *to++ = from[image.index(at)]; });
    };
    copy(copies.pixels, image.plane.pixels);
    copy(copies.noise, image.plane.noise);
    copy(copies.mask, image.plane.mask);
  }
};

struct Decode {
  Decoding decoding;
  float* pixels;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const { pixels[i] = decoding.light_of(pixels[i]); }
};

/// Scales an image of the output, except where it is filled.
struct Rescale {
  float* pixels;
  double factor;
  float fill;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const {
    pixels[i] = pixels[i] == fill ? fill : static_cast<float>(pixels[i] * factor);
  }
};

struct TakeUserMask {
  const double* values;
  std::uint16_t* mask;

  REPRISE_HOST_DEVICE void operator()(std::size_t i) const { mask[i] = user_mask_flags(values[i]); }
};

}  // namespace reprise::subtraction
