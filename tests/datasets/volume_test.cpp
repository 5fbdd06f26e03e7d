// The readers of volumes. Most files here hold 3 x 2 x 2 voxels that count from 1 to 12.
#include <bzlib.h>
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <numeric>

#include "datasets/formats/volume_file.hpp"
#include "support/text.hpp"
#include "tests/datasets/picture_files.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

template <class T = double>
std::vector<T> counting(int first = 1, int step = 1, int count = 12) {
  std::vector<T> values(count);
  for (int k = 0; k < count; ++k) values[k] = static_cast<T>(first + step * k);
  return values;
}

const std::string counting_bytes = packed(counting<char>());

std::string repeated(const std::string& samples, int times, const std::string& after_each = "") {
  std::string all;
  for (const char sample : samples) all += std::string(times, sample) + after_each;
  return all;
}

class Volumes : public InFolder {
 protected:
  struct Loaded {
    std::vector<double> values;
    Extent extent;
    std::string size;  // As in "1 2 3 mm".
    std::string notes;
  };

  Loaded load(const std::string& name, VolumeChoice choice = {}) const {  // NOLINT(modernize-use-nodiscard)
    const auto reader = open_volume(file(name), choice);
    const Volume volume = read_volume(*reader);
    Loaded loaded{.extent = volume.extent, .notes = fmt::to_string(fmt::join(reader->notes, "\n"))};
    with_voxel_type(volume.type, [&]<class T>(T) {
      loaded.values.assign(volume.as<T>(), volume.as<T>() + volume.extent.voxels());
    });
    if (const auto size = reader->voxel_size)
      loaded.size = fmt::format("{:.9g} {}{}", fmt::join(size->sides, " "), size->unit,
                                size->sheared ? " sheared" : "");
    return loaded;
  }

  Loaded load_bytes(const std::string& bytes,
                    VolumeChoice choice = {}) const {  // NOLINT(modernize-use-nodiscard)
    write_text_file(file("volume"), bytes);
    return load("volume", choice);
  }

  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Loaded load_tiff(const TiffPages& form, const std::string& samples = counting_bytes,
                   VolumeChoice choice = {}) const {
    save_pages(file("volume"), form, samples);
    return load("volume", choice);
  }

  void put(const std::string& name, const std::string& bytes) const {
    make_folder(file(name).parent_path());
    write_text_file(file(name), bytes);
  }
};

TEST_F(Volumes, FromImageJAreCalibrated) {
  const auto imagej = [](const std::string& lines, int bits = 8, int format = SAMPLEFORMAT_UINT) {
    return TiffPages{
        .bits = bits, .format = format, .description = "ImageJ=1.54f\nimages=2\n" + lines, .mode = "wb"};
  };
  const std::string is_signed = "cf=0\nc0=-32768.0\nc1=1.0\nvunit=Gray Value\n";
  const Loaded ct = load_tiff(imagej(is_signed, 16), packed(counting<std::uint16_t>(32768 - 1000, 200)));
  EXPECT_EQ(ct.values, counting(-1000, 200));
  EXPECT_THAT(ct.notes, HasSubstr("-32768 + 1 * stored"));
  EXPECT_EQ(load_tiff(imagej(is_signed, 16, SAMPLEFORMAT_INT), packed(counting<std::int16_t>(-5))).values,
            counting(-5));
  EXPECT_EQ(load_tiff(imagej(is_signed, 32, SAMPLEFORMAT_IEEEFP), packed(counting<float>())).values,
            counting());
  for (const auto& [lines, of_three] : {std::pair{"cf=0\nc0=0.1\nc1=0.2", 0.7},
                                        {"cf=0\nc0=-9\nc1=1\nzeroclip=true", 0.0},
                                        {"cf=1\nc0=1\nc1=2\nc2=3", 34.0},
                                        {"cf=4\nc0=2\nc1=0.5", 2 * std::exp(1.5)},
                                        {"cf=5\nc0=2\nc1=2", 18.0},
                                        {"cf=7\nc0=10\nc1=2\nc2=1\nc3=0", 1.0},
                                        {"cf=10\nc0=30\nc1=2\nc2=1\nc3=0", 3.0},
                                        {"cf=21", std::log10(85)}})
    EXPECT_NEAR(load_tiff(imagej(lines)).values[2], of_three, 1e-12) << lines;
  EXPECT_INPUT_ERROR(load_tiff(imagej("cf=1\nc0=1\nc1=2")), "lacks 'c2'");
}

TEST_F(Volumes, InTiffGiveTheirVoxelSize) {
  const auto size = [&](const std::string& description, double resolution, int unit = RESUNIT_NONE) {
    return load_tiff({.tags = {{TIFFTAG_RESOLUTIONUNIT, unit}},
                      .description = description,
                      .resolution = resolution})
        .size;
  };
  const std::string imagej = "ImageJ=1.54f\nimages=2\n";
  EXPECT_EQ(size(imagej + "unit=\\u00B5m\nspacing=-3\n", 1 / 0.65), "0.65 0.65 3 µm");
  EXPECT_EQ(size(imagej + "unit=nm\nzunit=micron\nspacing=0.05\n", 0.25), "4 4 50 nm");
  EXPECT_EQ(size(imagej + "unit=mm\n", 2), "0.5 0.5 1 mm");
  EXPECT_EQ(size(imagej + "unit=um\nspacing=2\n", 20000, RESUNIT_CENTIMETER), "0.5 0.5 2 µm");
  EXPECT_EQ(size(imagej + "unit==1+cmd|\"a\",\x1b\n", 2), "0.5 0.5 1 cmda");
  EXPECT_EQ(size(imagej + "unit=inch\n", 300, RESUNIT_INCH), "");
  EXPECT_EQ(size(imagej, 1), "");
  EXPECT_EQ(
      size(
          R"(<OME><Image><ome:Pixels SizeZ='2' PhysicalSizeX="0.2" PhysicalSizeXUnit="&#181;m" PhysicalSizeY="0.3"
                    PhysicalSizeZ="500" PhysicalSizeZUnit="nm"/></Image></OME>)",
          0),
      "0.2 0.3 0.5 µm");
  EXPECT_EQ(size(R"({"shape": [2, 2, 3], "spacing": 3, "unit": "um"})", 2), "0.5 0.5 3 µm");
  EXPECT_EQ(size("", 2540, RESUNIT_INCH), "10 10 10 µm");
  EXPECT_EQ(size("", 20, RESUNIT_CENTIMETER), "0.5 0.5 0.5 mm");
  for (const double dots : {72, 96, 300}) EXPECT_EQ(size("", dots, RESUNIT_INCH), "");
  EXPECT_EQ(size("", 28.35, RESUNIT_CENTIMETER), "");
}

TEST_F(Volumes, TellAPrintersResolutionFromAMeasuredOne) {
  const auto tiff = [&](double resolution, int unit) {
    return load_tiff({.tags = {{TIFFTAG_RESOLUTIONUNIT, unit}}, .resolution = resolution});
  };
  for (const int dots : {90, 160, 220, 250, 330, 500, 1200}) {
    const Loaded printed = tiff(dots, RESUNIT_INCH);
    EXPECT_EQ(printed.size, "");
    EXPECT_THAT(printed.notes, HasSubstr(fmt::format("resolution of {} pixels per inch", dots)));
  }
  EXPECT_EQ(tiff(254, RESUNIT_INCH).size, "0.1 0.1 0.1 mm");
  EXPECT_EQ(tiff(25.4 / 0.3, RESUNIT_INCH).size, "0.3 0.3 0.3 mm");
  EXPECT_EQ(tiff(1e4 / 127, RESUNIT_CENTIMETER).size, "0.127 0.127 0.127 mm");
  EXPECT_EQ(tiff(1e4 / 21.17, RESUNIT_CENTIMETER).size, "21.17 21.17 21.17 µm");
  EXPECT_EQ(tiff(118.11, RESUNIT_CENTIMETER).size, "");
  EXPECT_THAT(tiff(72, RESUNIT_NONE).notes, HasSubstr("72 has no unit"));
  EXPECT_EQ(tiff(1, RESUNIT_NONE).notes, "");
  const auto png_size = [&](int per_metre) {
    return load_bytes(PngPicture{.samples = "abcdef"}.bytes(
                          png_chunk("pHYs", packed<int>({per_metre, per_metre}, true) + '\1')))
        .size;
  };
  for (const int per_metre : {39, 2834, 2835, 3800, 8661}) EXPECT_EQ(png_size(per_metre), "") << per_metre;
  EXPECT_EQ(png_size(2000), "0.5 0.5 0.5 mm");
  EXPECT_EQ(png_size(20000), "50 50 50 µm");
}

TEST_F(Volumes, InTiffUseOrNameEachPartOfAVoxelSize) {
  const auto ome = [&](const char* sizes, double per_cm = 0) {
    return load_tiff({.tags = {{TIFFTAG_RESOLUTIONUNIT, RESUNIT_CENTIMETER}},
                      .description = fmt::format("<OME><Pixels SizeZ='2' {}/></OME>", sizes),
                      .resolution = per_cm});
  };
  EXPECT_EQ(ome("PhysicalSizeX='0.5' PhysicalSizeZ='1' PhysicalSizeZUnit='pixel'").size, "0.5 0.5 0.5 µm");
  EXPECT_EQ(ome("PhysicalSizeZ='3'", 20000).size, "0.5 0.5 3 µm");
  EXPECT_EQ(ome("PhysicalSizeZ='3'").size, "");
  EXPECT_THAT(ome("PhysicalSizeZ='3'").notes, HasSubstr("3 µm along z"));
  EXPECT_EQ(load_tiff({.description = R"({"shape": [2, 2, 3], "spacing": 3})", .resolution = 2}).size,
            "0.5 0.5 3 ");
  EXPECT_THAT(load_tiff({.description = "ImageJ=1.54f\nimages=2\nunit=mm", .resolution = 20}).notes,
              HasSubstr("1 unit apart"));
  EXPECT_EQ(load_tiff({.description = "ImageJ=1.11a\nimages=2\nunit=mm", .resolution = 20}).size,
            "0.05 0.05 0.05 mm");
  EXPECT_TRUE(open_volume(file("volume"))->voxel_size.value_or(VoxelSize{}).depth_assumed);
}

TEST_F(Volumes, ThatAreWholeAreNotJoined) {
  make_folder(file("a"));
  const auto save_two = [&](const std::string& description) {
    for (const char* name : {"a/C1.tif", "a/C2.tif"})
      save_pages(file(name), {.description = description}, counting_bytes);
  };
  for (const char* whole :
       {"ImageJ=1\nimages=2\nslices=2", "<OME><Pixels SizeZ='2'/></OME>", R"({"shape": [2, 2, 3]})"}) {
    save_two(whole);
    EXPECT_INPUT_ERROR(load("a"), "whole volume of 2 slices");
    EXPECT_INPUT_ERROR(load_tiff({.description = whole}, counting_bytes + counting_bytes), "several volumes");
  }
  for (const char* part : {"<OME><Pixels SizeZ='4'/></OME>", ""}) {
    save_two(part);
    EXPECT_EQ(load("a").extent.z, 4);
  }
  EXPECT_THAT(load("a").notes, HasSubstr("2 files are joined"));
  save_two("ImageJ=1\nimages=2\nchannels=2");
  EXPECT_EQ(load("a", {.channel = 2}).extent.z, 2);
  save_pages(file("b.tif"), {.description = R"({"shape": [2, 3]})"}, "abcdef");
  save_pages(file("b.tif"), {.description = R"({"shape": [2, 2, 3]})", .mode = "a"}, counting_bytes);
  EXPECT_INPUT_ERROR(load("b.tif"), "several volumes");
}

TEST_F(Volumes, AreNotReadInPart) {
  const auto with_tag = [](int tag, int count) {
    std::string bytes = "II" + packed<std::uint16_t>({42, 8, 0, 7});
    for (const auto& [own, value] : {std::pair{256, 1}, {257, 1}, {258, 8}, {262, 1}, {273, 98}, {279, 1}})
      bytes += packed<int>({own + 65536 * TIFF_LONG, 1, value});
    return bytes + packed<int>({tag + 65536 * TIFF_RATIONAL, count, 98, 0}) + std::string(64, '\7');
  };
  EXPECT_INPUT_ERROR(load_bytes(with_tag(33629, 2)), "MetaMorph's STK");
  EXPECT_THAT(load_bytes(with_tag(33629, 1)).values, ElementsAre(7));
  EXPECT_INPUT_ERROR(load_bytes(with_tag(34412, 8)), "Zeiss's LSM");
  EXPECT_INPUT_ERROR(
      load_bytes(PngPicture{.samples = "abcdef"}.bytes(png_chunk("acTL", packed<int>({2, 0}, true)))),
      "is an animation");
  const std::string second = "P5 3 2 255\n" + counting_bytes.substr(6);
  for (const std::string& first :
       {"P5 3 2 255\n" + counting_bytes.substr(0, 6), std::string("P2 3 2 255 1 2 3 4 5 6\n")})
    EXPECT_EQ(load_bytes(first + second + '\n').values, counting());
  EXPECT_INPUT_ERROR(load_bytes(second + second.substr(0, 13)), "truncated");
}

TEST_F(Volumes, InRunLengthBmpMustHaveRunsForTheirSize) {
  BmpPicture blank{.columns = 2000, .rows = 2000, .method = 1, .tables = {0, 0, 0, 0}, .pixels = {0, 1}};
  put("a.bmp", blank.bytes());
  EXPECT_EQ(open_volume(file("a.bmp"))->extent, (Extent{2000, 2000, 1}));
  blank.rows = 1 << 20;
  put("a.bmp", blank.bytes());
  EXPECT_INPUT_ERROR(open_volume(file("a.bmp")), "2 bytes of runs cannot fill");
}

TEST_F(Volumes, AreChosenFromAHyperstack) {
  const std::string pages = packed(counting<char>(0, 1, 12));
  const auto ome = [](const char* order, const char* places = "") {
    return fmt::format(R"(<OME><Pixels DimensionOrder="{}" SizeC="2" SizeZ="3" SizeT="2">{}</Pixels></OME>)",
                       order, places);
  };
  for (const auto& [description, wanted] :
       {std::pair<std::string, std::vector<double>>{"ImageJ=1\nimages=12\nchannels=2\nslices=3\nframes=2",
                                                    {7, 9, 11}},
        {ome("XYZCT"), {9, 10, 11}},
        {ome("XYTCZ"), {3, 7, 11}},
        {ome("XYCZT", R"(<TiffData IFD="1" FirstZ="1"/><TiffData IFD="3" FirstC="1"/>)"), {9, 10, 11}},
        {R"({"shape": [2, 3, 2, 1, 1], "axes": "CZTYX"})", {7, 9, 11}}}) {
    const TiffPages form{.columns = 1, .rows = 1, .description = description};
    EXPECT_EQ(load_tiff(form, pages, {.channel = 2, .frame = 2}).values, wanted) << description;
    EXPECT_INPUT_ERROR(load("volume", {.frame = 1}), "--channel");
    EXPECT_INPUT_ERROR(load("volume", {.channel = 1}), "--frame");
    EXPECT_INPUT_ERROR(load("volume", {.channel = 3, .frame = 1}), "has no channel 3");
  }
  EXPECT_INPUT_ERROR(load_tiff({.description = ome("XYCZT", R"(<TiffData IFD="5" FirstZ="1"/>)")}),
                     "irregular");
  for (const char* axis : {"channels", "frames"})
    EXPECT_EQ(load_tiff({.description = fmt::format("ImageJ=1\nimages=2\n{}=2\n", axis)}).values, counting());
  EXPECT_INPUT_ERROR(load_tiff({.description = "ImageJ=1\nimages=2\nchannels=2\nmode=composite"}),
                     "several channels");
}

TEST_F(Volumes, MayFollowTheirOnlyListedPageRaw) {
  const std::string description = "ImageJ=1\nimages=4\nchannels=2\nslices=2\n";
  std::string bytes = "MM" + packed<std::uint16_t>({42, 0, 8, 7}, true);
  constexpr int after_tags = 8 + 2 + 7 * 12 + 4;
  const int length = static_cast<int>(description.size()) + 1;
  for (const auto& [tag, value] : {std::pair{256, 2},
                                   {257, 1},
                                   {258, 16},
                                   {262, 1},
                                   {270, after_tags},
                                   {273, after_tags + length},
                                   {279, 4}})
    bytes += packed<int>(
        {65536 * tag + (tag == 270 ? TIFF_ASCII : TIFF_LONG), tag == 270 ? length : 1, value}, true);
  bytes += packed<int>({0}) + description + '\0' + packed(counting<std::uint16_t>(1, 1, 8), true);
  EXPECT_THAT(load_bytes(bytes, {.channel = 2}).values, ElementsAre(3, 4, 7, 8));
  EXPECT_INPUT_ERROR(load_bytes(bytes.substr(0, bytes.size() - 1), {.channel = 2}), "truncated");
}

TEST_F(Volumes, AreGreyUnderOtherNames) {
  const Loaded labels = load_tiff({.red = counting<std::uint16_t>(65535, -200, 256)});
  EXPECT_EQ(labels.values, counting());
  EXPECT_THAT(labels.notes, HasSubstr("labels"));
  EXPECT_EQ(load_tiff({.channels = 3}, repeated(counting_bytes, 3)).values, counting());
  std::string rgba = repeated(counting_bytes, 3, "\xff");
  EXPECT_EQ(load_tiff({.channels = 4, .alpha = EXTRASAMPLE_UNASSALPHA}, rgba).values, counting());
  rgba.back() = 0;
  const Loaded faded = load_tiff({.channels = 4, .alpha = EXTRASAMPLE_UNASSALPHA}, rgba);
  EXPECT_EQ(faded.values.back(), 0);
  EXPECT_THAT(faded.notes, HasSubstr("transparent"));
  std::string coloured = repeated(counting_bytes, 3);
  ++coloured.back();
  EXPECT_INPUT_ERROR(load_tiff({.channels = 3}, coloured), "in colour");
  EXPECT_EQ(load("volume", {.channel = 3}).values.back(), 13);
}

TEST_F(Volumes, MayHavePackedSamplesOrHalfFloats) {
  for (const int bits : {1, 2, 4, 10, 12, 14, 20}) {
    const std::vector<double> values{std::exp2(bits) - 1, 0, std::exp2(bits - 1)};
    const std::uint64_t row = (((std::uint64_t{1} << bits) - 1) << 2 * bits | std::uint64_t{1} << (bits - 1))
                              << (64 - 3 * bits);
    const std::string samples = packed<std::uint64_t>({row}, true).substr(0, (3 * bits + 7) / 8);
    EXPECT_EQ(load_tiff({.rows = 1, .bits = bits, .mode = "wb"}, samples).values, values) << bits;
    EXPECT_THAT(load_tiff({.rows = 1, .bits = bits, .format = SAMPLEFORMAT_INT}, samples).values,
                ElementsAre(-1, 0, -values[2]));
  }
  const std::string halves = packed<std::uint16_t>({0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00, 0x7e00});
  const auto are_the_halves = ElementsAre(1, -2.5, 0x1p-24, 65504, -HUGE_VAL, ::testing::IsNan());
  EXPECT_THAT(load_tiff({.bits = 16, .format = SAMPLEFORMAT_IEEEFP}, halves).values, are_the_halves);
  EXPECT_THAT(load_bytes(mrc_header({3, 2, 1}, 12) + halves).values, are_the_halves);
  const std::string npy = "{'descr': '<f2', 'fortran_order': False, 'shape': (1, 2, 3)}";
  EXPECT_THAT(load_bytes(std::string("\x93NUMPY\1\0\x40\0", 10) + fmt::format("{:64}", npy) + halves).values,
              are_the_halves);
}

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

TEST_F(Volumes, AreReadFromMrc) {
  const auto real = [](float value) { return std::bit_cast<int>(value); };
  for (const bool big : {false, true}) {
    const std::string bytes =
        mrc_header({3, 2, 2}, 2,
                   {{8, 3}, {9, 2}, {10, 4}, {11, real(3.3F)}, {12, real(4)}, {13, real(12)}, {24, 5}}, big) +
        "extra" + packed(counting<float>(), big);
    for (const std::string& form : {bytes, gzipped(bytes)}) {
      EXPECT_EQ(load_bytes(form).values, counting());
      EXPECT_EQ(load_bytes(form).size, "1.1 2 3 Å");
      EXPECT_INPUT_ERROR(load_bytes(form.substr(0, form.size() - 1)), "truncated");
    }
  }
  const auto byte = [&](const std::map<int, int>& words) {
    return load_bytes(mrc_header({1, 1, 1}, 0, words) + '\xff').values[0];
  };
  EXPECT_EQ(byte({}), -1);
  EXPECT_EQ(byte({{21, real(255)}}), 255);
  EXPECT_EQ(byte({{39, 1146047817}}), 255);
  EXPECT_EQ(byte({{39, 1146047817}, {40, 1}}), -1);
  EXPECT_THAT(load_bytes(mrc_header({3, 2, 1}, 101) + "\x21\x03\x54\x06").values,
              ElementsAre(1, 2, 3, 4, 5, 6));
  EXPECT_EQ(load_bytes(mrc_header({3, 2, 2}, 16) + repeated(counting_bytes, 3)).values, counting());
  const Loaded turned = load_bytes(mrc_header({3, 2, 2}, 0, {{17, 3}, {18, 1}, {19, 2}}) + counting_bytes);
  EXPECT_EQ(turned.extent, (Extent{2, 2, 3}));
  EXPECT_THAT(turned.values, ElementsAre(1, 4, 7, 10, 2, 5, 8, 11, 3, 6, 9, 12));
  EXPECT_EQ(load_bytes(mrc_header({3, 2, 2}, 0, {{10, 1}, {23, 401}}) + counting_bytes, {.frame = 2}).values,
            counting(7, 1, 6));
  EXPECT_INPUT_ERROR(load_bytes(mrc_header({3, 2, 2}, 4)), "Fourier");
  EXPECT_INPUT_ERROR(load_bytes(gzipped(mrc_header({9000, 9000, 9000}, 2))), "truncated");
}

TEST_F(Volumes, AreReadFromNrrd) {
  const std::string start =
      "NRRD0005\r\n# a: remark\r\nType: unsigned short\r\nendian: big\r\ndimension: 3\r\nsizes: 3 2 "
      "2\r\nsizes:=mine\r\n";
  std::string data = packed(counting<std::uint16_t>(), true);
  std::string bzipped(200, '\0');
  unsigned size = bzipped.size();
  BZ2_bzBuffToBuffCompress(bzipped.data(), &size, data.data(), data.size(), 1, 0, 0);
  put("the data.raw", "title\nxx" + data);
  for (const std::string& rest :
       {"encoding: raw\r\n\r\n" + data,
        "encoding: gzip\n\n" + gzipped(data.substr(0, 5)) + gzipped(data.substr(5)),
        "encoding: bz2\n\n" + bzipped.substr(0, size),
        fmt::format("encoding: ascii\n\n{}\n", fmt::join(counting(), " ")),
        std::string("encoding: raw\nline skip: 1\nbyte skip: 2\ndata file: the data.raw\n"),
        std::string("encoding: raw\nbyteskip: -1\ndatafile: ./the data.raw")})
    EXPECT_EQ(load_bytes(start + rest).values, counting()) << rest.substr(0, 16);
  const auto with = [&](const std::string& lines) {
    return load_bytes(start + "encoding: raw\n" + lines + "\n\n" + data);
  };
  EXPECT_EQ(with("space directions: (0, 0.3, 0.4) (-2,0,0) (0,-4,3)\nspace units: \"mm\" \"mm\" \"mm\"").size,
            "0.5 2 5 mm");
  EXPECT_EQ(with("spacings: 1 2 3\nunits: \"microns\" \"um\" \"mm\"").size, "1 2 3000 µm");
  EXPECT_EQ(with("spacings: nan nan nan").size, "");
  EXPECT_EQ(with("axis mins: 1 0 0\naxis maxs: 2.5 4 3\ncenters: cell ??? node").size, "0.5 2 3 ");
  EXPECT_EQ(with("kinds: space space time\nspacings: 0.5 1 2\nunits: um um s").size, "0.5 1 0.5 µm");
  EXPECT_EQ(open_volume(file("volume"))->voxel_size.value_or(VoxelSize{}).unused_depth, "2 s");
  EXPECT_THAT(with("spacings: nan nan 2\nunits: um um um").notes, HasSubstr("2 µm along z"));
  EXPECT_THAT(with("space directions: (1,0,0) (0,1,0) (0,1,1)").size, HasSubstr("sheared"));
  EXPECT_INPUT_ERROR(with("dimension: 4\nsizes: 2 3 2 1\nkinds: list domain domain domain"),
                     "several channels");
  EXPECT_EQ(load("volume", {.channel = 2}).values, counting(2, 2, 6));
  EXPECT_INPUT_ERROR(with("dimension: 4\nsizes: 2 2 1 3\nkinds: space space space time\nspacings: 1 2 3 4"),
                     "several frames");
  EXPECT_EQ(load("volume", {.frame = 3}).values, counting(9, 1, 4));
  EXPECT_EQ(load("volume", {.frame = 3}).extent, (Extent{2, 2, 1}));
  for (const auto& [lines, cause] : {std::pair{"sizes: 3 2 3", "truncated"},
                                     {"sizes: 3 2", "'dimension'"},
                                     {"sizes: 1e9 1e9 1e9", "over the limit"},
                                     {"spacings: 1,5 1,5 2", "an entry for each axis"},
                                     {"type: block\x1b[2J", "'block?[2J'"},
                                     {"encoding: hex", "must be raw"},
                                     {"data file: gone.raw", "no such file"}})
    EXPECT_INPUT_ERROR(with(lines), cause);
  EXPECT_INPUT_ERROR(load_bytes("NRRD0004\rtype: uchar\r"), "CR alone");
  std::string damaged = gzipped(data);
  damaged[damaged.size() - 6] ^= 1;
  EXPECT_INPUT_ERROR(load_bytes(start + "encoding: gzip\n\n" + damaged), "damaged");
}

// Of 16-bit integers that are to be doubled and less 5, in voxels of 0.1 x 2 x 3 mm.
std::string nifti_header(int version, const char* magic, bool big,
                         const std::vector<std::int16_t>& dims = {3, 3, 2, 2}) {
  std::string bytes(version == 1 ? 352 : 544, '\0');
  const auto set = [&]<class T>(std::size_t offset, const std::vector<T>& values) {
    bytes.replace(offset, values.size() * sizeof(T), packed(values, big));
  };
  set(0, std::vector{version == 1 ? 348 : 540});
  set(version == 1 ? 70 : 12, std::vector<std::int16_t>{4, 16});
  if (version == 1) {
    set(40, dims);
    set(76, std::vector<float>{1, 0.1F, 2, 3});
    set(112, std::vector<float>{2, -5});
    bytes[123] = 10;
  } else {
    set(16, std::vector<std::int64_t>(dims.begin(), dims.end()));
    set(104, std::vector<double>{1, 0.1, 2, 3});
    set(176, std::vector<double>{2, -5});
    set(500, std::vector{10});
  }
  return bytes.replace(version == 1 ? 344 : 4, 3, magic);
}

TEST_F(Volumes, AreReadFromNifti) {
  for (int k = 0; k < 4; ++k) {
    const int version = 1 + k / 2;
    const bool big = k % 2 == 1;
    const std::string data = packed(counting<std::int16_t>(), big);
    put("a.nii", nifti_header(version, version == 1 ? "n+1" : "n+2", big) + data);
    put("a.nii.gz", gzipped(read_text_file(file("a.nii"))));
    put("b.hdr", nifti_header(version, version == 1 ? "ni1" : "ni2", big));
    put("b.img.gz", gzipped(data));
    for (const char* name : {"a.nii", "a.nii.gz", "b.hdr", "b.img.gz"}) {
      EXPECT_EQ(load(name).values, counting(-3, 2)) << name << k;
      EXPECT_EQ(load(name).size, "0.1 2 3 mm");
    }
  }
  const std::string data = packed(counting<std::int16_t>());
  EXPECT_EQ(load_bytes(nifti_header(1, "n+1", false, {4, 3, 2, 1, 2}) + data, {.frame = 2}).values,
            counting(9, 2, 6));
  EXPECT_INPUT_ERROR(load("volume"), "several frames");
  std::string bytes = nifti_header(1, "n+1", false) + data;
  EXPECT_EQ(load_bytes(bytes.replace(112, 4, packed<float>({0}))).values, counting());
  bytes.replace(254, 2, packed<std::int16_t>({1}))
      .replace(280, 48, packed<float>({0.1F, 0, 0, 0, 0, 2, 1, 0, 0, 0, 3, 0}));
  EXPECT_THAT(load_bytes(bytes).size, HasSubstr("sheared"));
  EXPECT_INPUT_ERROR(load_bytes(nifti_header(1, "ni1", false)), "no .img file");
}

TEST_F(Volumes, AreReadFromMetaImage) {
  const std::string start =
      "ObjectType = Image\nNDims = 3\nDimSize = 3 2 2\nElementSpacing = 0.5 1 2\nElementType = MET_SHORT\n";
  put("a.raw", packed(counting<std::int16_t>(), true));
  for (const std::string& rest :
       {std::string("BinaryDataByteOrderMSB = True\nElementDataFile = a.raw\n"),
        "CompressedData = True\nElementDataFile = LOCAL\n" + deflated(packed(counting<std::int16_t>()))}) {
    EXPECT_EQ(load_bytes(start + rest).values, counting());
    EXPECT_EQ(load("volume").size, "0.5 1 2 ");
  }
  const Loaded scaled =
      load_bytes(start +
                 "ElementToIntensityFunctionSlope = 10\nElementToIntensityFunctionOffset = -1000\n"
                 "DistanceUnits = um\nElementByteOrderMSB = True\nElementDataFile = a.raw\n");
  EXPECT_EQ(scaled.values, counting(-990, 10));
  EXPECT_EQ(scaled.size, "0.5 1 2 µm");
}

TEST_F(Volumes, InFitsGiveTheirVoxelSizeIfTheirAxesAreLengths) {
  const auto cube = [&](Arguments cards) {
    cards.insert(cards.begin(), {"SIMPLE=T", "BITPIX=8", "NAXIS=3", "NAXIS1=3", "NAXIS2=2", "NAXIS3=2",
                                 "BSCALE=2", "BZERO=-5"});
    std::string header;
    for (const std::string& card : cards)
      header += fmt::format("{:8}= {:>20}{:50}", card.substr(0, card.find('=')),
                            card.substr(card.find('=') + 1), "");
    return load_bytes(fmt::format("{:2880}", header + "END") + counting_bytes + std::string(2880 - 12, '\0'));
  };
  EXPECT_EQ(cube({}).values, counting(-3, 2));
  EXPECT_EQ(
      cube({"CDELT1=-2", "CDELT2=2", "CDELT3=0.005", "CUNIT1='kpc'", "CUNIT2='kpc'", "CUNIT3='Mpc'"}).size,
      "2 2 5 kpc");
  EXPECT_EQ(cube({"CD1_2=1", "CD2_1=2", "CD3_3=3"}).size, "2 1 3 ");
  const Loaded spectral =
      cube({"CDELT1=1E-4", "CDELT2=1E-4", "CDELT3=5", "CTYPE1='RA---SIN'", "CTYPE3='FREQ'"});
  EXPECT_EQ(spectral.size, "");
  EXPECT_THAT(spectral.notes, HasSubstr("not three lengths"));
}

TEST_F(Volumes, InOtherFormatsAreNamedWithAWayToConvertThem) {
  EXPECT_INPUT_ERROR(load_bytes("\x89HDF\r\n\x1a\n"), "is HDF5, which is not read; convert it in Python");
  EXPECT_INPUT_ERROR(load_bytes("ZISRAWFILE"), "bfconvert");
  EXPECT_INPUT_ERROR(load_bytes(gzipped("some voxels")), "expand it first");
  put("a.zarr/.zarray", "{}");
  EXPECT_INPUT_ERROR(load("a.zarr"), "is Zarr");
}

}  // namespace
}  // namespace reprise::test
