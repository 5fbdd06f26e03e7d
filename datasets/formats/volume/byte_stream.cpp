#include "datasets/formats/volume/byte_stream.hpp"

#include <bzlib.h>
#include <zlib.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstring>
#include <span>
#include <vector>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

class RawStream final : public ByteStream {
 public:
  using ByteStream::ByteStream;

  std::size_t read_some(std::byte* bytes, std::size_t count) override {
    return file_.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)).gcount();
  }
  void skip(std::uint64_t count) override { file_.seekg(static_cast<std::streamoff>(count), std::ios::cur); }
};

enum class Progress : char { Going, Ended, Damaged };

struct Inflater : z_stream {
  static constexpr char first_byte = '\x1f';

  Inflater() : z_stream{} {
    constexpr int either_wrapping = 32;
    if (inflateInit2(this, MAX_WBITS + either_wrapping) != Z_OK) throw std::bad_alloc();
  }
  Inflater(const Inflater&) = delete;
  Inflater& operator=(const Inflater&) = delete;
  ~Inflater() { inflateEnd(this); }

  Progress step() {
    const int status = inflate(this, Z_NO_FLUSH);
    if (status == Z_STREAM_END) return Progress::Ended;
    return status == Z_OK || status == Z_BUF_ERROR ? Progress::Going : Progress::Damaged;
  }
};

struct Bunzipper : bz_stream {
  static constexpr char first_byte = 'B';

  Bunzipper() : bz_stream{} {
    if (BZ2_bzDecompressInit(this, 0, 0) != BZ_OK) throw std::bad_alloc();
  }
  Bunzipper(const Bunzipper&) = delete;
  Bunzipper& operator=(const Bunzipper&) = delete;
  ~Bunzipper() { BZ2_bzDecompressEnd(this); }

  Progress step() {
    const int status = BZ2_bzDecompress(this);
    return status == BZ_OK ? Progress::Going
                           : (status == BZ_STREAM_END ? Progress::Ended : Progress::Damaged);
  }
};

// Parallel compressors write several members, one after another.
template <class Codec>
class CompressedStream final : public ByteStream {
 public:
  using ByteStream::ByteStream;

  std::size_t read_some(std::byte* bytes, std::size_t count) override {
    std::size_t done = 0;
    while (done < count) {
      if (waiting_.empty())
        waiting_ = std::span(buffer_).first(file_.read(buffer_.data(), std::ssize(buffer_)).gcount());
      if (!codec_) {
        if (waiting_.empty() || waiting_[0] != Codec::first_byte) break;
        codec_ = std::make_unique<Codec>();
      }
      const auto room = static_cast<unsigned>(std::min<std::size_t>(count - done, 1 << 30));
      codec_->next_in = reinterpret_cast<decltype(Codec::next_in)>(waiting_.data());
      codec_->avail_in = waiting_.size();
      codec_->next_out = reinterpret_cast<decltype(Codec::next_out)>(bytes + done);
      codec_->avail_out = room;
      const Progress progress = codec_->step();
      if (progress == Progress::Damaged) fail("its compressed data are damaged");
      if (progress == Progress::Going && waiting_.empty() && codec_->avail_out == room)
        fail("the file is truncated");
      done += room - codec_->avail_out;
      waiting_ = waiting_.last(codec_->avail_in);
      if (progress == Progress::Ended) codec_.reset();
    }
    return done;
  }

  void verify() override {
    for (std::vector<std::byte> rest(1 << 16); codec_;) read_some(rest.data(), rest.size());
  }

 private:
  std::vector<char> buffer_ = std::vector<char>(1 << 16);
  std::span<char> waiting_;
  std::unique_ptr<Codec> codec_ = std::make_unique<Codec>();  // Null between members.
};

class TextStream final : public ByteStream {
 public:
  using ByteStream::ByteStream;

  std::size_t read_some(std::byte* bytes, std::size_t count) override {
    std::size_t done = 0;
    for (; done + sizeof(double) <= count && next_word(); done += sizeof(double)) {
      double value = 0;
      const char* const end = word_.data() + word_.size();
      const auto [stop, error] = std::from_chars(word_.data() + (word_[0] == '+' ? 1 : 0), end, value);
      if (error != std::errc{} || stop != end) fail("has something other than a number among its voxels");
      std::memcpy(bytes + done, &value, sizeof value);
    }
    return done;
  }

 private:
  bool next_word() {
    word_.clear();
    for (char letter = 0; word_.size() < 400 && file_.get(letter);) {
      if (letter != ',' && std::isspace(static_cast<unsigned char>(letter)) == 0) {
        word_ += letter;
      } else if (!word_.empty()) {
        break;
      }
    }
    return !word_.empty();
  }

  std::string word_;
};

}  // namespace

ByteStream::ByteStream(const Path& path, std::uint64_t start) : path_(path), file_(path, std::ios::binary) {
  file_.seekg(static_cast<std::streamoff>(start));
}

void ByteStream::fail(const std::string& cause) const { throw InputError(path_.string() + ": " + cause); }

void ByteStream::read(std::byte* bytes, std::size_t count) {
  if (read_some(bytes, count) < count) fail("the file is truncated");
}

void ByteStream::skip(std::uint64_t count) {
  for (std::vector<std::byte> unused(1 << 16); count > 0;) {
    const std::size_t part = std::min<std::uint64_t>(count, unused.size());
    read(unused.data(), part);
    count -= part;
  }
}

std::unique_ptr<ByteStream> open_stream(const Path& path, std::uint64_t start, Encoding encoding) {
  if (encoding == Encoding::Deflate) return std::make_unique<CompressedStream<Inflater>>(path, start);
  if (encoding == Encoding::Bzip2) return std::make_unique<CompressedStream<Bunzipper>>(path, start);
  if (encoding == Encoding::Text) return std::make_unique<TextStream>(path, start);
  return std::make_unique<RawStream>(path, start);
}

double largest_expansion(Encoding encoding) {
  // Deflate's longest match, of 258 bytes, takes two bits at the least.
  if (encoding == Encoding::Deflate) return 258 * 4;
  // A block of bzip2 holds at most 46 MB of one repeated byte, and its header alone takes ten bytes.
  if (encoding == Encoding::Bzip2) return 5e6;
  // One digit becomes a double.
  if (encoding == Encoding::Text) return sizeof(double);
  return 1;
}

bool is_gzipped(const Path& path) { return read_start(path, 3) == "\x1f\x8b\x08"; }

std::string read_expanded_start(const Path& path, std::size_t count) {
  std::string start(count, '\0');
  const auto stream = open_stream(path, 0, is_gzipped(path) ? Encoding::Deflate : Encoding::Raw);
  start.resize(stream->read_some(reinterpret_cast<std::byte*>(start.data()), count));
  return start;
}

}  // namespace reprise
