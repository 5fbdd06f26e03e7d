#include "harness/device/views.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <numeric>

#include "harness/device/elements.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

std::vector<std::int64_t> strides_without_gaps(const ArrayView& array) {
  std::vector<std::int64_t> strides(array.shape.size());
  std::exclusive_scan(array.shape.rbegin(), array.shape.rend(), strides.rbegin(),
                      static_cast<std::int64_t>(size_of(array.type)), std::multiplies{});
  return strides;
}

}  // namespace

std::size_t size_of(ElementType type) {
  return with_element_type(type, [](auto element) { return sizeof element; });
}

bool is_real(ElementType type) { return type >= ElementType::Float16; }

std::int64_t element_count(const ArrayView& array) {
  return std::reduce(array.shape.begin(), array.shape.end(), std::int64_t{1}, std::multiplies{});
}

std::string shape_in_words(const ArrayView& array) {
  return fmt::format("({})", fmt::join(array.shape, ", "));
}

ArrayView checked_view(ArrayView array, const std::string& name, int fewest_axes, int most_axes,
                       const std::string& axes) {
  const auto is_negative = [](std::int64_t length) { return length < 0; };
  if (std::ssize(array.shape) < fewest_axes || std::ssize(array.shape) > most_axes ||
      std::ranges::any_of(array.shape, is_negative))
    throw InputError(fmt::format("{} has the shape {}, but must be {}", name, shape_in_words(array), axes));
  if (array.strides.empty()) array.strides = strides_without_gaps(array);
  if (array.strides.size() != array.shape.size()) throw InputError(name + " needs one stride for each axis");
  if (array.data == nullptr && element_count(array) > 0) throw InputError(name + " has a null pointer");
  return array;
}

ArrayView sliced(ArrayView array, int axis, std::int64_t first, std::int64_t count, std::int64_t step) {
  array.data = static_cast<const std::byte*>(array.data) + first * array.strides[axis];
  array.shape[axis] = count;
  array.strides[axis] *= step;
  return array;
}

ArrayView thinned(const ArrayView& array, int axis, std::int64_t count) {
  const std::int64_t step = pieces(array.shape[axis], count);
  return sliced(array, axis, step / 2, pieces(array.shape[axis] - step / 2, step), step);
}

ArrayView permuted(const ArrayView& array, const std::vector<int>& order) {
  ArrayView moved = array;
  for (std::size_t k = 0; k < order.size(); ++k) {
    moved.shape[k] = array.shape[order[k]];
    moved.strides[k] = array.strides[order[k]];
  }
  return moved;
}

ArrayView with_new_axis(ArrayView array, int axis) {
  array.shape.insert(array.shape.begin() + axis, 1);
  array.strides.insert(array.strides.begin() + axis, 0);
  return array;
}

bool is_plain(const ArrayView& array, ElementType type) {
  const std::vector<std::int64_t> plain = strides_without_gaps(array);
  for (std::size_t k = 0; k < plain.size(); ++k) {
    if (array.shape[k] > 1 && array.strides[k] != plain[k]) return false;
  }
  return array.type == type && !array.big_endian &&
         reinterpret_cast<std::uintptr_t>(array.data) % size_of(type) == 0;
}

ElementLayout::ElementLayout(const ArrayView& array)
    : data(static_cast<const std::byte*>(array.data)), big_endian(array.big_endian) {
  int axis = most_axes;
  for (auto k = std::ssize(array.shape) - 1; k >= 0; --k) {
    if (array.shape[k] == 1) continue;
    if (axis < most_axes && array.strides[k] == shape[axis] * strides[axis]) {
      shape[axis] *= array.shape[k];
      continue;
    }
    if (--axis < 0) throw std::logic_error("an array has too many axes to be copied");
    shape[axis] = array.shape[k];
    strides[axis] = array.strides[k];
  }
}

}  // namespace reprise
