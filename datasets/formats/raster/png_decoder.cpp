// PNG, through libpng's full interface, as the simple one corrects the gamma of 16-bit files.
#include <png.h>

#include <fstream>

#include "datasets/formats/other_formats.hpp"
#include "datasets/formats/raster/decoders.hpp"
#include "datasets/formats/raster/orientation.hpp"

namespace reprise {
namespace {

class PngDecoder final : public Decoder {
 public:
  explicit PngDecoder(const Path& path) : Decoder(path), file_(path, std::ios::binary) {
    png_.reader =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, this, on_error, [](png_structp, png_const_charp) {});
    png_.info = png_create_info_struct(png_.reader);
    if (png_.info == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_.reader, this, take_bytes);
    png_set_keep_unknown_chunks(png_.reader, PNG_HANDLE_CHUNK_ALWAYS,
                                reinterpret_cast<png_const_bytep>("acTL"), 1);
    png_read_info(png_.reader, png_.info);
    describe(png_.reader, png_.info);
    if (is_animated()) {
      note(first_frame_note);
      why_no_volume = std::string(animation_cause) + with_ffmpeg;
    }
  }

 private:
  struct Handles {
    Handles() = default;
    Handles(const Handles&) = delete;
    Handles& operator=(const Handles&) = delete;
    ~Handles() { png_destroy_read_struct(&reader, &info, nullptr); }

    png_structp reader = nullptr;
    png_infop info = nullptr;
  };

  struct LacksEnd : std::exception {};

  // The only chunk that is kept is APNG's, which starts with the number of frames.
  [[nodiscard]] bool is_animated() const {
    png_unknown_chunkp chunks = nullptr;
    return png_get_unknown_chunks(png_.reader, png_.info, &chunks) > 0 && chunks->size >= 4 &&
           png_get_uint_32(chunks->data) > 1;
  }

  void describe(png_structp png, png_infop info) {
    page_.width = png_get_image_width(png, info);
    page_.height = png_get_image_height(png, info);
    page_.set_bits(png_get_bit_depth(png, info));
    if (png_get_color_type(png, info) == PNG_COLOR_TYPE_PALETTE) {
      take_palette(png, info);
    } else if (png_get_valid(png, info, PNG_INFO_tRNS) != 0) {
      png_set_tRNS_to_alpha(png);  // This also scales smaller samples to 8 bits.
      page_.set_bits(std::max(page_.bits, 8));
    }
    png_set_packing(png);
    png_set_swap(png);
    passes_ = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    const int count = png_get_channels(png, info);
    page_.channels = {count, count >= 3, count % 2 == 0 ? Channels::Alpha::Straight : Channels::Alpha::None};
    page_.resolution = {1.0 * png_get_x_pixels_per_meter(png, info),
                        1.0 * png_get_y_pixels_per_meter(png, info), "m"};
    take_orientation();
    require_page_limits();
  }

  void take_palette(png_structp png, png_infop info) {
    png_colorp colours = nullptr;
    png_bytep alphas = nullptr;
    int count = 0;
    int with_alpha = 0;
    png_get_PLTE(png, info, &colours, &count);
    png_get_tRNS(png, info, &alphas, &with_alpha, nullptr);
    page_.palette.assign(std::size_t{1} << page_.bits, {0, 0, 0, 255});
    for (int k = 0; k < count && k < std::ssize(page_.palette); ++k)
      page_.palette[k] = {colours[k].red, colours[k].green, colours[k].blue,
                          k < with_alpha ? alphas[k] : png_byte{255}};
  }

  void take_orientation() {
    png_bytep exif = nullptr;
    png_uint_32 size = 0;
    if (png_get_eXIf_1(png_.reader, png_.info, &size, &exif) != 0)
      page_.orientation = exif_orientation({exif, size});
  }

  void decode(std::byte* samples) override {
    const std::size_t pitch = png_get_rowbytes(png_.reader, png_.info);
    // Each pass of an interlaced file adds to the rows of the one before.
    for (int pass = 0; pass < passes_; ++pass) {
      for (std::size_t y = 0; y < page_.height; ++y)
        png_read_row(png_.reader, reinterpret_cast<png_bytep>(samples + y * pitch), nullptr);
    }
    has_pixels_ = true;
    try {
      png_read_end(png_.reader, png_.info);
    } catch (const LacksEnd&) {
      note("lacks PNG's end marker, but has all of its pixels");
    }
    take_orientation();  // EXIF may follow the pixels.
  }

  [[noreturn]] static void on_error(png_structp png, png_const_charp cause) {
    static_cast<PngDecoder*>(png_get_error_ptr(png))->fail(std::string("cannot be read as PNG: ") + cause);
  }

  static void take_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    auto& self = *static_cast<PngDecoder*>(png_get_io_ptr(png));
    if (self.file_.read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count))) return;
    // Between chunks, the checksum of the pixels has been verified.
    if (self.has_pixels_ && (png_get_io_state(png) & PNG_IO_CHUNK_HDR) != 0) throw LacksEnd();
    on_error(png, "the file is truncated");
  }

  std::ifstream file_;
  Handles png_;
  int passes_ = 1;
  bool has_pixels_ = false;
};

}  // namespace

std::unique_ptr<Decoder> png_decoder(const Path& path) { return std::make_unique<PngDecoder>(path); }

}  // namespace reprise
