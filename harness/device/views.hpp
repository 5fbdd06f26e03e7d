// Views of parts of an array. Nothing here reads an element, so all of it serves for a GPU's memory too.
#pragma once

#include <reprise/array.hpp>
#include <string>

namespace reprise {

std::size_t size_of(ElementType type);
bool is_real(ElementType type);

std::int64_t element_count(const ArrayView& array);

/// As in "(480, 640, 3)".
std::string shape_in_words(const ArrayView& array);

/// The same view, with its strides filled in. The functions below take only such views. Throws InputError,
/// which starts with `name`, unless it has from `fewest_axes` to `most_axes`. `axes` says what they should
/// be.
ArrayView checked_view(ArrayView array, const std::string& name, int fewest_axes, int most_axes,
                       const std::string& axes);

/// `count` places along an axis, which start at `first` and are `step` apart.
ArrayView sliced(ArrayView array, int axis, std::int64_t first, std::int64_t count, std::int64_t step = 1);

/// At most `count` places at even steps along an axis.
ArrayView thinned(const ArrayView& array, int axis, std::int64_t count);

/// Axis k of the result is axis `order[k]` of the array.
ArrayView permuted(const ArrayView& array, const std::vector<int>& order);

/// With a new axis of length 1, whose number is `axis`.
ArrayView with_new_axis(ArrayView array, int axis);

/// Whether the memory is already an aligned C array of that type.
bool is_plain(const ArrayView& array, ElementType type);

}  // namespace reprise
