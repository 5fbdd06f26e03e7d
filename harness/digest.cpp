#include "harness/digest.hpp"

#include <fmt/format.h>
#include <xxhash.h>

#include <fstream>
#include <set>
#include <vector>

#include "support/text.hpp"

namespace reprise {
namespace {

std::set<Path> files_in(const Path& folder) {
  std::set<Path> files(std::filesystem::directory_iterator(folder), {});
  std::erase_if(files, [](const Path& entry) { return !std::filesystem::is_regular_file(entry); });
  return files;
}

}  // namespace

Digest& Digest::add_bytes(std::span<const std::byte> bytes) {
  state_ = XXH3_64bits_withSeed(bytes.data(), bytes.size(), state_);
  return *this;
}

Digest& Digest::add_file(const Path& path) {
  if (std::error_code unreachable; std::filesystem::is_directory(path, unreachable)) {
    for (const Path& file : files_in(path)) add(file.filename().string()).add_file(file);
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

std::string digest_of_input(const Path& path) {
  if (std::error_code unreachable; !std::filesystem::is_directory(path, unreachable))
    return Digest().add_file(path).hex();
  Digest digest;
  for (const Path& file : files_in(path)) {
    const std::string name = lower_case(file.filename());
    if (!name.starts_with('.') && name != "thumbs.db" && name != "desktop.ini")
      digest.add(file.filename().string()).add_file(file);
  }
  return digest.hex();
}

}  // namespace reprise
