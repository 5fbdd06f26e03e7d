// From a difference to the caller's own images.
#pragma once

#include <reprise/subtraction.hpp>

#include "harness/device/array_reader.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// The images lie on `gpu`, or on the host if that is empty. The difference lies there too, or on the host.
inline void copy_wanted_images(const Difference& from, const ImageSubtractor::Images& to,
                               std::optional<int> gpu, ArrayReader& reader) {
  const ImageView image = from.view();
  const auto copy = [&]<class T>(const T* data, ElementType type, T* room) {
    if (room == nullptr) return;
    if (from.workspace.is_gpu()) return from.workspace.queue().copy(room, data, image.size() * sizeof(T));
    const ArrayView pixels{.data = data,
                           .type = type,
                           .shape = {static_cast<std::int64_t>(image.size())},
                           .strides = {sizeof(T)}};
    if (gpu) return reader.copy_to_gpu(pixels, *gpu, room);
    reader.copy_to_host(pixels, type, room);
  };
  copy(image.plane.pixels, ElementType::Float32, to.difference);
  copy(image.plane.noise, ElementType::Float32, to.noise);
  copy(image.plane.mask, ElementType::UInt16, to.mask);
  from.workspace.wait();
}

}  // namespace reprise::subtraction
