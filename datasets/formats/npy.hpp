#pragma once

#include <ranges>
#include <span>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/host_array.hpp"

namespace reprise {

/// An array in C's order. `type` is NumPy's name, such as "<f4". Throws InputError.
void write_npy(const Path& path, const std::string& type, const std::vector<std::size_t>& shape,
               std::span<const std::byte> values);

using ArrayShape = std::vector<std::size_t>;

/// The same for a contiguous range of numbers.
template <std::ranges::contiguous_range Values>
void write_npy(const Path& path, const ArrayShape& shape, const Values& values) {
  using Number = std::ranges::range_value_t<Values>;
  const std::string kind = std::is_floating_point_v<Number> ? "<f" : (std::is_signed_v<Number> ? "<i" : "<u");
  write_npy(path, kind + std::to_string(sizeof(Number)), shape, std::as_bytes(std::span(values)));
}

/// As the first side of a shape, this stands for any number of rows.
constexpr std::size_t any_rows = -1;

/// Reads an array of any type, order and byte order, and gives its values in C's order. Apart from axes of
/// length 1, it must have this shape. `Real` is float or double. Throws InputError.
template <class Real>
HostArray<Real> read_npy(const Path& path, const ArrayShape& shape);

}  // namespace reprise
