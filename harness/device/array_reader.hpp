// From a caller's array, of any type and layout and in any memory, to the plain array that an engine reads.
#pragma once

#include <optional>
#include <reprise/common.hpp>

#include "harness/device/gpu_copier.hpp"
#include "harness/device/on_device.hpp"
#include "harness/device/views.hpp"
#include "support/host_array.hpp"

namespace reprise {

/// Converts `count` elements of an array on the host, from number `first` in C's order, on all threads.
void convert_elements(const ArrayView& array, std::int64_t first, std::int64_t count, ElementType type,
                      void* to);

/// It keeps its buffers from one call to the next. Each call reads an array on a GPU after the work on that
/// array's stream, and has finished when it returns. All views must have come from checked_view().
class ArrayReader {
 public:
  /// The elements as a plain array of `type`, in the processor's memory. That is the array itself if it is
  /// one already, and otherwise a copy, which lasts until the next call of this function. On a GPU it starts
  /// at a multiple of 16 bytes. Throws InputError if the array is on another GPU, and Unavailable.
  ArrayView place(const ArrayView& array, ElementType type, Processor processor);

  /// The seconds for which the last call of place() kept the link to a GPU busy. That leaves out converting
  /// the array, and copying it into pinned memory.
  [[nodiscard]] double link_s() const { return link_s_; }

  /// Writes an array on the host to the memory of GPU `number`, as a plain array of its own type.
  void copy_to_gpu(const ArrayView& array, int number, void* to);

  /// Writes the elements to the host's memory, as a plain array of `type`.
  void copy_to_host(const ArrayView& array, ElementType type, void* to);

  /// The same into a new vector, for a small part of an array.
  std::vector<double> values_of(const ArrayView& array);

  /// Whether every element of a result of place() is a number from `low` to `high`. It must hold reals.
  bool is_within(const ArrayView& plain, double low, double high);

  /// Throws InputError, which starts with `name`, if single precision would lose the noise along the last
  /// axis. It judges by a stretch in the middle of the array.
  void require_single_precision(const ArrayView& array, const std::string& name);

 private:
  gpu::OnDevice<gpu::Copier>& copier(int number);

  HostArray<std::byte> on_host_;
  double link_s_ = 0;
  std::optional<gpu::OnDevice<gpu::Copier>> copier_;
};

}  // namespace reprise
