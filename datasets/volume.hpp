#pragma once

#include <cstddef>
#include <cstdint>
#include <string>

#include "support/host_array.hpp"
#include "support/host_device.hpp"

namespace reprise {

constexpr int largest_volume_side = 1 << 30;
constexpr std::int64_t most_voxels = std::int64_t{1} << 44;

/// Voxels along each axis. In memory x runs fastest.
struct Extent {
  int x = 0;
  int y = 0;
  int z = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t plane() const { return std::int64_t{x} * y; }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t rows() const { return std::int64_t{y} * z; }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t voxels() const { return plane() * z; }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t index(int i, int j, int k) const {
    return (std::int64_t{k} * y + j) * x + i;
  }
  bool operator==(const Extent&) const = default;
};

/// Throws InputError, which starts with `source`, if a side is 0 or the volume is over the limits.
Extent checked_extent(double x, double y, double z, const std::string& source);

enum class VoxelType : char { U8, U16, F32, F64 };

/// Returns `action(T{})`, where T is the C++ type of a voxel.
template <class Action>
decltype(auto) with_voxel_type(VoxelType type, Action action) {
  if (type == VoxelType::U8) return action(std::uint8_t{});
  if (type == VoxelType::U16) return action(std::uint16_t{});
  if (type == VoxelType::F32) return action(float{});
  return action(double{});
}

inline std::size_t size_of(VoxelType type) {
  return with_voxel_type(type, [](auto voxel) { return sizeof voxel; });
}

struct Volume {
  Volume() = default;
  /// Uninitialised.
  Volume(Extent shape, VoxelType voxel)
      : extent(shape), type(voxel), bytes(shape.voxels() * size_of(voxel)) {}

  template <class T>
  [[nodiscard]] T* as() {
    return reinterpret_cast<T*>(bytes.data());
  }
  template <class T>
  [[nodiscard]] const T* as() const {
    return reinterpret_cast<const T*>(bytes.data());
  }

  Extent extent;
  VoxelType type = VoxelType::U8;
  HostArray<std::byte> bytes;
};

}  // namespace reprise
