// Volumes that are stacks of pictures: their samples, calibration, voxel size and choice of pages.
#include "tests/datasets/volumes.hpp"

namespace reprise::test {
namespace {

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

}  // namespace
}  // namespace reprise::test
