// What the tests of photographs share: one small picture, and ways to store it.
#pragma once

#include "datasets/formats/photograph.hpp"

#include <fmt/format.h>
#include <png.h>
#include <tiffio.h>
#include <webp/encode.h>

// clang-format off: it needs <cstdio> first.
#include <cstdio>
#include <jpeglib.h>
// clang-format on

#include "datasets/random.hpp"
#include "tests/datasets/picture_files.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

constexpr int width = 37;
constexpr int height = 21;

// Channel 3 is alpha.
inline int sample(int x, int y, int channel) { return (x * (5 + channel) + y * 3 + 40 * channel) % 256; }

struct Kind {
  int channels;
  int bits;

  [[nodiscard]] std::string bytes(bool big_endian = true) const {
    std::string all;
    for (int k = 0; k < width * height * channels; ++k) {
      const int value = sample(k / channels % width, k / channels / width, k % channels);
      // The low byte differs from the high, so that their order matters.
      all += bits == 8 ? std::string{static_cast<char>(value)}
                       : (big_endian ? std::string{static_cast<char>(value), 7}
                                     : std::string{7, static_cast<char>(value)});
    }
    return all;
  }
};

class Photographs : public InFolder {
 protected:
  void expect_picture(Kind kind, double tolerance = 1e-7) const {
    const Photograph photograph = read_photograph(path(), /*stretch=*/false, /*as_stored=*/true);
    ASSERT_EQ(std::pair(photograph.width, photograph.height), std::pair(width, height));
    for (int k = 0; k < width * height; ++k) {
      const auto shade = [&](int channel) {
        const int value = sample(k % width, k / width, channel);
        return kind.bits == 8 ? value / 255.0 : (256 * value + 7) / 65535.0;
      };
      ASSERT_NEAR(photograph.pixels[k],
                  kind.channels < 3 ? shade(0) : 0.299 * shade(0) + 0.587 * shade(1) + 0.114 * shade(2),
                  tolerance)
          << kind.channels << " channels of " << kind.bits << " bits";
    }
  }

  void expect_cuts_refused() const {
    const std::string whole = read_text_file(path());
    for (const std::size_t length :
         {std::size_t{0}, std::size_t{5}, whole.size() / 2, whole.size() * 9 / 10}) {
      write_text_file(path(), whole.substr(0, length));
      EXPECT_INPUT_ERROR(read_photograph(path()), path().string());
    }
  }

  void save_png(Kind kind, int interlace) const {
    const std::unique_ptr<FILE, int (*)(FILE*)> out(std::fopen(path().c_str(), "wb"), std::fclose);
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, nullptr, nullptr, nullptr);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, out.get());
    constexpr std::array types{PNG_COLOR_TYPE_GRAY, PNG_COLOR_TYPE_GA, PNG_COLOR_TYPE_RGB,
                               PNG_COLOR_TYPE_RGBA};
    png_set_IHDR(png, info, width, height, kind.bits, types.at(kind.channels - 1), interlace, 0, 0);
    png_set_gAMA(png, info, 0.7);
    std::string bytes = kind.bytes();
    std::array<png_bytep, height> rows{};
    for (int y = 0; y < height; ++y) rows[y] = reinterpret_cast<png_bytep>(&bytes[y * bytes.size() / height]);
    png_set_rows(png, info, rows.data());
    png_write_png(png, info, 0, nullptr);
    png_destroy_write_struct(&png, &info);
  }

  void save_tiff(Kind kind, int photometric, bool planar = false, int format = SAMPLEFORMAT_UINT) const {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path().c_str(), "wb"), TIFFClose);
    for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, width},
                                     {TIFFTAG_IMAGELENGTH, height},
                                     {TIFFTAG_BITSPERSAMPLE, kind.bits},
                                     {TIFFTAG_SAMPLESPERPIXEL, kind.channels},
                                     {TIFFTAG_PHOTOMETRIC, photometric},
                                     {TIFFTAG_ROWSPERSTRIP, 8},
                                     {TIFFTAG_PLANARCONFIG, planar ? 2 : 1},
                                     {TIFFTAG_COMPRESSION, COMPRESSION_LZW},
                                     {TIFFTAG_SAMPLEFORMAT, format}})
      TIFFSetField(tiff.get(), tag, value);
    std::array<std::uint16_t, 256> palette{};
    for (int k = 0; k < 256; ++k) palette[k] = 257 * (255 - k);
    if (photometric == PHOTOMETRIC_PALETTE)
      TIFFSetField(tiff.get(), TIFFTAG_COLORMAP, palette.data(), palette.data(), palette.data());
    std::string bytes = kind.bytes(/*big_endian=*/false);
    if (photometric == PHOTOMETRIC_PALETTE || photometric == PHOTOMETRIC_MINISWHITE) {
      for (char& byte : bytes) byte = static_cast<char>(~byte);
    }
    const int planes = planar ? kind.channels : 1;
    const int step = kind.channels * kind.bits / 8 / planes;
    for (int line = 0; line < planes * height; ++line) {
      std::string row;
      for (int x = 0; x < width; ++x)
        row += bytes.substr(((line % height * width + x) * planes + line / height) * step, step);
      TIFFWriteScanline(tiff.get(), row.data(), line % height, line / height);
    }
  }

  void save_jpeg(Kind kind, bool progressive = false) const {
    const std::unique_ptr<FILE, int (*)(FILE*)> out(std::fopen(path().c_str(), "wb"), std::fclose);
    jpeg_error_mgr errors{};
    jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    jpeg_stdio_dest(&encoder, out.get());
    encoder.image_width = width;
    encoder.image_height = height;
    encoder.input_components = kind.channels;
    encoder.in_color_space = kind.channels == 1 ? JCS_GRAYSCALE : (kind.channels == 3 ? JCS_RGB : JCS_CMYK);
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 100, TRUE);
    if (progressive) jpeg_simple_progression(&encoder);
    jpeg_start_compress(&encoder, TRUE);
    std::string bytes = kind.bytes();
    for (int y = 0; y < height; ++y) {
      auto* row = reinterpret_cast<JSAMPROW>(&bytes[y * bytes.size() / height]);
      jpeg_write_scanlines(&encoder, &row, 1);
    }
    jpeg_finish_compress(&encoder);
    jpeg_destroy_compress(&encoder);
  }

  [[nodiscard]] Path path() const { return file("a picture.dat"); }
};

inline std::string exif_block(int orientation, bool big_endian) {
  return (big_endian ? "MM" : "II") + packed<std::uint16_t>({42}, big_endian) +
         packed<std::uint32_t>({8}, big_endian) + packed<std::uint16_t>({1, 274, 3}, big_endian) +
         packed<std::uint32_t>({1}, big_endian) +
         packed<std::uint16_t>({static_cast<std::uint16_t>(orientation), 0, 0, 0}, big_endian);
}

inline std::string webp_of(const std::string& rgba, int columns, int rows, const std::string& exif = "") {
  std::uint8_t* encoded = nullptr;
  const std::size_t size = WebPEncodeLosslessRGBA(reinterpret_cast<const std::uint8_t*>(rgba.data()), columns,
                                                  rows, 4 * columns, &encoded);
  const std::unique_ptr<std::uint8_t, void (*)(void*)> owner(encoded, WebPFree);
  std::string plain(reinterpret_cast<const char*>(encoded), size);
  if (exif.empty()) return plain;
  const auto chunk = [](const char* name, const std::string& body) {
    return name + packed<std::uint32_t>({static_cast<std::uint32_t>(body.size())}) + body;
  };
  const auto less_one = [](std::uint32_t side) { return packed<std::uint32_t>({side - 1}).substr(0, 3); };
  return chunk("RIFF", "WEBP" +
                           chunk("VP8X", packed<std::uint32_t>({8}) + less_one(columns) + less_one(rows)) +
                           plain.substr(12) + chunk("EXIF", exif));
}

}  // namespace reprise::test
