// Writes PNG files. raster/png_decoder.cpp reads them.
#include <png.h>
#include <zlib.h>

#include <algorithm>
#include <cmath>
#include <fstream>

#include "datasets/formats/photograph.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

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
