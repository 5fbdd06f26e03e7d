#include "harness/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>
#include <set>
#include <vector>

namespace reprise {

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  state_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), state_);
  return *this;
}

Digest& Digest::add_file(const Path& path) {
  if (std::error_code unreachable; std::filesystem::is_directory(path, unreachable)) {
    for (const Path& entry : std::set<Path>(std::filesystem::directory_iterator(path), {})) {
      if (std::filesystem::is_regular_file(entry)) add(entry.filename().string()).add_file(entry);
    }
    return *this;
  }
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
