// The caller's own arrays, on the host or on a GPU, as the libraries take them.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace reprise {

enum class ElementType : char {
  Bool,  ///< One byte, which is true unless it is 0.
  UInt8,
  Int8,
  UInt16,
  Int16,
  UInt32,
  Int32,
  UInt64,
  Int64,
  Float16,
  BFloat16,
  Float32,
  Float64,
};

/// A view of an array. A call only reads it, and has finished with it by the time that it returns.
struct ArrayView {
  const void* data = nullptr;  ///< The element whose indices are all 0.
  ElementType type = ElementType::Float32;
  std::vector<std::int64_t> shape;  ///< As in C and NumPy, so an image is {rows, columns}.
  /// The bytes from one element to the next along each axis, which may be negative. If this is empty, the
  /// last axis runs fastest and there are no gaps.
  std::vector<std::int64_t> strides;
  bool big_endian = false;
  std::optional<int> gpu;  ///< The GPU that holds the array. It is empty for the host's memory.
  /// A cudaStream_t of that GPU. The array is read after the work that this stream holds.
  void* stream = nullptr;
};

/// What every call that takes an ArrayView says about itself.
struct RunInfo {
  std::string variant;             ///< "cpu-tuned" or "cuda-tuned".
  std::vector<std::string> notes;  ///< What was assumed or left out.
  double engine_s = 0;             ///< The time of the work itself. docs/python.md says what that holds.
};

}  // namespace reprise
