#include "datasets/formats/photograph.hpp"

#include <fmt/format.h>
#include <png.h>
#include <tiffio.h>
#include <webp/encode.h>

// clang-format off: it needs <cstdio> first.
#include <cstdio>
#include <jpeglib.h>
// clang-format on

#include "datasets/generators/dead_leaves.hpp"
#include "datasets/random.hpp"
#include "harness/digest.hpp"
#include "tests/datasets/picture_files.hpp"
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
  save_tiff({1, 16}, PHOTOMETRIC_MINISBLACK, false, SAMPLEFORMAT_COMPLEXINT);
  EXPECT_INPUT_ERROR(read_photograph(path()), "of a kind that is not read");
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
  EXPECT_THAT(read_photograph(path(), /*stretch=*/false, /*as_stored=*/true).notes,
              ::testing::ElementsAre(HasSubstr("span 6.1%")));
  EXPECT_THAT(read_photograph(path()).notes,
              ::testing::ElementsAre(HasSubstr("5 is taken as black and 4100 as white")));
  const Photograph stretched = read_photograph(path(), /*stretch=*/true, /*as_stored=*/true);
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
                                    {"Dear Sir", "is not PNG"}}) {
    write_text_file(path(), text);
    EXPECT_INPUT_ERROR(read_photograph(path()), cause);
  }
}

std::string exif_block(int orientation, bool big_endian) {
  return (big_endian ? "MM" : "II") + packed<std::uint16_t>({42}, big_endian) +
         packed<std::uint32_t>({8}, big_endian) + packed<std::uint16_t>({1, 274, 3}, big_endian) +
         packed<std::uint32_t>({1}, big_endian) +
         packed<std::uint16_t>({static_cast<std::uint16_t>(orientation), 0, 0, 0}, big_endian);
}

std::string webp_of(const std::string& rgba, int columns, int rows, const std::string& exif = "") {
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

TEST_F(Photographs, AreTurnedAsAViewerShowsThem) {
  // Where the stored picture "abc/def" has its letters when it is shown.
  const std::array<std::string, 8> shown{"abcdef", "cbafed", "fedcba", "defabc",
                                         "adbecf", "daebfc", "fcebda", "cfbead"};
  const auto letters = [&](bool as_stored) {
    const Photograph photograph = read_photograph(path(), /*stretch=*/false, as_stored);
    std::string text = std::to_string(photograph.width);
    for (const float grey : photograph.pixels) text += static_cast<char>(std::lround(255 * grey));
    return text;
  };
  for (int orientation = 1; orientation <= 8; ++orientation) {
    const std::string exif = exif_block(orientation, orientation % 2 == 0);
    std::string rgba;
    for (const char letter : std::string("abcdef")) rgba += std::string(3, letter) + '\xff';
    const PngPicture png{.columns = 3, .rows = 2, .samples = "abcdef"};
    save_pages(path(), {.columns = 3, .rows = 2, .tags = {{TIFFTAG_ORIENTATION, orientation}}}, "abcdef");
    for (const std::string& bytes :
         {read_text_file(path()), png.bytes(png_chunk("eXIf", exif)), png.bytes("", png_chunk("eXIf", exif)),
          webp_of(rgba, 3, 2, exif), webp_of(rgba, 3, 2, std::string("Exif\0\0", 6) + exif)}) {
      write_text_file(path(), bytes);
      EXPECT_EQ(letters(false), (orientation < 5 ? "3" : "2") + shown.at(orientation - 1))
          << bytes.substr(0, 4);
      EXPECT_EQ(letters(true), "3abcdef");
    }
  }
}

TEST_F(Photographs, InJpegAreTurnedByExifThatFollowsXmp) {
  save_jpeg({3, 8});
  const Photograph stored = read_photograph(path());
  const auto marker = [](const std::string& body) {
    return "\xFF\xE1" + packed<std::uint16_t>({static_cast<std::uint16_t>(body.size() + 2)}, true) + body;
  };
  const std::string plain = read_text_file(path());
  const auto with_exif = [&](const std::string& exif) {
    write_text_file(path(), std::string(plain).insert(2, marker("http://ns.adobe.com/xap/1.0/") +
                                                             marker(std::string("Exif\0\0", 6) + exif)));
    return read_photograph(path());
  };
  const Photograph shown = with_exif(exif_block(6, true));
  ASSERT_EQ(shown.width, height);
  for (int k = 0; k < width * height; ++k)
    ASSERT_EQ(shown.at(height - 1 - k / width, k % width), stored.pixels[k]);
  for (const std::string& damaged : {exif_block(9, true), exif_block(6, true).substr(0, 13)})
    EXPECT_EQ(with_exif(damaged).pixels, stored.pixels);
  for (const char* xmp : {"<a><tiff:Orientation>6</tiff:Orientation></a>", "<a tiff:Orientation='6'/>"}) {
    write_text_file(path(), std::string(plain).insert(
                                2, marker(std::string("http://ns.adobe.com/xap/1.0/") + '\0' + xmp)));
    EXPECT_EQ(read_photograph(path()).pixels, shown.pixels);
  }
}

TEST_F(Photographs, InJpegMayLackTheirEndMarkerButNoScan) {
  for (const bool progressive : {false, true}) {
    save_jpeg({3, 8}, progressive);
    const Photograph whole = read_photograph(path());
    const std::string bytes = read_text_file(path());
    write_text_file(path(), bytes.substr(0, bytes.size() - 2));
    EXPECT_EQ(read_photograph(path()).pixels, whole.pixels);
    EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("end marker")));
    const std::string zeros(100000, '\0');
    write_text_file(path(), bytes.substr(0, bytes.size() - 2) + zeros);
    EXPECT_EQ(read_photograph(path()).pixels, whole.pixels);
    write_text_file(path(), bytes.substr(0, bytes.size() - 40) + zeros);
    EXPECT_INPUT_ERROR(read_photograph(path()), "truncated");
    for (const std::size_t length : {bytes.size() - 12, bytes.rfind("\xFF\xDA")}) {
      write_text_file(path(), bytes.substr(0, length));
      EXPECT_INPUT_ERROR(read_photograph(path()), "truncated");
    }
  }
}

TEST_F(Photographs, InCmykAreRead) {
  save_jpeg({4, 8});
  const double colour = 0.299 * sample(9, 4, 0) + 0.587 * sample(9, 4, 1) + 0.114 * sample(9, 4, 2);
  EXPECT_NEAR(255 * read_photograph(path()).at(9, 4), colour * sample(9, 4, 3) / 255, 2);
}

TEST_F(Photographs, AreLaidOverWhite) {
  const auto expect_shown = [&](const char* kind) {
    EXPECT_THAT(read_photograph(path()).pixels,
                ::testing::Pointwise(::testing::FloatNear(1e-6), {0.2F, 1.0F, 0.8F}))
        << kind;
  };
  const std::string straight{51, '\xff', 77, 0, 0, 51};
  const PngPicture labels{.columns = 3, .rows = 1, .type = 3, .samples = {0, 1, 2}};
  for (const auto& [kind, bytes] :
       {std::pair{"alpha", PngPicture{.columns = 3, .rows = 1, .type = 4, .samples = straight}.bytes()},
        {"palette", labels.bytes(png_chunk("PLTE", {51, 51, 51, 9, 8, 7, 0, 0, 0}) +
                                 png_chunk("tRNS", {'\xff', 0, 51}))},
        {"key",
         PngPicture{.columns = 3, .rows = 1, .samples = {51, 77, '\xcc'}}.bytes(png_chunk("tRNS", {0, 77}))},
        {"WebP", webp_of({51, 51, 51, '\xff', 9, 8, 7, 0, 0, 0, 0, 51}, 3, 1)}}) {
    write_text_file(path(), bytes);
    expect_shown(kind);
  }
  save_pages(path(), {.columns = 3, .rows = 1, .channels = 2, .alpha = EXTRASAMPLE_UNASSALPHA}, straight);
  expect_shown("straight");
  EXPECT_FLOAT_EQ(read_photograph(path(), /*stretch=*/false, /*as_stored=*/true).at(1, 0), 77.0F / 255);
  save_pages(path(), {.columns = 3, .rows = 1, .channels = 2, .alpha = EXTRASAMPLE_ASSOCALPHA},
             {51, '\xff', 0, 0, 51, 102});
  expect_shown("premultiplied");
}

TEST_F(Photographs, AreScaledToTheRangeThatTheirSamplesUse) {
  const auto expect_ramp = [&]<class T>(T black, T white, int format) {
    std::vector<T> values(400);
    for (int k = 0; k < 400; ++k) values[k] = static_cast<T>(black + (1.0 * white - black) * (k % 4) / 3);
    save_pages(path(), {.columns = 20, .rows = 20, .bits = 8 * sizeof(T), .format = format}, packed(values));
    const Photograph photograph = read_photograph(path());
    for (int x = 0; x < 4; ++x) EXPECT_NEAR(photograph.at(x, 7), x / 3.0, 1e-3) << black << " to " << white;
  };
  for (const std::uint16_t white : {255, 1023, 4095, 16383, 65535})
    expect_ramp(std::uint16_t{0}, white, SAMPLEFORMAT_UINT);
  expect_ramp(std::uint16_t{31768}, std::uint16_t{33868}, SAMPLEFORMAT_UINT);
  expect_ramp(std::int16_t{-1000}, std::int16_t{2000}, SAMPLEFORMAT_INT);
  expect_ramp(0U, 3000000U, SAMPLEFORMAT_UINT);
  for (const float white : {1e-9F, 1.0F, 6.0F, 255.0F, 4095.0F})
    expect_ramp(0.0F, white, SAMPLEFORMAT_IEEEFP);
  expect_ramp(-1.0, 1.0, SAMPLEFORMAT_IEEEFP);

  // A picture need not reach its white, and NaN is black.
  save_pages(path(), {.columns = 3, .rows = 1, .bits = 32, .format = SAMPLEFORMAT_IEEEFP},
             packed<float>({0.25, NAN, 0.75}));
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.25, 0, 0.75));
  save_pages(path(), {.columns = 2, .rows = 1, .bits = 16}, packed<std::uint16_t>({819, 3276}));
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.2F, 0.8F));
}

class DeepPhotographs : public Photographs {
 protected:
  static constexpr int side = 200;

  // Waves from 0 to 1.
  static double wave(int x, int y) { return (1 + std::sin(x / 9.0) * std::cos(y / 7.0)) / 2; }

  template <class T, class Sample>
  [[nodiscard]] Photograph shown(Sample sample_at, int channels = 1) const {
    std::vector<T> values(side * side * channels);
    for (int k = 0; k < std::ssize(values); ++k)
      values[k] = static_cast<T>(sample_at(k / channels % side, k / channels / side, k % channels));
    save_pages(path(),
               {.columns = side,
                .rows = side,
                .bits = 8 * sizeof(T),
                .format = std::is_integral_v<T> ? SAMPLEFORMAT_UINT : SAMPLEFORMAT_IEEEFP,
                .channels = channels,
                .alpha = EXTRASAMPLE_UNASSALPHA},
               packed(values));
    return read_photograph(path());
  }

  static void expect_waves(const Photograph& photograph, const char* kind) {
    for (int x = 100; x < side; ++x) ASSERT_NEAR(photograph.at(x, 154), wave(x, 154), 1e-3) << kind;
  }
};

TEST_F(DeepPhotographs, KeepTheirRangeBesideFaultsAndMarks) {
  const auto with = [&](const char* kind, auto is_faulty, auto fault) {
    expect_waves(shown<std::uint16_t>(
                     [&](int x, int y, int) { return is_faulty(x, y) ? fault(x + y) : 4095 * wave(x, y); }),
                 kind);
  };
  with("a column", [](int x, int) { return x == 77; }, [](int) { return 65535; });
  with("an uneven column", [](int x, int) { return x == 77; }, [](int k) { return 200 * k; });
  with("a pair", [](int x, int y) { return x == 50 && y / 2 == 25; }, [](int) { return 8000; });
  with("a stamp", [](int x, int y) { return x < 4 && y == 0; }, [](int k) { return 65535 - 8000 * k; });
  with("a border", [](int x, int) { return x < 60; }, [](int) { return 65535; });
  expect_waves(shown<float>([](int x, int y, int) { return y < 120 ? -9999 : wave(x, y); }), "no data");
  expect_waves(shown<float>([](int x, int y, int) { return x < 3 && y < 3 ? 40 : wave(x, y); }), "a lamp");
  expect_waves(shown<std::uint16_t>([](int x, int y, int) { return 100.5 + 16383 * wave(x, y); }), "a bias");
  expect_waves(shown<std::uint16_t>(
                   [](int x, int y, int channel) {
                     if (channel == 1) return x < 60 ? 0 : 65535.0;
                     return x < 60 ? 300 * x + 150 * y : 4095 * wave(x, y);
                   },
                   2),
               "hidden pixels");
  expect_waves(shown<std::uint16_t>(
                   [](int x, int y, int channel) { return channel == 1 ? 4095 : 4095 * wave(x, y); }, 2),
               "alpha of 12 bits");
}

TEST_F(DeepPhotographs, OfStarsKeepTheirHighlights) {
  for (const int apart : {200, 50}) {
    Random random(1, 0, 0);
    const Photograph stars = shown<std::uint16_t>([&](int x, int y, int) {
      const double distance = std::hypot(x % apart - 25, y % apart - 25);
      return 1000 + 100 * random.uniform() + 50000 * std::exp(-distance * distance / 8);
    });
    EXPECT_NEAR(stars.at(25, 25), 51050.0 / 65535, 1e-3) << apart;
    EXPECT_NEAR(stars.at(0, 0), 1050.0 / 65535, 1e-3) << apart;
  }
}

TEST_F(Photographs, InCmykKeepTheirAlpha) {
  for (const auto& [alpha, inks] :
       {std::pair<std::uint16_t, std::string>{EXTRASAMPLE_UNASSALPHA, {0, 0, 0, -1, 51, -1, 0, 0, 0, -1}},
        {EXTRASAMPLE_ASSOCALPHA, {0, 0, 0, 51, 51, -1, 0, 0, 0, -1}}}) {
    save_pages(path(),
               {.columns = 2,
                .rows = 1,
                .channels = 5,
                .alpha = alpha,
                .tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_SEPARATED}}},
               inks);
    EXPECT_THAT(read_photograph(path()).pixels,
                ::testing::Pointwise(::testing::FloatNear(1e-6), {0.8F, 0.701F}));
  }
}

TEST_F(Photographs, ThatAreBlankOverWhiteAreLaidOverBlack) {
  write_text_file(path(),
                  PngPicture{.columns = 3, .rows = 1, .type = 4, .samples = {-1, 0, -1, 51, -1, -1}}.bytes());
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 0.2F, 1));
  EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("over black")));
}

TEST_F(Photographs, InPngMayLackTheirEndMarkerButNoChecksum) {
  const std::string bytes = PngPicture{.columns = 3, .rows = 1, .samples = {0, 51, -1}}.bytes();
  write_text_file(path(), bytes.substr(0, bytes.size() - 12));
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 0.2F, 1));
  EXPECT_THAT(read_photograph(path()).notes, ::testing::ElementsAre(HasSubstr("end marker")));
  write_text_file(path(), bytes.substr(0, bytes.size() - 13));
  EXPECT_INPUT_ERROR(read_photograph(path()), "truncated");
}

TEST_F(Photographs, AreReadFromWebp) {
  std::string rgba = Kind{4, 8}.bytes();
  for (std::size_t k = 3; k < rgba.size(); k += 4) rgba[k] = '\xff';
  write_text_file(path(), webp_of(rgba, width, height));
  expect_picture({4, 8});
  expect_cuts_refused();
}

TEST_F(Photographs, AreReadFromEveryKindOfBmp) {
  const std::string greys{0, 0, 0, 0, 51, 51, 51, 0, -1, -1, -1, 0};
  const auto row = [](std::string bytes) { return bytes.append(-bytes.size() % 4, '\0'); };
  const std::string masks = packed<std::uint32_t>({0xff00, 0xff0000, 0xff000000, 0xff});
  // Each is three pixels by two: black, 20% and white, over a white row.
  for (const BmpPicture& bmp :
       {BmpPicture{.depth = 8, .tables = greys, .pixels = row({2, 2, 2}) + row({0, 1, 2})},
        {.rows = -2, .depth = 4, .tables = greys, .pixels = row({0x01, 0x20}) + row({0x22, 0x20})},
        {.depth = 8, .method = 1, .tables = greys, .pixels = {3, 2, 0, 0, 0, 3, 0, 1, 2, 0, 0, 1}},
        {.depth = 4,
         .method = 2,
         .tables = greys,
         .pixels = {3, 0x22, 0, 2, 0, 0, 0, 0, 0, 2, 1, 0, 2, 0x12, 0, 1}},
        {.depth = 24, .pixels = row(std::string(9, -1)) + row({0, 0, 0, 51, 51, 51, -1, -1, -1})},
        {.depth = 32, .pixels = std::string(12, -1) + greys},
        {.depth = 32,
         .method = 3,
         .info_bytes = 56,
         .tables = packed<std::uint32_t>({0xff, 0xff00, 0xff0000, 0xff000000}),
         .pixels = greys.substr(8) + greys.substr(8) + greys.substr(8) + greys},
        {.depth = 32,
         .method = 3,
         .info_bytes = 56,
         .tables = masks,
         .pixels = std::string(12, 0) + std::string{-1, 0, 0, 0, -1, 51, 51, 51, -1, -1, -1, -1}}}) {
    write_text_file(path(), bmp.bytes());
    EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 0.2F, 1, 1, 1, 1))
        << bmp.depth << " " << bmp.method;
    write_text_file(path(), bmp.bytes().substr(0, bmp.bytes().size() - 3));
    EXPECT_INPUT_ERROR(read_photograph(path()), "truncated");
  }
  write_text_file(
      path(),
      BmpPicture{.columns = 2, .rows = 1, .depth = 16, .pixels = packed<std::uint16_t>({0x7c00, 0x1f})}
          .bytes());
  EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0.299F, 0.114F));
  write_text_file(
      path(),
      BmpPicture{.columns = 40000, .rows = 40000, .depth = 8, .method = 1, .tables = greys, .pixels = {0, 1}}
          .bytes());
  EXPECT_INPUT_ERROR(read_photograph(path()), "cannot fill 40000 x 40000 pixels");
}

TEST_F(Photographs, AreReadFromPbm) {
  for (const char* text : {"P1 3 2 101\n0 1 1", "P4 3 2 \xa0\x60"}) {
    write_text_file(path(), text);
    EXPECT_THAT(read_photograph(path()).pixels, ::testing::ElementsAre(0, 1, 0, 1, 0, 0));
  }
}

TEST_F(Photographs, InOtherFormatsAreNamedWithAWayToConvertThem) {
  for (const auto& [bytes, words] : {std::pair<std::string, std::string>{
                                         "....ftypheic", "HEIC, which is not read; convert it with libheif"},
                                     {"....ftypavif", "avifdec"},
                                     {"GIF89a", "is GIF"},
                                     {"SIMPLE  = T", "is FITS"},
                                     {"PF\n1 1", "is PFM"},
                                     {"P7\nWIDTH 1", "PAM"},
                                     {"#?RADIANCE\n", "Radiance HDR"},
                                     {"II*" + std::string(125, ' ') + "DICM", "is DICOM"}}) {
    write_text_file(path(), bytes);
    EXPECT_INPUT_ERROR(read_photograph(path()), words);
  }
  save_pages(file("a.DNG"), {.columns = 1, .rows = 1}, "a");
  EXPECT_INPUT_ERROR(read_photograph(file("a.DNG")), "raw file");
  EXPECT_THAT(photographs_in({path().parent_path()}), ::testing::ElementsAre(file("a.DNG")));
  save_jpeg({1, 8});
  std::string deep = read_text_file(path());
  deep[deep.find("\xFF\xC0") + 4] = 12;
  write_text_file(path(), deep);
  EXPECT_INPUT_ERROR(read_photograph(path()), "is JPEG of 12 bits, which is not read; convert it");
}

TEST(DeadLeaves, AreTheSameBytesEverywhere) {
  EXPECT_EQ(Digest().add(dead_leaves(90, 70, 1, 1, 0).pixels).hex(), "0f4d14b0869a119b");
}

}  // namespace
}  // namespace reprise::test
