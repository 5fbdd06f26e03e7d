// Volumes that are folders of slices.
#include "tests/datasets/volumes.hpp"

namespace reprise::test {
namespace {

TEST_F(Volumes, AreFoldersOfAnyPictures) {
  const auto slice = [](int z) { return counting_bytes.substr(6 * z, 6); };
  for (int z = 0; z < 2; ++z) {
    const int number = 9 + z;
    put(fmt::format("png/s{}.PNG", number), PngPicture{.type = 2, .samples = repeated(slice(z), 3)}.bytes());
    put(fmt::format("pgm/{}.pgm", number), "P5 3 2 255 " + slice(z));
    put(fmt::format("bmp/a_rec{}.bmp", number),
        BmpPicture{.tables = repeated(packed(counting<char>(0, 1, 256)), 4),
                   .pixels = slice(z).substr(3) + ' ' + slice(z).substr(0, 3) + ' '}
            .bytes());
  }
  for (const std::string folder : {"png", "pgm", "bmp"}) {
    for (const char* other : {"/scan.log", "/._s9.png", "/preview.jpg"}) put(folder + other, "no slice");
    const Loaded loaded = load(folder);
    EXPECT_EQ(loaded.values, counting()) << folder;
    EXPECT_EQ(loaded.size, "");
    EXPECT_THAT(loaded.notes, ::testing::ContainsRegex("not of the numbered series: preview.jpg($|\n)"));
  }
  for (const char* name : {"png/other1.png", "png/other2.png"}) put(name, "no slice");
  EXPECT_INPUT_ERROR(load("png"), "not of one numbered series");
  EXPECT_EQ(load("png/s*").values, counting());
  put("dicom/IM0001", std::string(128, ' ') + "DICM");
  EXPECT_INPUT_ERROR(load("dicom"), "dcm2niix");
}

TEST_F(Volumes, OfSlicesWithTheirOwnPalettesAreReadByShade) {
  const PngPicture labels{.columns = 2, .rows = 1, .type = 3, .samples = {0, 1}};
  put("a/1.png", labels.bytes(png_chunk("PLTE", repeated({10, 20}, 3))));
  put("a/2.png", labels.bytes(png_chunk("PLTE", repeated({30, 10}, 3))));
  put("a/3.png", PngPicture{.columns = 2, .rows = 1, .bits = 1, .samples = {0x40}}.bytes());
  EXPECT_THAT(load("a").values, ElementsAre(10, 20, 30, 10, 0, 255));
}

TEST_F(Volumes, OfSlicesWithTheirOwnColoursAreLabelledByColour) {
  const auto slice = [&](const std::string& name, const std::string& labels, const std::string& palette) {
    put(name,
        PngPicture{.columns = 2, .rows = 1, .type = 3, .samples = labels}.bytes(png_chunk("PLTE", palette)));
  };
  const std::string black{0, 0, 0};
  const std::string red{-1, 0, 0};
  const std::string green{0, -1, 0};
  put("a/0.png", PngPicture{.columns = 2, .rows = 1, .bits = 1, .samples = {0}}.bytes());
  slice("a/1.png", {0, 1}, red + black + "???");
  slice("a/2.png", {0, 1}, green + red);
  EXPECT_THAT(load("a").values, ElementsAre(0, 0, 1, 0, 2, 1));
  EXPECT_THAT(load("a").notes, ::testing::EndsWith("1 for #ff0000, 2 for #00ff00"));
  // One palette, which a slice may cut short.
  slice("b/1.png", {0, 2}, black + red + green);
  slice("b/2.png", {1, 0}, black + red);
  EXPECT_THAT(load("b").values, ElementsAre(0, 2, 1, 0));
  for (int z = 0; z < 128; ++z)
    slice(fmt::format("c/{}.png", z), {0, 1}, {static_cast<char>(z), 1, 2, static_cast<char>(z), 3, 4});
  EXPECT_INPUT_ERROR(load("c"), "no labels");
}

TEST_F(Volumes, OfSixteenBitsMayHaveSlicesOfOne) {
  put("a/1.png", PngPicture{.columns = 2, .rows = 1, .bits = 1, .samples = {0x40}}.bytes());
  put("a/2.png", PngPicture{.columns = 2, .rows = 1, .bits = 16, .samples = {1, 2, 0, 3}}.bytes());
  EXPECT_THAT(load("a").values, ElementsAre(0, 65535, 258, 3));
  put("a/3.png", PngPicture{.columns = 2, .rows = 1, .samples = {1, 2}}.bytes());
  EXPECT_INPUT_ERROR(load("a"), "of one size and type");
}

TEST_F(Volumes, OfTwelveBitsAreOpaqueAtTheirOwnWhite) {
  EXPECT_THAT(load_tiff({.columns = 2, .rows = 1, .bits = 16, .channels = 2, .alpha = EXTRASAMPLE_UNASSALPHA},
                        packed<std::uint16_t>({900, 4095, 900, 1365}))
                  .values,
              ElementsAre(900, 300));
}

TEST_F(Volumes, OfSlicesThatDisagreeOnWhiteAreRefused) {
  make_folder(file("a"));
  save_pages(file("a/1.tif"), {}, "abcdef");
  save_pages(file("a/2.tif"), {.tags = {{TIFFTAG_PHOTOMETRIC, PHOTOMETRIC_MINISWHITE}}}, "abcdef");
  EXPECT_INPUT_ERROR(load("a"), "slice 2 shows 0 as white");
}

TEST_F(Volumes, AreInTheOrderOfTheNumberThatCountsTheirSlices) {
  int folders = 0;
  const auto values_of = [&](const std::string& names) {
    const std::string folder = std::to_string(++folders);
    char value = 0;
    for (const std::string& name : split(names, " "))
      put(fmt::format("{}/{}", folder, name), std::string("P5 1 1 255 ") + ++value);
    return load(folder).values;
  };
  for (const char* names :
       {"z-2.pgm z-1.pgm z0.pgm z1.pgm", "z_-15.pgm z_-5.pgm z_+5.pgm z_+15.pgm",
        "s-1.pgm s-2.pgm s-3.pgm s-10.pgm", "z0.25um.pgm z0.5um.pgm z0.75um.pgm z1.0um.pgm",
        "z-1.0.pgm z-0.5.pgm z0.0.pgm z0.5.pgm", "a1.8.pgm a1.9.pgm a1.10.pgm a1.11.pgm",
        "s1_1200.pgm s2_1207.pgm s3_1214.pgm s4_1230.pgm", "12h58_1.pgm 12h59_2.pgm 13h00_3.pgm 13h02_4.pgm",
        "s1.pgm s2.pgm s3.pgm s4.pgm s999.jpg", "s1.pgm s2.png s3.pgm s4.pgm"})
    EXPECT_EQ(values_of(names), counting(1, 1, 4)) << names;
  for (const char* names : {"z1.1.pgm z1.2.pgm z2.1.pgm z2.2.pgm", "s1_c1.pgm s2_c1.pgm s3_c2.pgm s4_c2.pgm"})
    EXPECT_INPUT_ERROR(values_of(names), "more than one number varies");
  EXPECT_INPUT_ERROR(values_of("a-1.pgm a-2.pgm a1.pgm a2.pgm"), "no minus sign");
}

TEST_F(Volumes, OfSlicesThatLieDifferentlyAreTurnedUpright) {
  make_folder(file("a"));
  save_pages(file("a/1.tif"), {}, counting_bytes.substr(0, 6));
  save_pages(file("a/2.tif"), {.columns = 2, .rows = 3, .tags = {{TIFFTAG_ORIENTATION, 6}}},
             {9, 12, 8, 11, 7, 10});
  EXPECT_EQ(load("a").values, counting());
}

}  // namespace
}  // namespace reprise::test
