// Volumes in formats of their own, such as MRC, NRRD and NIfTI.
#include "tests/datasets/volumes.hpp"

namespace reprise::test {
namespace {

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
