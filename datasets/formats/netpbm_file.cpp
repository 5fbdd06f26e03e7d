// PGM and PPM: a magic number, the width, the height and the value of white, then samples as text or as
// bytes.
#include <algorithm>
#include <fstream>
#include <limits>

#include "datasets/formats/photograph.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

class NetpbmReader {
 public:
  explicit NetpbmReader(const Path& path) : path_(path), file_(path, std::ios::binary) {}

  Photograph read() {
    const int kind = file_.ignore().get();
    const bool as_text = kind == '2' || kind == '3';
    const int channels = kind == '3' || kind == '6' ? 3 : 1;
    const unsigned width = number();
    const unsigned height = number();
    const unsigned white = number();
    if (white == 0 || white > 65535) fail("its value for white is not from 1 to 65535");
    require_photograph_limits(path_, width, height);
    if (std::uintmax_t{width} * height > std::filesystem::file_size(path_)) fail("the file is truncated");
    Photograph photograph(path_, width, height);
    std::vector<unsigned> row(std::size_t{width} * channels);
    std::vector<unsigned char> bytes(row.size() * (white > 255 ? 2 : 1));
    if (!as_text) skip_end_of_header(bytes.size() * height);
    for (int y = 0; y < photograph.height; ++y) {
      if (!as_text && !file_.read(reinterpret_cast<char*>(bytes.data()), std::ssize(bytes)))
        fail("the file is truncated");
      for (std::size_t k = 0; k < row.size(); ++k)
        row[k] = as_text ? number() : (white > 255 ? bytes[2 * k] * 256U + bytes[2 * k + 1] : bytes[k]);
      if (std::ranges::max(row) > white) fail("a sample is above its value for white");
      photograph.set_row(y, row.data(), channels, channels == 3, white);
    }
    return photograph;
  }

 private:
  [[noreturn]] void fail(const std::string& cause) const {
    throw InputError(path_.string() + ": cannot be read as PGM or PPM: " + cause);
  }

  unsigned number() {
    while ((file_ >> std::ws).peek() == '#') file_.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    unsigned value = 0;
    if (file_.peek() == '-' || !(file_ >> value))
      fail(file_.eof() ? "the file is truncated" : "it has something else where a whole number belongs");
    return value;
  }

  // One byte by the standard. Some programs write CR LF, which the file's length gives away.
  void skip_end_of_header(std::size_t data_bytes) {
    if (file_.get() == '\r' && file_.peek() == '\n' &&
        std::filesystem::file_size(path_) - static_cast<std::size_t>(file_.tellg()) > data_bytes)
      file_.ignore();
  }

  Path path_;
  std::ifstream file_;
};

}  // namespace

Photograph read_netpbm(const Path& path) { return NetpbmReader(path).read(); }

}  // namespace reprise
