#include "datasets/formats/photograph.hpp"

#include <fmt/format.h>
#include <png.h>
#include <tiffio.h>

// clang-format off: it needs <cstdio> first.
#include <cstdio>
#include <jpeglib.h>
// clang-format on

#include "datasets/generators/dead_leaves.hpp"
#include "harness/digest.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

constexpr int width = 37;
constexpr int height = 21;

// Channel 3 is alpha.
int sample(int x, int y, int channel) { return (x * (5 + channel) + y * 3 + 40 * channel) % 256; }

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
    const Photograph photograph = read_photograph(path());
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

  void save_jpeg(Kind kind) const {
    const std::unique_ptr<FILE, int (*)(FILE*)> out(std::fopen(path().c_str(), "wb"), std::fclose);
    jpeg_error_mgr errors{};
    jpeg_compress_struct encoder{.err = jpeg_std_error(&errors)};
    jpeg_create_compress(&encoder);
    jpeg_stdio_dest(&encoder, out.get());
    encoder.image_width = width;
    encoder.image_height = height;
    encoder.input_components = kind.channels;
    encoder.in_color_space = kind.channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(&encoder);
    jpeg_set_quality(&encoder, 100, TRUE);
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

TEST_F(Photographs, AreReadFromEveryKindOfPng) {
  for (int k = 0; k < 16; ++k) {
    const Kind kind{1 + k % 4, 8 + k / 4 % 2 * 8};
    save_png(kind, k / 8);
    expect_picture(kind);
  }
  expect_cuts_refused();
}

TEST_F(Photographs, AreReadFromEveryKindOfTiff) {
  for (int k = 0; k < 16; ++k) {
    const Kind kind{1 + k % 4, 8 + k / 4 % 2 * 8};
    save_tiff(kind, kind.channels < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB, k >= 8);
    expect_picture(kind);
  }
  for (const auto& [bits, photometric] :
       {std::pair{8, PHOTOMETRIC_PALETTE}, {8, PHOTOMETRIC_MINISWHITE}, {16, PHOTOMETRIC_MINISWHITE}}) {
    save_tiff({1, bits}, photometric);
    expect_picture({1, bits});
  }
  expect_cuts_refused();
  save_tiff({1, 16}, PHOTOMETRIC_MINISBLACK, false, SAMPLEFORMAT_INT);
  EXPECT_INPUT_ERROR(read_photograph(path()), "no fixed value for white");
}

TEST_F(Photographs, AreReadFromJpeg) {
  for (const Kind kind : {Kind{1, 8}, Kind{3, 8}}) {
    save_jpeg(kind);
    expect_picture(kind, 2.0 / 255);
  }
  std::string padded = read_text_file(path());
  write_text_file(path(), padded.insert(padded.size() - 2, std::string(20, '\1')));
  expect_picture({3, 8}, 2.0 / 255);
  EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("extraneous")));
  expect_cuts_refused();
}

TEST_F(Photographs, AreReadFromTiffOfTwelveBits) {
  {
    const std::unique_ptr<TIFF, void (*)(TIFF*)> tiff(TIFFOpen(path().c_str(), "w"), TIFFClose);
    for (const auto& [tag, value] : {std::pair{TIFFTAG_IMAGEWIDTH, 3},
                                     {TIFFTAG_IMAGELENGTH, 1},
                                     {TIFFTAG_BITSPERSAMPLE, 12},
                                     {TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISBLACK}})
      TIFFSetField(tiff.get(), tag, value);
    std::array<std::uint8_t, 5> row{0x33, 0x3f, 0xff, 0x00, 0x10};
    TIFFWriteScanline(tiff.get(), row.data(), 0);
  }
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.2F, 1, 1.0F / 4095));
}

TEST_F(Photographs, ThatAreDarkButForAHotPixelGetANoteOrAStretch) {
  std::string text = "P2 100 50 65535 65535";
  for (int k = 1; k < 5000; ++k) text += fmt::format(" {}", 100 + k % 5 * 1000);
  write_text_file(path(), text);
  EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("span 6.1%")));
  const Photograph stretched = read_photograph(path(), /*stretch=*/true);
  EXPECT_TRUE(stretched.notes.empty());
  for (const auto& [x, grey] : {std::pair{0, 1.0}, {2, 0.5}, {4, 1.0}, {5, 0.0}})
    EXPECT_NEAR(stretched.at(x, 0), grey, 1e-6);
}

TEST_F(Photographs, AreReadFromPgmAndPpm) {
  for (const Kind kind : {Kind{1, 8}, Kind{1, 16}, Kind{3, 8}, Kind{3, 16}}) {
    for (const char* end : {"\n", "\r\n"}) {
      write_text_file(path(),
                      fmt::format("P{0}{1}# 3 comments{1}{2} {3}{1}{4}{1}", kind.channels == 1 ? 5 : 6, end,
                                  width, height, (1 << kind.bits) - 1) +
                          kind.bytes());
      expect_picture(kind);
    }
  }
  expect_cuts_refused();
  write_text_file(path(), "P2 3 1 4095\n0 819\n\n4095\n");
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 0.2F, 1));
  for (const auto& [text, cause] : {std::pair{"P2 2 1 9 3 10", "above its value for white"},
                                    {"P5 2 1 0 ", "white"},
                                    {"P2 2 1 9 3 -1", "whole number"},
                                    {"P5 0 4 255 ", "no pixels"},
                                    {"P5 30001 1 255 ", "limits"},
                                    {"P5 20000 20000 255 ", "limits"},
                                    {"GIF89a", "is not PNG"}}) {
    write_text_file(path(), text);
    EXPECT_INPUT_ERROR(read_photograph(path()), cause);
  }
}

TEST(DeadLeaves, AreTheSameBytesEverywhere) {
  EXPECT_EQ(Digest().add(dead_leaves(90, 70, 1, 1, 0).pixels).hex(), "0f4d14b0869a119b");
}

}  // namespace
}  // namespace reprise::test
