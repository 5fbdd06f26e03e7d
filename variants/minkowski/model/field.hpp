// Where a volume's values lie in memory, and which of them belong to the object.
#pragma once

#include <cmath>
#include <limits>

#include "datasets/volume.hpp"

namespace reprise::minkowski {

constexpr int most_fields = 4;

/// A view of one scalar field, or of several that are summed. Strides count values, not bytes.
struct Field {
  const void* data = nullptr;
  VoxelType type = VoxelType::F32;
  Extent extent;
  int stride_x = 1;
  std::int64_t stride_y = 0;
  std::int64_t stride_z = 0;
  int count = 1;
  std::int64_t stride_field = 0;

  /// Each field whole, one after another.
  static Field planar(const void* data, VoxelType type, Extent extent, int count = 1) {
    return {data, type, extent, 1, extent.x, extent.plane(), count, extent.voxels()};
  }
  /// Each voxel's values side by side.
  static Field interleaved(const void* data, VoxelType type, Extent extent, int count) {
    return {data, type, extent, count, std::int64_t{count} * extent.x, count * extent.plane(), count, 1};
  }

  /// Whether each row is a plain array of the values to compare.
  [[nodiscard]] bool has_plain_rows() const { return count == 1 && stride_x == 1; }
  /// Whether the whole of it is.
  [[nodiscard]] bool is_plain() const {
    return has_plain_rows() && stride_y == extent.x && stride_z == extent.plane();
  }

  /// Planes [first, last).
  [[nodiscard]] Field planes(int first, int last) const {
    Field part = *this;
    part.data =
        static_cast<const std::byte*>(data) + first * stride_z * static_cast<std::int64_t>(size_of(type));
    part.extent.z = last - first;
    return part;
  }

  template <class T>
  [[nodiscard]] REPRISE_HOST_DEVICE const T* row(int y, int z) const {
    return static_cast<const T*>(data) + y * stride_y + z * stride_z;
  }

  /// Fields are added in order and in fp64, so every variant gets the same bits.
  template <class T>
  [[nodiscard]] REPRISE_HOST_DEVICE double value(const T* row, int x) const {
    const T* voxel = row + std::int64_t{x} * stride_x;
    double sum = *voxel;
    for (int k = 1; k < count; ++k) sum += voxel[k * stride_field];
    return sum;
  }
};

/// A bit for each of "below", "equal" and "above".
enum class Op : std::uint8_t { Lt = 1, Eq = 2, Le = 3, Gt = 4, Ne = 5, Ge = 6 };

/// A voxel is in the object if `value op level`, compared exactly. A NaN never is, even under Ne.
struct Threshold {
  Op op = Op::Ge;
  double level = 0;

  [[nodiscard]] REPRISE_HOST_DEVICE bool admits(double value) const {
    const unsigned relation =
        (value < level ? 1U : 0U) | (value == level ? 2U : 0U) | (value > level ? 4U : 0U);
    return (relation & static_cast<unsigned>(op)) != 0;
  }
};

/// A threshold in the voxels' own type, which saves converting them. It admits exactly the same values.
template <class T>
struct Interval {
  T low = 1;
  T high = 0;
  bool outside = false;  ///< The object is every number that is not from `low` to `high`.

  explicit Interval(Threshold threshold) : outside(threshold.op == Op::Ne) {
    using Limits = std::numeric_limits<T>;
    constexpr T least = Limits::has_infinity ? -Limits::infinity() : Limits::lowest();
    constexpr T most = Limits::has_infinity ? Limits::infinity() : Limits::max();
    const auto next = [](T value, T towards) {
      if constexpr (Limits::has_infinity) return std::nextafter(value, towards);
      return static_cast<T>(value + (towards > value ? 1 : 0) - (towards < value ? 1 : 0));
    };
    const Threshold inside{outside ? Op::Eq : threshold.op, threshold.level};
    // Each end of the interval is an end of the type, or at most one step from the level.
    const auto near = static_cast<T>(std::fmin(std::fmax(inside.level, Limits::lowest()), Limits::max()));
    bool found = false;
    for (const T value : {least, next(near, least), near, next(near, most), most}) {
      if (!inside.admits(value)) continue;
      if (!found) low = value;
      high = value;
      found = true;
    }
  }

  [[nodiscard]] REPRISE_HOST_DEVICE bool contains(T value) const { return value >= low && value <= high; }
  /// The object's bits, from those of `contains` and those of NaN.
  template <class Word>
  [[nodiscard]] REPRISE_HOST_DEVICE Word object(Word contained, Word nans) const {
    return outside ? ~(contained | nans) : contained;
  }
};

template <class T>
REPRISE_HOST_DEVICE bool is_nan(T value) {
  if constexpr (std::is_floating_point_v<T>) return std::isnan(value);
  return false;
}

}  // namespace reprise::minkowski
