#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <type_traits>

#include "support/files.hpp"

namespace reprise {

/// A fingerprint of a sequence of values (XXH3, chained). It tells inputs apart; it is not cryptographic.
class Digest {
 public:
  Digest& add_bytes(std::span<const std::byte> bytes);

  /// A number, or a contiguous range of values that have no padding.
  template <class T>
  Digest& add(const T& value) {
    if constexpr (std::is_arithmetic_v<T>) {
      return add_bytes(std::as_bytes(std::span(&value, 1)));
    } else {
      return add_bytes(std::as_bytes(std::span(value)));
    }
  }

  /// Of a folder, the names and contents of the files directly in it.
  Digest& add_file(const Path& path);

  [[nodiscard]] std::string hex() const;

 private:
  std::uint64_t state_ = 0;
};

}  // namespace reprise
