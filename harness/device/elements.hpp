// Where an array's elements lie, and how each is converted. The CPU and the GPU share all of this.
#pragma once

#include <cstddef>
#include <cstring>
#include <reprise/array.hpp>
#include <stdexcept>
#include <type_traits>

#include "support/half.hpp"

namespace reprise {

/// NumPy may keep any byte but 0 for true, which a C++ bool may not hold.
struct TruthByte {
  std::uint8_t bits;

  REPRISE_HOST_DEVICE explicit operator float() const { return bits != 0 ? 1 : 0; }
};

/// Returns `action(T{})`, where T is the C++ type of an element.
template <class Action>
decltype(auto) with_element_type(ElementType type, Action action) {
  using enum ElementType;
  if (type == Bool) return action(TruthByte{});
  if (type == UInt8) return action(std::uint8_t{});
  if (type == Int8) return action(std::int8_t{});
  if (type == UInt16) return action(std::uint16_t{});
  if (type == Int16) return action(std::int16_t{});
  if (type == UInt32) return action(std::uint32_t{});
  if (type == Int32) return action(std::int32_t{});
  if (type == UInt64) return action(std::uint64_t{});
  if (type == Int64) return action(std::int64_t{});
  if (type == Float16) return action(Half{});
  if (type == BFloat16) return action(BFloat{});
  if (type == Float32) return action(float{});
  return action(double{});
}

/// Anything converts to a real, any byte to UInt8, and UInt16 to itself.
template <class From, class To>
constexpr bool is_convertible_element =
    std::is_floating_point_v<To> || (std::is_same_v<To, std::uint8_t> && sizeof(From) == 1) ||
    (std::is_same_v<To, std::uint16_t> && std::is_same_v<From, To>);

/// Calls `action(From{}, To{})`. Throws std::logic_error if there is no such conversion.
template <class Action>
void with_conversion(ElementType from, ElementType to, Action action) {
  with_element_type(from, [&](auto source) {
    using From = decltype(source);
    with_element_type(to, [&](auto target) {
      if constexpr (is_convertible_element<From, decltype(target)>) {
        action(From{}, target);
      } else {
        throw std::logic_error("there is no conversion between these types of element");
      }
    });
  });
}

/// The element at `address`, which need be aligned only on a GPU. A signed byte becomes an unsigned one by
/// adding 128, which keeps the order of the values.
template <class From, class To>
REPRISE_HOST_DEVICE To converted_element(const std::byte* address, bool big_endian) {
  From value{};
  if (big_endian) {
    std::byte reversed[sizeof(From)];
    for (std::size_t k = 0; k < sizeof(From); ++k) reversed[k] = address[sizeof(From) - 1 - k];
    std::memcpy(&value, reversed, sizeof value);
  } else {
#ifdef __CUDA_ARCH__
    value = *reinterpret_cast<const From*>(address);
#else
    std::memcpy(&value, address, sizeof value);
#endif
  }
  if constexpr (std::is_class_v<From>) {
    return static_cast<To>(static_cast<float>(value));
  } else if constexpr (std::is_same_v<From, std::int8_t> && std::is_same_v<To, std::uint8_t>) {
    return static_cast<To>(value + 128);
  } else {
    return static_cast<To>(value);
  }
}

/// An array as exactly four axes. Those that continue each other in memory are joined, so that rows are long.
struct ElementLayout {
  static constexpr int most_axes = 4;
  /// The rows in which one of a GPU's threads copies an element. If the array is transposed, they are
  /// neighbours in memory, and so come from the cache.
  static constexpr std::int64_t rows_in_strip = 32;

  explicit ElementLayout(const ArrayView& array);

  [[nodiscard]] REPRISE_HOST_DEVICE const std::byte* row(std::int64_t number) const {
    const std::int64_t plane = number / shape[2];
    return data + plane / shape[1] * strides[0] + plane % shape[1] * strides[1] +
           number % shape[2] * strides[2];
  }

  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t strips_in_plane() const {
    return (shape[2] + rows_in_strip - 1) / rows_in_strip;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE std::int64_t strip_columns() const {
    return shape[0] * shape[1] * strips_in_plane() * shape[3];
  }

  /// Writes one of the strip_columns() to its places in a C array of the whole.
  template <class From, class To>
  REPRISE_HOST_DEVICE void copy_strip_column(std::int64_t number, To* whole) const {
    const std::int64_t strip = number / shape[3];
    const std::int64_t column = number - strip * shape[3];
    const std::int64_t top = strip % strips_in_plane() * rows_in_strip;
    const std::int64_t first_row = strip / strips_in_plane() * shape[2] + top;
    const std::byte* const from = row(first_row) + column * strides[3];
    To* const to = whole + first_row * shape[3] + column;
    for (std::int64_t k = 0; k < rows_in_strip && top + k < shape[2]; ++k)
      to[k * shape[3]] = converted_element<From, To>(from + k * strides[2], big_endian);
  }

  const std::byte* data;
  std::int64_t shape[most_axes]{1, 1, 1, 1};
  std::int64_t strides[most_axes]{};
  bool big_endian;
};

}  // namespace reprise
