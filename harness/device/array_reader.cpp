#include "harness/device/array_reader.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <limits>
#include <span>

#include "harness/device/elements.hpp"

namespace reprise {
namespace {

// The usual layouts get loops of their own, which the compiler turns into vector code.
template <class From, class To>
void convert_run(const std::byte* from, std::int64_t stride, bool big_endian, std::int64_t count,
                 To* __restrict to) {
  const auto convert = [&](auto step, auto is_swapped) {
    for (std::int64_t k = 0; k < count; ++k) to[k] = converted_element<From, To>(from + k * step, is_swapped);
  };
  constexpr std::integral_constant<std::int64_t, sizeof(From)> adjacent;
  if (stride != adjacent) return convert(stride, big_endian);
  if (big_endian) return convert(adjacent, std::true_type{});
  if constexpr (std::is_same_v<From, To>) {
    std::memcpy(to, from, count * sizeof(To));
  } else {
    convert(adjacent, std::false_type{});
  }
}

template <class T>
bool are_within(const void* data, std::int64_t count, double low, double high) {
  const T* const values = static_cast<const T*>(data);
  int outside = 0;
#pragma omp parallel for reduction(| : outside) if (count > 1 << 16)
  for (std::int64_t k = 0; k < count; ++k)
    outside |= static_cast<int>(!(values[k] >= low)) | static_cast<int>(!(values[k] <= high));
  return outside == 0;
}

double median_or_zero(std::vector<double> values) {
  if (values.empty()) return 0;
  const auto middle = values.begin() + std::ssize(values) / 2;
  std::ranges::nth_element(values, middle);
  return *middle;
}

}  // namespace

void convert_elements(const ArrayView& array, std::int64_t first, std::int64_t count, ElementType type,
                      void* to) {
  constexpr std::int64_t piece = 1 << 15;
  const ElementLayout layout(array);
  const std::int64_t row_length = layout.shape[3];
  with_conversion(array.type, type, [&]<class From, class To>(From, To) {
#pragma omp parallel for if (count > 2 * piece)
    for (std::int64_t start = 0; start < count; start += piece) {
      for (std::int64_t done = start, end = std::min(start + piece, count); done < end;) {
        const std::int64_t column = (first + done) % row_length;
        const std::int64_t length = std::min(row_length - column, end - done);
        convert_run<From, To>(layout.row((first + done) / row_length) + column * layout.strides[3],
                              layout.strides[3], layout.big_endian, length, static_cast<To*>(to) + done);
        done += length;
      }
    }
  });
}

gpu::OnDevice<gpu::Copier>& ArrayReader::copier(int number) {
  if (!copier_ || copier_->number() != number) copier_.emplace(number, gpu::make_copier);
  return *copier_;
}

ArrayView ArrayReader::place(const ArrayView& array, ElementType type, Processor processor) {
  ArrayView plain{.data = array.data, .type = type, .shape = array.shape};
  link_s_ = 0;
  if (processor.is_gpu) {
    if (array.gpu && array.gpu != processor.number)
      throw InputError(
          fmt::format("an array is on GPU {}, but the work is on GPU {}", *array.gpu, processor.number));
    plain.gpu = processor.number;
    const gpu::Copier::Placed placed =
        copier(processor.number).with([&](gpu::Copier& own) { return own.on_gpu(array, type); });
    plain.data = placed.data;
    link_s_ = placed.link_s;
  } else if (array.gpu || !is_plain(array, type)) {
    if (const std::size_t bytes = element_count(array) * size_of(type); bytes > on_host_.size()) {
      require_memory(static_cast<double>(bytes), "pass a smaller array");
      on_host_ = HostArray<std::byte>(bytes);
    }
    copy_to_host(array, type, on_host_.data());
    plain.data = on_host_.data();
  }
  return plain;
}

void ArrayReader::copy_to_gpu(const ArrayView& array, int number, void* to) {
  copier(number).with([&](gpu::Copier& own) { own.copy_to_gpu(array, to); });
}

void ArrayReader::copy_to_host(const ArrayView& array, ElementType type, void* to) {
  if (array.gpu) {
    copier(*array.gpu).with([&](gpu::Copier& own) { own.copy_to_host(array, type, to); });
  } else {
    convert_elements(array, 0, element_count(array), type, to);
  }
}

std::vector<double> ArrayReader::values_of(const ArrayView& array) {
  std::vector<double> values(element_count(array));
  copy_to_host(array, ElementType::Float64, values.data());
  return values;
}

bool ArrayReader::is_within(const ArrayView& plain, double low, double high) {
  if (plain.gpu)
    return copier(*plain.gpu).with([&](gpu::Copier& own) { return own.is_within(plain, low, high); });
  const auto check = plain.type == ElementType::Float32 ? are_within<float> : are_within<double>;
  return check(plain.data, element_count(plain), low, high);
}

void ArrayReader::require_single_precision(const ArrayView& array, const std::string& name) {
  if (size_of(array.type) < sizeof(float) || array.type == ElementType::Float32) return;
  ArrayView stretch = array;
  for (int axis = 0; axis < std::ssize(array.shape); ++axis) {
    const std::int64_t length =
        std::min<std::int64_t>(array.shape[axis], axis + 1 == std::ssize(array.shape) ? 4096 : 1);
    stretch = sliced(stretch, axis, (array.shape[axis] - length) / 2, length);
  }
  std::vector<double> values = values_of(stretch);
  std::erase_if(values, [](double value) { return !std::isfinite(value); });
  // The far tails of a simulated pulse or star are too small for a float, and are as good as 0 beside its
  // peak.
  constexpr double smallest = std::numeric_limits<float>::min();
  if (std::ranges::any_of(values, [](double value) { return std::abs(value) > 1e20 * smallest; }))
    std::erase_if(values, [](double value) { return std::abs(value) < smallest; });
  std::vector<double> steps;
  std::vector<double> errors;
  for (std::size_t k = 1; k < values.size(); ++k) {
    if (values[k] == values[k - 1]) continue;
    steps.push_back(std::abs(values[k] - values[k - 1]));
    errors.push_back(std::abs(values[k] - static_cast<float>(values[k])));
  }
  if (const double step = median_or_zero(steps); median_or_zero(errors) > step / 20)
    throw InputError(fmt::format(
        "{} has values near {:.3g} that vary by {:.3g}, which single precision cannot hold; subtract their "
        "mean, or scale them",
        name, median_or_zero(values), step));
}

}  // namespace reprise
