#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "datasets/formats/photograph.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// libpng's simple interface corrects the gamma of 16-bit files, so reading uses the full one.
class PngReader {
 public:
  explicit PngReader(const Path& path)
      : path_(path),
        file_(path, std::ios::binary),
        png_(png_create_read_struct(PNG_LIBPNG_VER_STRING, this, fail, [](png_structp, png_const_charp) {})),
        info_(png_create_info_struct(png_)) {}
  PngReader(const PngReader&) = delete;
  PngReader& operator=(const PngReader&) = delete;
  ~PngReader() { png_destroy_read_struct(&png_, &info_, nullptr); }

  Photograph read() {
    if (info_ == nullptr) throw std::bad_alloc();
    png_set_read_fn(png_, &file_, take_bytes);
    png_read_info(png_, info_);
    Photograph photograph(path_, png_get_image_width(png_, info_), png_get_image_height(png_, info_));
    png_set_expand_16(png_);
    png_set_swap(png_);
    const int passes = png_set_interlace_handling(png_);
    png_read_update_info(png_, info_);
    const int channels = png_get_channels(png_, info_);
    const std::size_t length = std::size_t{1} * channels * photograph.width;
    // Each pass of an interlaced file adds to the rows of the one before.
    HostArray<std::uint16_t> rows(length * (passes > 1 ? photograph.height : 1));
    for (int pass = 1; pass <= passes; ++pass) {
      for (int y = 0; y < photograph.height; ++y) {
        std::uint16_t* const row = &rows[passes > 1 ? y * length : 0];
        png_read_row(png_, reinterpret_cast<png_bytep>(row), nullptr);
        if (pass == passes) photograph.set_row(y, row, channels, channels >= 3, 65535);
      }
    }
    png_read_end(png_, nullptr);
    return photograph;
  }

 private:
  [[noreturn]] static void fail(png_structp png, png_const_charp cause) {
    throw InputError(static_cast<PngReader*>(png_get_error_ptr(png))->path_.string() +
                     ": cannot be read as PNG: " + cause);
  }

  static void take_bytes(png_structp png, png_bytep bytes, std::size_t count) {
    auto* const file = static_cast<std::ifstream*>(png_get_io_ptr(png));
    if (!file->read(reinterpret_cast<char*>(bytes), static_cast<std::streamsize>(count)))
      fail(png, "the file is truncated");
  }

  Path path_;
  std::ifstream file_;
  png_structp png_;
  png_infop info_;
};

constexpr int after_header = 33;

// The simple interface writes no text.
std::string title_chunk(const std::string& title) {
  std::string chunk = std::string("....tEXtTitle") + '\0' + title + "....";
  auto* const bytes = reinterpret_cast<png_bytep>(chunk.data());
  png_save_uint_32(bytes, chunk.size() - 12);
  png_save_uint_32(bytes + chunk.size() - 4, crc32(0, bytes + 4, chunk.size() - 8));
  return chunk;
}

}  // namespace

Photograph read_png(const Path& path) { return PngReader(path).read(); }

void write_png(const Path& path, int width, int height, std::span<const std::uint8_t> samples,
               const std::string& title) {
  png_image image{
      .version = PNG_IMAGE_VERSION,
      .width = static_cast<png_uint_32>(width),
      .height = static_cast<png_uint_32>(height),
      .format = std::ssize(samples) == std::int64_t{width} * height ? PNG_FORMAT_GRAY : PNG_FORMAT_RGB};
  png_alloc_size_t size = PNG_IMAGE_PNG_SIZE_MAX(image);
  std::string bytes(size, '\0');
  if (png_image_write_to_memory(&image, bytes.data(), &size, 0, samples.data(), 0, nullptr) == 0)
    throw InputError(path.string() + ": cannot be written: " + image.message);
  bytes.resize(size);
  if (!title.empty()) bytes.insert(after_header, title_chunk(title));
  write_text_file(path, bytes);
}

bool png_has_title(const Path& path, const std::string& title) {
  std::string found = std::string(title_chunk(title).size(), ' ');
  std::ifstream(path, std::ios::binary).seekg(after_header).read(found.data(), std::ssize(found));
  return found == title_chunk(title);
}

void write_png(const Path& path, const Image<float>& image) {
  std::vector<std::uint8_t> bytes(image.pixels.size());
  std::ranges::transform(image.pixels, bytes.begin(), [](float grey) { return std::lround(grey * 255); });
  write_png(path, image.width, image.height, bytes);
}

}  // namespace reprise
