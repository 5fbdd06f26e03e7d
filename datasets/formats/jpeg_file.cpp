#include <algorithm>
#include <array>
#include <cstdio>

// clang-format off: it needs <cstdio> first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "datasets/formats/photograph.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

class JpegReader {
 public:
  explicit JpegReader(const Path& path) : path_(path), bytes_(read_text_file(path)) {
    decoder_.err = jpeg_std_error(&errors_);
    errors_.error_exit = fail;
    errors_.emit_message = warn;
    decoder_.client_data = this;
    jpeg_create_decompress(&decoder_);
  }
  JpegReader(const JpegReader&) = delete;
  JpegReader& operator=(const JpegReader&) = delete;
  ~JpegReader() { jpeg_destroy_decompress(&decoder_); }

  Photograph read() {
    jpeg_mem_src(&decoder_, reinterpret_cast<const unsigned char*>(bytes_.data()), bytes_.size());
    jpeg_read_header(&decoder_, TRUE);
    if (decoder_.num_components == 4)
      throw InputError(path_.string() + ": is in CMYK; save it as RGB or grey");
    Photograph photograph(path_, decoder_.image_width, decoder_.image_height);
    decoder_.out_color_space = JCS_GRAYSCALE;
    jpeg_start_decompress(&decoder_);
    std::vector<JSAMPLE> luma(photograph.width);
    JSAMPROW row = luma.data();
    for (int y = 0; y < photograph.height; ++y) {
      jpeg_read_scanlines(&decoder_, &row, 1);
      photograph.set_row(y, row, 1, /*colour=*/false, MAXJSAMPLE);
    }
    jpeg_finish_decompress(&decoder_);
    if (!warning_.empty())
      photograph.notes.push_back(path_.string() + ": was decoded whole, with a warning: " + warning_);
    return photograph;
  }

 private:
  static JpegReader& reader_of(j_common_ptr decoder) {
    return *static_cast<JpegReader*>(decoder->client_data);
  }

  static std::string message_of(j_common_ptr decoder) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    decoder->err->format_message(decoder, text.data());
    return text.data();
  }

  [[noreturn]] static void fail(j_common_ptr decoder) {
    throw InputError(reader_of(decoder).path_.string() + ": cannot be read as JPEG: " + message_of(decoder));
  }

  // Cameras have harmless quirks. After any other warning, the decoder would invent pixels.
  static void warn(j_common_ptr decoder, int level) {
    constexpr std::array quirks{JWRN_ADOBE_XFORM, JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_NOT_SEQUENTIAL};
    if (level >= 0) return;
    if (std::ranges::count(quirks, decoder->err->msg_code) == 0) fail(decoder);
    reader_of(decoder).warning_ = message_of(decoder);
  }

  Path path_;
  std::string bytes_;
  std::string warning_;
  jpeg_error_mgr errors_{};
  jpeg_decompress_struct decoder_{};
};

}  // namespace

Photograph read_jpeg(const Path& path) { return JpegReader(path).read(); }

}  // namespace reprise
