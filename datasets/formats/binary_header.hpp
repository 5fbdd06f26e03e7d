#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <string>

namespace reprise {

/// The fields of a header, by their offsets. Bytes past its end read as 0.
struct BinaryHeader {
  std::string bytes;
  bool big_endian = false;

  template <class T>
  [[nodiscard]] T at(std::size_t offset) const {
    std::array<char, sizeof(T)> field{};
    if (offset < bytes.size()) bytes.copy(field.data(), field.size(), offset);
    if (big_endian) std::ranges::reverse(field);
    return std::bit_cast<T>(field);
  }

  [[nodiscard]] bool has(std::size_t offset, std::string_view text) const {
    return offset <= bytes.size() && std::string_view(bytes).substr(offset).starts_with(text);
  }
};

}  // namespace reprise
