#include "harness/digest.hpp"

#include <fmt/core.h>
#include <xxhash.h>

#include <fstream>
#include <vector>

namespace reprise {

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  state_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), state_);
  return *this;
}

Digest& Digest::add_file(const Path& path) {
  require_readable(path);
  std::ifstream file(path, std::ios::binary);
  std::vector<char> block(std::size_t{1} << 20U);
  while (file.read(block.data(), std::ssize(block)) || file.gcount() > 0) {
    add(std::span(block).first(file.gcount()));
  }
  return *this;
}

std::string Digest::hex() const { return fmt::format("{:016x}", state_); }

}  // namespace reprise
