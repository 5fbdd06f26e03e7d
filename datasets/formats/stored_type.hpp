#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

#include "datasets/volume.hpp"

namespace reprise {

/// How a file stores a voxel, or one sample of a pixel.
struct StoredType {
  char kind = 'u';  ///< 'u' for unsigned, 'i' for signed, 'f' for real.
  int bytes = 1;
  bool big_endian = false;

  /// From a name such as "u16", "uint16" or "float32".
  static std::optional<StoredType> named(const std::string& name);

  [[nodiscard]] bool is_supported() const;
  /// The smallest type that holds every value. Integers beyond 2^53 are rounded.
  [[nodiscard]] VoxelType voxel_type() const;
  /// Turns `count` stored values at the start of `voxels` into voxels, which never take less room.
  void convert_in_place(std::byte* voxels, std::int64_t count) const;
  bool operator==(const StoredType&) const = default;
};

}  // namespace reprise
