// From a difference on the host to the caller's own images.
#pragma once

#include <reprise/subtraction.hpp>

#include "harness/device/array_reader.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// The images lie on `gpu`, or on the host if that is empty.
inline void copy_wanted_images(const Difference& from, const ImageSubtractor::Images& to,
                               std::optional<int> gpu, ArrayReader& reader) {
  const auto copy = [&]<class T>(const Image<T>& image, ElementType type, T* room) {
    if (room == nullptr) return;
    const ArrayView pixels{.data = image.pixels.data(),
                           .type = type,
                           .shape = {std::ssize(image.pixels)},
                           .strides = {sizeof(T)}};
    if (gpu) return reader.copy_to_gpu(pixels, *gpu, room);
    reader.copy_to_host(pixels, type, room);
  };
  copy(from.difference, ElementType::Float32, to.difference);
  copy(from.noise, ElementType::Float32, to.noise);
  copy(from.mask, ElementType::UInt16, to.mask);
}

}  // namespace reprise::subtraction
