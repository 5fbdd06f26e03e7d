#include "datasets/formats/fits.hpp"

#include <fitsio.h>

#include <cmath>
#include <numeric>

#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

struct Form {
  int bitpix = FLOAT_IMG;
  std::vector<long> shape{40, 30};
  int tiles = 0;  // The kind of tile compression.
  bool in_extension = false;
  double scale = 1;
  double zero = 0;
  bool has_blank = true;
};

class Fits : public InFolder {
 protected:
  // Writes with CFITSIO directly, as an observatory's software would. Pixel k is k % 200; pixel 7 is
  // undefined.
  Path write(const Form& form, const std::string& name = "a.fits") {
    const Path made = file(name.ends_with(".gz") ? "made.gz" : "made");
    fitsfile* fits = nullptr;
    int status = 0;
    fits_create_file(&fits, made.c_str(), &status);
    if (form.in_extension) {
      fits_create_img(fits, BYTE_IMG, 0, nullptr, &status);
      fits_write_key_str(fits, "RDNOISE", "4.5", "", &status);
      fits_write_key_dbl(fits, "GAIN", 9, 3, "", &status);
      fits_create_tbl(fits, BINARY_TBL, 0, 0, nullptr, nullptr, nullptr, "LOG", &status);
    }
    std::vector<long> shape = form.shape;
    fits_create_img(fits, form.bitpix, static_cast<int>(shape.size()), shape.data(), &status);
    fits_update_key_str(fits, "EXTNAME", "SCI", "", &status);
    fits_write_record(fits, "GAIN    =               2.5D+0 / Fortran's exponent", &status);
    if (form.scale != 1 || form.zero != 0) {
      fits_write_key_dbl(fits, "BSCALE", form.scale, 8, "", &status);
      fits_write_key_dbl(fits, "BZERO", form.zero, 8, "", &status);
    }
    if (form.bitpix > 0 && form.has_blank) fits_write_key_lng(fits, "BLANK", 255, "", &status);
    fits_set_hdustruc(fits, &status);
    std::vector<double> pixels(std::accumulate(shape.begin(), shape.end(), 1L, std::multiplies{}));
    for (std::size_t k = 0; k < pixels.size(); ++k) pixels[k] = static_cast<double>(k % 200);
    double undefined = -1;
    if (form.has_blank) pixels[7] = undefined;
    fits_write_imgnull(fits, TDOUBLE, 1, std::ssize(pixels), pixels.data(), &undefined, &status);
    if (form.tiles != 0) {
      fitsfile* packed = nullptr;
      fits_create_file(&packed, file("packed").c_str(), &status);
      fits_set_compression_type(packed, form.tiles, &status);
      fits_set_quantize_level(packed, -0.01F, &status);
      fits_flush_file(fits, &status);
      fits_img_compress(fits, packed, &status);
      fits_close_file(packed, &status);
      std::filesystem::rename(file("packed"), made);
    }
    fits_close_file(fits, &status);
    EXPECT_EQ(status, 0);
    std::filesystem::rename(made, file(name));
    return file(name);
  }

  static void expect_pixels(const Path& name, double tolerance = 0) {
    const Image<float> image = FitsReader(name).read();
    ASSERT_EQ(std::pair(image.width, image.height), std::pair(40, 30));
    for (std::size_t k = 0; k < image.pixels.size(); ++k) {
      ASSERT_TRUE(k == 7 ? std::isnan(image.pixels[k])
                         : std::abs(image.pixels[k] - static_cast<double>(k % 200)) <= tolerance)
          << k << ": " << image.pixels[k];
    }
  }
};

TEST_F(Fits, ReadsEveryBitpixAndScaling) {
  for (const int bitpix : {BYTE_IMG, SHORT_IMG, USHORT_IMG, LONG_IMG, LONGLONG_IMG, FLOAT_IMG, DOUBLE_IMG}) {
    SCOPED_TRACE(bitpix);
    expect_pixels(write({.bitpix = bitpix}));
  }
  expect_pixels(write({.bitpix = SHORT_IMG, .scale = 0.5, .zero = 1000}));
  EXPECT_EQ(FitsReader(file("a.fits")).largest_storable(), 1000 + 32767 * 0.5);
  EXPECT_EQ(FitsReader(write({.bitpix = USHORT_IMG})).largest_storable(), 65535);
}

TEST_F(Fits, ReadsAWholeImageAsCfitsioDoes) {
  const std::vector<long> shape{701, 433};
  for (const Form& form : std::vector<Form>{
           {.shape = shape},
           {.shape = shape, .in_extension = true},
           {.shape = shape, .scale = 3, .zero = 1},
           {.bitpix = SHORT_IMG, .shape = shape},
           {.bitpix = USHORT_IMG, .shape = shape, .has_blank = false},
           {.bitpix = SHORT_IMG, .shape = shape, .scale = 0.013, .zero = 99.7, .has_blank = false},
           {.shape = shape, .tiles = RICE_1},
           {.bitpix = SHORT_IMG, .shape = shape, .tiles = HCOMPRESS_1}}) {
    const FitsReader reader(write(form));
    const Image<float> whole = reader.read();
    std::vector<float> serial(whole.pixels.size());
    reader.read(serial);
    EXPECT_TRUE(std::ranges::equal(
        whole.pixels, serial,
        [](float one, float other) { return one == other || (std::isnan(one) && std::isnan(other)); }))
        << form.bitpix << ' ' << form.tiles << ' ' << form.scale;
  }
}

TEST_F(Fits, WritesTheSameBytesAtEitherPace) {
  // The numbers of cards put the end of the header on both sides of a block's end.
  for (int cards = 24; cards < 32; ++cards) {
    Image<float> image(cards == 24 ? 720 : 3 + cards, 400);
    std::iota(image.pixels.begin(), image.pixels.end(), -0.3F);
    for (const auto pace : {FitsWriter::Pace::Quick, FitsWriter::Pace::Serial}) {
      FitsWriter writer(file(pace == FitsWriter::Pace::Quick ? "quick" : "serial"));
      for (int unit = 0; unit <= cards / 29; ++unit)
        writer.add_image(image, {std::vector<std::string>(cards - 2, "COMMENT a")});
      writer.set("LATE", 1);
      writer.close(pace);
      writer.commit();
    }
    EXPECT_TRUE(read_text_file(file("quick")) == read_text_file(file("serial"))) << cards;
  }
}

TEST_F(Fits, ReadsCompressedFilesAndTheirHeaders) {
  expect_pixels(write({}, "a.fits.gz"));
  expect_pixels(write({.bitpix = SHORT_IMG, .tiles = RICE_1}, "a.fits.fz"));
  expect_pixels(write({.bitpix = USHORT_IMG, .tiles = RICE_1}, "a.fits.fz"));
  EXPECT_EQ(FitsReader(file("a.fits.fz")).largest_storable(), 65535);
  expect_pixels(write({.bitpix = LONG_IMG, .tiles = GZIP_1}, "a.fits.fz"));
  expect_pixels(write({.tiles = RICE_1}, "a.fits.fz"), 0.01);
  const FitsHeader header = FitsReader(file("a.fits.fz")).header();
  EXPECT_EQ(header.number("GAIN"), 2.5);
  for (const char* key : {"ZIMAGE", "ZQUANTIZ", "ZDITHER0", "TFORM1", "NAXIS1", "ZBLANK"})
    EXPECT_FALSE(header.text(key)) << key;
}

TEST_F(Fits, FindsTheImageInAnExtensionAndInheritsThePrimaryHeader) {
  const std::string name = write({.shape = {40, 30, 1, 1}, .in_extension = true});
  for (const char* part : {"", "[2]", "[sci]"}) expect_pixels(name + part);
  const FitsHeader header = FitsReader(name).header();
  EXPECT_EQ(header.number("GAIN"), 2.5);
  EXPECT_EQ(header.number("RDNOISE"), 4.5);
  EXPECT_INPUT_ERROR(FitsReader(name + "[1]"), "holds no image");
  EXPECT_INPUT_ERROR(FitsReader(name + "[1:5,1:5]"), "has no extension");
}

TEST_F(Fits, TakesNamesLiterally) {
  for (const char* name : {"night 1 [r band] (copy).fits", "field[1]", "-", "!a+1", "é.fits.gz"}) {
    Image<float> image(3, 2);
    std::iota(image.pixels.begin(), image.pixels.end(), 70000.5F);
    FitsWriter writer(file(name));
    writer.add_image(image);
    writer.set("NOTE", std::string(100, 'x') + "it's é");
    writer.close();
    writer.commit();
    EXPECT_EQ(FitsReader(file(name)).read().pixels, image.pixels) << name;
  }
  EXPECT_TRUE(read_text_file(file("é.fits.gz")).starts_with("\x1f\x8b"));
}

TEST_F(Fits, NamesWhatIsWrongWithAFile) {
  EXPECT_INPUT_ERROR(FitsReader(write({.shape = {40, 30, 3}})), "40 x 30 x 3");
  for (const auto& [file_name, tiles] : {std::pair{"a.fits", 0}, {"a.fits.gz", 0}, {"a.fits.fz", RICE_1}}) {
    const Path name = write({.bitpix = LONG_IMG, .shape = {400, 300}, .tiles = tiles}, file_name);
    std::filesystem::resize_file(name, std::filesystem::file_size(name) / 2);
    EXPECT_INPUT_ERROR(static_cast<void>(FitsReader(name).read()), "truncated");
  }
  write_text_file(file("a.fits"), std::string(5000, 'x'));
  EXPECT_INPUT_ERROR(FitsReader(file("a.fits")), "a.fits");
  write_text_file(file("a.fits"), "");
  EXPECT_INPUT_ERROR(FitsReader(file("a.fits")), "empty");
}

TEST_F(Fits, RefusesAHugeHeaderBeforeAllocating) {
  std::string bytes = read_text_file(write({}));
  for (const auto& [side, cause] : {std::pair{"30000", "truncated"}, {"90000", "over the limit"}}) {
    for (const char* key : {"NAXIS1", "NAXIS2"}) bytes.replace(bytes.find(key) + 25, 5, side);
    write_text_file(file("a.fits"), bytes);
    EXPECT_INPUT_ERROR(FitsReader(file("a.fits")), cause);
  }
}

TEST_F(Fits, LeavesNothingWithoutACommit) {
  write_text_file(file("a.fits"), "earlier");
  {
    const Image<float> image = FitsReader(write({}, "b.fits")).read();
    FitsWriter writer(file("a.fits"));
    writer.add_image(image);
    writer.close();
  }
  EXPECT_EQ(read_text_file(file("a.fits")), "earlier");
  EXPECT_THAT(files(), ::testing::ElementsAre("a.fits", "b.fits"));
}

}  // namespace
}  // namespace reprise::test
