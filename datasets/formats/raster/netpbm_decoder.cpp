// PBM, PGM and PPM: a magic number, the width, the height and the value of white, then samples as text or as
// bytes. Netpbm's own library reports a bad file through global state, so threads cannot share it.
#include <cstring>
#include <fstream>
#include <limits>

#include "datasets/formats/raster/decoders.hpp"

namespace reprise {
namespace {

class NetpbmDecoder final : public Decoder {
 public:
  explicit NetpbmDecoder(const Path& path) : Decoder(path), file_(path, std::ios::binary) { describe_page(); }

  // A file may hold several pictures, each with its header. Anything else that follows the first is ignored.
  bool skip_page() override {
    if (!described_) describe_page();
    if (!at_end_of_page_) pass_samples();
    described_ = false;
    const auto start = (file_ >> std::ws).tellg();
    const bool found = file_.get() == 'P' && file_.peek() >= '1' && file_.peek() <= '6';
    file_.seekg(start);
    return found;
  }

  void require_room_for_page() const override {
    const double least_bytes =
        static_cast<double>(page_.pixels()) * page_.channels.count * (as_text_ ? 1 : page_.bits / 8.0);
    if (least_bytes > static_cast<double>(std::filesystem::file_size(path_)))
      fail_as("the file is truncated");
  }

 private:
  void describe_page() override {
    page_ = {};
    described_ = true;
    at_end_of_page_ = false;
    const int kind = file_.ignore().get();
    as_text_ = kind <= '3';
    if (kind == '3' || kind == '6') page_.channels = {3, true};
    page_.width = number();
    page_.height = number();
    if (kind == '1' || kind == '4') {
      page_.set_bits(1);
    } else {
      const unsigned white = number();
      if (white == 0 || white > 65535) fail_as("its value for white is not from 1 to 65535");
      page_.set_bits(white > 255 ? 16 : 8);
      page_.white = white;
    }
    require_page_limits();
  }

  [[noreturn]] void fail_as(const std::string& cause) const {
    fail("cannot be read as PBM, PGM or PPM: " + cause);
  }

  void pass_samples() {
    const std::size_t length = std::size_t{page_.width} * page_.channels.count;
    if (as_text_) {
      for (std::size_t k = 0; k < length * page_.height; ++k) next_as_text();
      return;
    }
    const std::size_t bytes = (length * page_.bits + 7) / 8 * page_.height;
    skip_end_of_header(bytes);
    file_.seekg(static_cast<std::streamoff>(bytes), std::ios::cur);
  }

  unsigned next_as_text() { return page_.bits == 1 ? digit() : number(); }

  void decode(std::byte* samples) override {
    require_room_for_page();
    at_end_of_page_ = true;
    const std::size_t length = std::size_t{page_.width} * page_.channels.count;

    std::vector<std::byte> row((length * page_.bits + 7) / 8);
    if (!as_text_) skip_end_of_header(row.size() * page_.height);
    for (std::size_t y = 0; y < page_.height; ++y) {
      if (!as_text_ && !file_.read(reinterpret_cast<char*>(row.data()), std::ssize(row)))
        fail_as("the file is truncated");
      for (std::size_t k = 0; k < length; ++k, samples += page_.stored.bytes) {
        unsigned value = as_text_ ? next_as_text() : packed_sample(row.data(), k, page_.bits);
        if (value > page_.white) fail_as("a sample is above its value for white");
        if (page_.bits == 1) value = 1 - value;  // PBM alone stores ink.
        std::memcpy(samples, &value, page_.stored.bytes);
      }
    }
  }

  void skip_comments() {
    while ((file_ >> std::ws).peek() == '#') file_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
  }

  unsigned number() {
    skip_comments();
    unsigned value = 0;
    if (file_.peek() == '-' || !(file_ >> value))
      fail_as(file_.eof() ? "the file is truncated" : "it has something else where a whole number belongs");
    return value;
  }

  // Those of PBM need nothing between them.
  unsigned digit() {
    skip_comments();
    const int letter = file_.get();
    if (!file_) fail_as("the file is truncated");
    return letter - '0';
  }

  // One byte by the standard. Some programs write CR LF, which the file's length gives away.
  void skip_end_of_header(std::size_t data_bytes) {
    if (file_.get() == '\r' && file_.peek() == '\n' &&
        std::filesystem::file_size(path_) - static_cast<std::size_t>(file_.tellg()) > data_bytes)
      file_.ignore();
  }

  std::ifstream file_;
  bool as_text_ = false;
  bool described_ = false;
  bool at_end_of_page_ = false;
};

}  // namespace

std::unique_ptr<Decoder> netpbm_decoder(const Path& path) { return std::make_unique<NetpbmDecoder>(path); }

}  // namespace reprise
