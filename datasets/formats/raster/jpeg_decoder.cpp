// JPEG, through libjpeg.
#include <algorithm>
#include <cstdio>
#include <fstream>
#include <utility>

// clang-format off: it needs <cstdio> first.
#include <jpeglib.h>
#include <jerror.h>
// clang-format on

#include "datasets/formats/raster/decoders.hpp"
#include "datasets/formats/raster/orientation.hpp"

namespace reprise {
namespace {

class JpegDecoder final : public Decoder {
 public:
  explicit JpegDecoder(const Path& path) : Decoder(path), file_(std::fopen(path.c_str(), "rb"), std::fclose) {
    if (!file_) fail("cannot be opened");
    jpeg_.err = jpeg_std_error(&errors_);
    errors_.error_exit = on_error;
    errors_.emit_message = on_warning;
    jpeg_.client_data = this;
    jpeg_create_decompress(&jpeg_);
    jpeg_stdio_src(&jpeg_, file_.get());
    bytes_left_ = length_without_padding();
    fill_from_file_ = std::exchange(jpeg_.src->fill_input_buffer, fill_buffer);
    jpeg_save_markers(&jpeg_, JPEG_APP0 + 1, 0xffff);
    jpeg_read_header(&jpeg_, TRUE);
    page_.width = jpeg_.image_width;
    page_.height = jpeg_.image_height;
    if (jpeg_.num_components > 1) page_.channels = {.count = 3, .rgb = true, .lossy = true};
    if (jpeg_.num_components == 2 || jpeg_.num_components > 4) fail("has channels that are not colours");
    if (jpeg_.density_unit == 1 || jpeg_.density_unit == 2)
      page_.resolution = {1.0 * jpeg_.X_density, 1.0 * jpeg_.Y_density,
                          jpeg_.density_unit == 1 ? "inch" : "cm"};
    take_orientation();
    require_page_limits();
  }

  void prefer_grey() override {
    if (is_cmyk()) return;
    jpeg_.out_color_space = JCS_GRAYSCALE;
    page_.channels = {};
  }

 private:
  struct Decompressor : jpeg_decompress_struct {
    Decompressor() : jpeg_decompress_struct{} {}
    Decompressor(const Decompressor&) = delete;
    Decompressor& operator=(const Decompressor&) = delete;
    ~Decompressor() { jpeg_destroy_decompress(this); }
  };

  [[nodiscard]] bool is_cmyk() const { return jpeg_.num_components == 4; }

  // EXIF and XMP use the same marker, and EXIF outranks XMP.
  void take_orientation() {
    constexpr std::string_view xmp_mark = "http://ns.adobe.com/xap/1.0/";
    for (jpeg_saved_marker_ptr marker = jpeg_.marker_list; marker != nullptr; marker = marker->next) {
      const std::string_view body(reinterpret_cast<char*>(marker->data), marker->data_length);
      if (body.starts_with("Exif")) {
        page_.orientation = exif_orientation({marker->data, marker->data_length});
        return;
      }
      if (body.starts_with(xmp_mark) && body.size() > xmp_mark.size())
        page_.orientation = xmp_orientation(body.substr(xmp_mark.size() + 1));
    }
  }

  // A copy that was broken off may end in zeros, which would decode as pixels without complaint. One zero
  // after 0xFF is part of the data.
  [[nodiscard]] std::size_t length_without_padding() const {
    std::ifstream file(path_, std::ios::binary);
    std::string block;
    for (std::size_t end = std::filesystem::file_size(path_); end > 0; end -= block.size()) {
      block.assign(std::min<std::size_t>(end, 1 << 16), '\0');
      file.seekg(static_cast<std::streamoff>(end - block.size())).read(block.data(), std::ssize(block));
      if (const std::size_t last = block.find_last_not_of('\0'); last != std::string::npos)
        return end - block.size() + last + (block[last] == '\xFF' ? 2 : 1);
    }
    return 0;
  }

  // Gives libjpeg the file as if it ended where its padding starts.
  static boolean fill_buffer(j_decompress_ptr jpeg) {
    JpegDecoder& self = *static_cast<JpegDecoder*>(jpeg->client_data);
    if (self.bytes_left_ == 0 && std::fseek(self.file_.get(), 0, SEEK_END) != 0) self.fail_as_truncated();
    self.fill_from_file_(jpeg);
    if (self.ended_early_) return TRUE;
    jpeg->src->bytes_in_buffer = std::min(jpeg->src->bytes_in_buffer, self.bytes_left_);
    self.bytes_left_ -= jpeg->src->bytes_in_buffer;
    return TRUE;
  }

  void decode(std::byte* samples) override {
    jpeg_start_decompress(&jpeg_);
    const std::size_t width = page_.width;
    std::vector<JSAMPLE> inks(is_cmyk() ? 4 * width : 0);
    for (std::size_t y = 0; y < page_.height; ++y) {
      auto* const row = reinterpret_cast<JSAMPROW>(samples) + y * width * page_.channels.count;
      JSAMPROW target = is_cmyk() ? inks.data() : row;
      jpeg_read_scanlines(&jpeg_, &target, 1);
      // Files hold 255 less each ink, as Photoshop writes them.
      for (std::size_t k = 0; is_cmyk() && k < 3 * width; ++k)
        row[k] = (inks[k / 3 * 4 + k % 3] * inks[k / 3 * 4 + 3] + 127) / 255;
    }
    const bool whole = has_every_scan();
    jpeg_finish_decompress(&jpeg_);
    if (ended_early_ && !whole) fail_as_truncated();
    if (ended_early_) note("lacks JPEG's end marker, but has all of its pixels");
    if (!warning_.empty()) note("was decoded whole, with a warning: " + warning_);
  }

  // The decoder complains when a Huffman scan stops short, but not when an arithmetic one does, nor when
  // whole scans are missing.
  [[nodiscard]] bool has_every_scan() const {
    for (int k = 0; k < jpeg_.num_components; ++k) {
      if (jpeg_.comp_info[k].quant_table == nullptr) return false;
      if (jpeg_.coef_bits != nullptr && std::ranges::count(jpeg_.coef_bits[k], 0) != DCTSIZE2) return false;
    }
    return jpeg_.arith_code == FALSE;
  }

  [[noreturn]] void fail_as_truncated() const { fail("cannot be read as JPEG: the file is truncated"); }

  static JpegDecoder& owner_of(j_common_ptr jpeg) { return *static_cast<JpegDecoder*>(jpeg->client_data); }

  static std::string message_of(j_common_ptr jpeg) {
    std::array<char, JMSG_LENGTH_MAX> text{};
    jpeg->err->format_message(jpeg, text.data());
    return text.data();
  }

  [[noreturn]] static void on_error(j_common_ptr jpeg) {
    if (owner_of(jpeg).ended_early_) owner_of(jpeg).fail_as_truncated();
    if (jpeg->err->msg_code == JERR_BAD_PRECISION)
      owner_of(jpeg).fail(
          "is JPEG of " + std::to_string(owner_of(jpeg).jpeg_.data_precision) +
          " bits, which is not read; convert it with libjpeg-turbo 3, as in `djpeg -outfile out.pnm FILE`");
    owner_of(jpeg).fail("cannot be read as JPEG: " + message_of(jpeg));
  }

  // Cameras have harmless quirks. After any other warning, the decoder would invent pixels.
  static void on_warning(j_common_ptr jpeg, int level) {
    constexpr std::array quirks{JWRN_ADOBE_XFORM, JWRN_EXTRANEOUS_DATA, JWRN_JFIF_MAJOR, JWRN_NOT_SEQUENTIAL};
    if (level >= 0) return;
    if (jpeg->err->msg_code == JWRN_JPEG_EOF) {
      owner_of(jpeg).ended_early_ = true;
      return;
    }
    if (std::ranges::count(quirks, jpeg->err->msg_code) == 0) on_error(jpeg);
    owner_of(jpeg).warning_ = message_of(jpeg);
  }

  std::unique_ptr<FILE, int (*)(FILE*)> file_;
  std::size_t bytes_left_ = 0;
  boolean (*fill_from_file_)(j_decompress_ptr) = nullptr;
  std::string warning_;
  bool ended_early_ = false;
  jpeg_error_mgr errors_{};
  Decompressor jpeg_;
};

}  // namespace

std::unique_ptr<Decoder> jpeg_decoder(const Path& path) { return std::make_unique<JpegDecoder>(path); }

}  // namespace reprise
