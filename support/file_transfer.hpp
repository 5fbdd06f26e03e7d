// Whole reads and writes at a given place in a file. Several threads may make them through one descriptor.
#pragma once

#include <cerrno>
#include <span>
#include <type_traits>

#include "support/file_descriptor.hpp"

namespace reprise {

/// `transfer` is pread or pwrite, which may each do only a part. Returns 0, or the cause of the failure,
/// which is ENODATA if the file ends too soon.
template <class Transfer, class T>
int transfer_all(Transfer transfer, const FileDescriptor& file, std::span<T> values, off_t offset) {
  using Byte = std::conditional_t<std::is_const_v<T>, const char, char>;
  auto* next = reinterpret_cast<Byte*>(values.data());
  for (std::size_t left = values.size_bytes(); left > 0;) {
    const ssize_t count = transfer(file.number(), next, left, offset);
    if (count <= 0) return count < 0 ? errno : ENODATA;
    next += count;
    offset += count;
    left -= count;
  }
  return 0;
}

}  // namespace reprise
