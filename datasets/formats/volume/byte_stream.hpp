// The bytes of a file in order, expanded as they are read. Every failure is an InputError that names the
// file.
#pragma once

#include <cstdint>
#include <fstream>
#include <memory>

#include "support/files.hpp"

namespace reprise {

enum class Encoding : char {
  Raw,
  Deflate,  ///< In gzip's or zlib's wrapping.
  Bzip2,
  Text  ///< Numbers between spaces or commas. The stream gives a double for each.
};

class ByteStream {
 public:
  ByteStream(const Path& path, std::uint64_t start);
  ByteStream(const ByteStream&) = delete;
  ByteStream& operator=(const ByteStream&) = delete;
  virtual ~ByteStream() = default;

  /// Returns how many bytes it gave, which is less than `count` only at the end of the data.
  virtual std::size_t read_some(std::byte* bytes, std::size_t count) = 0;
  void read(std::byte* bytes, std::size_t count);
  virtual void skip(std::uint64_t count);
  /// Reads on to the checksum of compressed data, which is the only sure sign of damage.
  virtual void verify() {}

 protected:
  [[noreturn]] void fail(const std::string& cause) const;

  Path path_;
  std::ifstream file_;
};

/// The encoded data begin at byte `start`.
std::unique_ptr<ByteStream> open_stream(const Path& path, std::uint64_t start, Encoding encoding);

/// The most bytes that one byte of a file can become.
double largest_expansion(Encoding encoding);

bool is_gzipped(const Path& path);
/// The first bytes of a file that may be gzipped, or as many as there are.
std::string read_expanded_start(const Path& path, std::size_t count);

}  // namespace reprise
