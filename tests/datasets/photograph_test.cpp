// A photograph is read from each format, or its format is named.
#include "tests/datasets/photographs.hpp"

namespace reprise::test {
namespace {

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

}  // namespace
}  // namespace reprise::test
