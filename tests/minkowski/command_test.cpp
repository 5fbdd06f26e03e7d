// `reprise minkowski` on files as scientists save them. Each form of one volume must give one answer.
#include <fitsio.h>
#include <fmt/format.h>
#include <tiffio.h>

#include <fstream>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/text.hpp"
#include "tests/datasets/picture_files.hpp"
#include "tests/minkowski/helpers.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

constexpr Extent sample_extent{37, 21, 12};

int value_at(int x, int y, int z) { return (x * x + 31 * y * z + 7 * x * y + z) % 200; }

template <class T>
std::string bytes_as(bool big_endian = false, bool fortran = false) {
  std::string bytes;
  for (int n = 0; n < sample_extent.voxels(); ++n) {
    const int value = fortran ? value_at(n / sample_extent.z / sample_extent.y,
                                         n / sample_extent.z % sample_extent.y, n % sample_extent.z)
                              : value_at(n % sample_extent.x, n / sample_extent.x % sample_extent.y,
                                         n / sample_extent.x / sample_extent.y);
    auto own = std::bit_cast<std::array<char, sizeof(T)>>(static_cast<T>(value));
    if (big_endian) std::ranges::reverse(own);
    bytes.append(own.data(), own.size());
  }
  return bytes;
}

std::string npy(const std::string& type, bool fortran, const std::string& bytes,
                const std::string& shape = "12, 21, 37") {
  const std::string header = fmt::format("{{'descr': '{}', 'fortran_order': {}, 'shape': ({}), }}", type,
                                         fortran ? "True" : "False", shape);
  return std::string("\x93NUMPY\1\0v\0", 10) + fmt::format("{:117}\n", header) + bytes;
}

struct TiffForm {
  const char* mode = "w";
  int compression = COMPRESSION_NONE;
  bool tiled = false;
  int samples = 1;
  int first = 0;
  int last = sample_extent.z;
  int width = sample_extent.x;
  std::string description;
};

template <class T>
void write_tiff(const Path& path, const TiffForm& form) {
  const std::unique_ptr<TIFF, void (*)(TIFF*)> file(TIFFOpen(path.c_str(), form.mode), TIFFClose);
  for (int z = form.first; z < form.last; ++z) {
    const int width = form.tiled ? 16 : form.width;
    const int height = form.tiled ? 16 : 5;
    std::map<int, int> tags{
        {TIFFTAG_IMAGEWIDTH, form.width},
        {TIFFTAG_IMAGELENGTH, sample_extent.y},
        {TIFFTAG_BITSPERSAMPLE, 8 * sizeof(T)},
        {TIFFTAG_SAMPLESPERPIXEL, form.samples},
        {TIFFTAG_COMPRESSION, form.compression},
        {TIFFTAG_PLANARCONFIG, PLANARCONFIG_CONTIG},
        {TIFFTAG_PHOTOMETRIC, form.samples == 1 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB},
        {TIFFTAG_SAMPLEFORMAT, std::is_floating_point_v<T> ? SAMPLEFORMAT_IEEEFP : SAMPLEFORMAT_UINT},
        {form.tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, height}};
    if (form.tiled) tags[TIFFTAG_TILEWIDTH] = width;
    for (const auto& [tag, value] : tags) TIFFSetField(file.get(), tag, value);
    if (z == form.first && !form.description.empty())
      TIFFSetField(file.get(), TIFFTAG_IMAGEDESCRIPTION, form.description.c_str());
    for (int top = 0, piece = 0; top < sample_extent.y; top += height) {
      for (int left = 0; left < form.width; left += width) {
        std::vector<T> values(width * form.samples *
                              (form.tiled ? height : std::min(height, sample_extent.y - top)));
        for (int n = 0; n < std::ssize(values); ++n)
          values[n] = static_cast<T>(value_at(left + n % width, top + n / width, z));
        (form.tiled ? TIFFWriteEncodedTile : TIFFWriteEncodedStrip)(file.get(), piece++, values.data(),
                                                                    values.size() * sizeof(T));
      }
    }
    TIFFWriteDirectory(file.get());
  }
}

void write_cube(const std::string& path, int bitpix) {
  fitsfile* file = nullptr;
  int status = 0;
  std::array<long, 4> sides{sample_extent.x, sample_extent.y, sample_extent.z, 1};
  std::string bytes = bytes_as<float>();
  fits_create_file(&file, path.c_str(), &status);
  fits_create_img(file, bitpix, sides.size(), sides.data(), &status);
  fits_write_img(file, TFLOAT, 1, sample_extent.voxels(), bytes.data(), &status);
  fits_close_file(file, &status);
  ASSERT_EQ(status, 0);
}

class MinkowskiCommand : public InFolder {
 protected:
  [[nodiscard]] Json measure(const std::string& name, const std::string& options) const {
    const Outcome outcome = reprise("minkowski --json --histogram " + options, {name});
    EXPECT_EQ(outcome.status, 0) << name << ": " << outcome.err;
    return Json::parse(outcome.out);
  }
  void expect_the_volume(const std::string& name, const std::string& options = "") const {
    const Json found = measure(name, "--threshold 90 " + options);
    EXPECT_EQ(
        found.at("histogram"),
        Json(counts_by_definition(volume_of(sample_extent, VoxelType::U8, value_at), {Op::Ge, 90}).patterns))
        << name;
    EXPECT_EQ(found.at("shape"), Json({37, 21, 12})) << name;
  }
  void expect_refused(const std::string& line, const std::string& cause) const {
    expect_refusal(reprise("minkowski --threshold 90 " + line), cause);
  }
  void write_slices(const std::string& folder) const {
    make_folder(file(folder));
    for (int z = 0; z < sample_extent.z; ++z)
      write_tiff<std::uint16_t>(file(folder) / fmt::format("slice {}.TIF", z), {.first = z, .last = z + 1});
  }
  void cut_short(const std::string& name, int bytes) const {
    std::filesystem::resize_file(file(name), std::filesystem::file_size(file(name)) - bytes);
  }
};

TEST_F(MinkowskiCommand, ReadsTiffInEveryForm) {
  write_tiff<std::uint8_t>(file("plain [1].tif"), {});
  write_tiff<std::uint16_t>(file("big-endian.tif"), {.mode = "wb", .compression = COMPRESSION_LZW});
  write_tiff<std::uint32_t>(file("big.tiff"), {.mode = "w8", .compression = COMPRESSION_PACKBITS});
  write_tiff<float>(file("tiled"), {.mode = "wb8", .compression = COMPRESSION_ADOBE_DEFLATE, .tiled = true});
  write_slices("folder");
  write_text_file(file("folder/notes.txt"), "not a slice");
  for (const std::string& name : files()) expect_the_volume(name);
  EXPECT_EQ(files().size(), 5);
}

TEST_F(MinkowskiCommand, ReadsNpyFitsAndRaw) {
  write_text_file(file("a.npy"), npy("|u1", false, bytes_as<std::uint8_t>()));
  write_text_file(file("b.npy"), npy(">f8", true, bytes_as<double>(true, true)));
  write_text_file(file("c.npy"), npy(">i2", false, bytes_as<std::int16_t>(true), "1, 12, 21, 37"));
  write_text_file(file("d.npy"), npy("<i8", true, bytes_as<std::int64_t>(false, true)));
  write_cube(file("e.fits"), USHORT_IMG);
  write_cube(file("f.fits.gz"), DOUBLE_IMG);
  for (const std::string& name : files()) expect_the_volume(name);
  write_text_file(file("raw"), "header" + bytes_as<std::uint16_t>(true));
  expect_the_volume("raw", "--shape 37x21x12 --type UInt16 --offset 6 --big-endian");
  EXPECT_NEAR(measure("a.npy", "--threshold 90 --spacing 1,2,5")["surface"],
              measure("b.npy", "--threshold 90 --spacing 1,2,5")["surface"], 1e-9);
}

TEST_F(MinkowskiCommand, RefusesFilesThatItCannotReadWhole) {
  write_tiff<std::uint8_t>(file("colour.tif"), {.samples = 3});
  expect_refused("colour.tif", "colour");
  write_slices("unequal");
  write_tiff<std::uint16_t>(file("unequal/slice 5.TIF"), {.last = 1, .width = 36});
  expect_refused("unequal", "slice 5.TIF");
  write_slices("stray");
  write_tiff<std::uint16_t>(file("stray/overview.tif"), {.last = 1});
  expect_the_volume("stray");
  EXPECT_THAT(measure("stray", "--threshold 90")["notes"].dump(), HasSubstr("overview.tif"));
  write_tiff<std::uint8_t>(file("a.tif"), {});
  write_text_file(file("a.npy"), npy("|u1", false, bytes_as<std::uint8_t>()));
  write_cube(file("a.fits"), FLOAT_IMG);
  for (const char* name : {"a.tif", "a.npy", "a.fits"}) {
    cut_short(name, 4000);
    expect_refused(name, "truncated");
  }
  write_text_file(file("colour.npy"), npy("|u1", false, bytes_as<std::uint8_t>(), "4, 21, 37, 3"));
  expect_refused("colour.npy", "colour");
  write_text_file(file("raw"), bytes_as<std::uint16_t>());
  expect_refused("raw", "shape and type");
  expect_refused("raw --shape 37,21,12 --type u8", "check the shape");
  expect_refused("raw --shape 37,21,12", "--type");
  expect_refused("raw --shape 1e9,1e9,1e9 --type u8", "over the limit");
  expect_refused("missing.tif", "missing.tif");
}

TEST_F(MinkowskiCommand, HoldsATiffToWhatItsDescriptionPromises) {
  const std::string ome = R"(<Image><Pixels SizeC="1" SizeT="1" SizeZ="12"/></Image>)";
  for (const std::string& description :
       {ome, std::string(R"({"shape": [12, 21, 37]})"), std::string("ImageJ=1.54\nimages=12\nslices=12\n")}) {
    write_tiff<std::uint8_t>(file("a.tif"), {.description = description});
    expect_the_volume("a.tif");
    for (const int last : {1, 6}) {
      write_tiff<std::uint8_t>(file("a.tif"), {.last = last, .description = description});
      expect_refused("a.tif", "truncated");
    }
  }
  for (const std::string& description :
       {ome + ome, std::string(R"({"shape": [2, 6, 21, 37]})"), std::string("ImageJ=1.54\nchannels=2\n")}) {
    write_tiff<std::uint8_t>(file("a.tif"), {.description = description});
    expect_refused("a.tif", "several");
  }
}

TEST_F(MinkowskiCommand, TakesOneNumberInTheNamesAsTheSlice) {
  for (const std::string pattern : {"z{0}_ch{1}.tif", "ch{1}_z{0}.tif"}) {
    const std::string folder = pattern.substr(0, 1);
    make_folder(file(folder));
    for (int n = 0; n < 24; ++n) {
      write_tiff<std::uint8_t>(file(folder) / fmt::format(fmt::runtime(pattern), n % 12, n / 12),
                               {.first = n % 12, .last = n % 12 + 1});
      if (n == 11) expect_the_volume(folder);
    }
    expect_refused(folder, "more than one number varies");
  }
  write_slices("gap");
  std::filesystem::remove(file("gap/slice 1.TIF"));
  const std::string note = "slice 0.TIF and slice 2.TIF; is a slice missing?";
  EXPECT_THAT(reprise("minkowski gap --threshold 90").err, HasSubstr(note));
  EXPECT_THAT(reprise("run minkowski --input volume=gap --set threshold=90 --variant serial --samples 1").out,
              HasSubstr(note));
}

TEST_F(MinkowskiCommand, NeedsASpacingForSlicesWhosePixelsDiffer) {
  make_folder(file("a"));
  save_pages(file("a/1.tif"), {.description = "ImageJ=1.54\nunit=um", .resolution = 2}, "abcdef");
  save_pages(file("a/2.tif"), {.description = "ImageJ=1.54\nunit=um", .resolution = 8}, "abcdef");
  expect_refused("a", "0.125 x 0.125 µm in 2.tif");
  EXPECT_EQ(measure("a", "--threshold 90 --spacing 1")["volume"], 12);
}

TEST_F(MinkowskiCommand, GivesARowForEachThreshold) {
  write_tiff<std::uint8_t>(file("a.tif"), {});
  const Json rows = measure("a.tif", "--threshold 80:100:10 --threshold 500");
  ASSERT_EQ(rows.size(), 4);
  EXPECT_EQ(rows[1], measure("a.tif", "--threshold 90"));
  EXPECT_TRUE(rows[1]["euler_6"].is_number_integer());
  EXPECT_TRUE(measure("a.tif", "--threshold 90:90").is_array());
  ASSERT_EQ(reprise("minkowski a.tif --threshold 90,500 --out A.CSV").status, 0);
  EXPECT_EQ(read_text_file(file("A.CSV")),
            fmt::format("threshold,volume,surface,mean_curvature,euler_6,euler_26,nan_voxels\n90,{},{},{},{},"
                        "{},0\n500,0,0,0,0,0,0\n",
                        rows[1]["volume"].get<double>(), rows[1]["surface"].get<double>(),
                        rows[1]["mean_curvature"].get<double>(), rows[1]["euler_6"].dump(),
                        rows[1]["euler_26"].dump()));
}

TEST_F(MinkowskiCommand, TakesTheVoxelSizeFromTheFileUnlessOneIsGiven) {
  save_pages(file("a.tif"),
             {.columns = 37,
              .rows = 21,
              .description = "ImageJ=1.54\nimages=12\nunit=micron\nspacing=2\n",
              .resolution = 4},
             bytes_as<std::uint8_t>());
  write_text_file(file("a.npy"), npy("|u1", false, bytes_as<std::uint8_t>()));
  const auto scale = [&](const std::string& name, const std::string& options) {
    const Json found = measure(name, "--threshold 90 " + options);
    return Json::array({found["spacing"], found["unit"], found["spacing_from"]}).dump();
  };
  EXPECT_EQ(scale("a.tif", ""), R"([[0.25,0.25,2.0],"µm","file"])");
  EXPECT_EQ(scale("a.tif", "--unit nm"), R"([[250.0,250.0,2000.0],"nm","file"])");
  EXPECT_EQ(scale("a.tif", "--spacing 1"), R"([[1.0,1.0,1.0],null,"option"])");
  EXPECT_EQ(scale("a.npy", "--spacing 3 --unit mm"), R"([[3.0,3.0,3.0],"mm","option"])");
  EXPECT_EQ(scale("a.npy", ""), R"([[1.0,1.0,1.0],null,"default"])");
  const Json surface = measure("a.npy", "--threshold 90 --spacing 0.25,0.25,2")["surface"];
  EXPECT_EQ(measure("a.tif", "--threshold 90")["surface"], surface);
  EXPECT_THAT(reprise("minkowski a.tif --threshold 90").out,
              HasSubstr("0.25 x 0.25 x 2 µm, from the file. Volume is in µm³"));
  EXPECT_THAT(split(reprise("minkowski a.tif --threshold 90 --csv").out, "\n"),
              ::testing::ElementsAre(
                  ::testing::EndsWith("nan_voxels,spacing_x,spacing_y,spacing_z,unit,spacing_from"),
                  ::testing::EndsWith(",0.25,0.25,2,µm,file")));
  ASSERT_EQ(
      reprise("run minkowski --input volume=a.tif --set threshold=90 --variant serial --samples 1").status,
      0);
  EXPECT_EQ(read_result(file("result.json")).cases.at(0).metrics.at("surface").value, surface);
  expect_refused("a.npy --unit mm", "needs --spacing");
  expect_refused("a.tif --unit furlong", "cannot be converted");
}

TEST_F(MinkowskiCommand, RefusesAVoxelThatIsNoBoxUnlessASizeIsGiven) {
  for (const auto& [line, cause] : {std::pair{"space directions: (1,0,0) (0,1,0) (0,0.4,1)", "right angles"},
                                    {"spacings: 1 1 1e9", "a.nrrd: its voxel size"}}) {
    write_text_file(
        file("a.nrrd"),
        fmt::format("NRRD0004\ntype: uchar\ndimension: 3\nsizes: 37 21 12\nencoding: raw\n{}\n\n", line) +
            bytes_as<std::uint8_t>());
    expect_refused("a.nrrd", cause);
    expect_the_volume("a.nrrd", "--spacing 1");
  }
}

TEST_F(MinkowskiCommand, CountsPatternsAlongTheTrueAxesInAnyOrderOfStorage) {
  const std::array sides{sample_extent.x, sample_extent.y, sample_extent.z};
  std::array axes{0, 1, 2};
  for (bool more = true; more; more = std::ranges::next_permutation(axes).found) {
    std::string bytes = mrc_header({sides[axes[0]], sides[axes[1]], sides[axes[2]]}, 6,
                                   {{17, axes[0] + 1}, {18, axes[1] + 1}, {19, axes[2] + 1}});
    for (int n = 0; n < sample_extent.voxels(); ++n) {
      std::array<int, 3> at{};
      for (int k = 0, rest = n; k < 3; rest /= sides[axes[k++]]) at[axes[k]] = rest % sides[axes[k]];
      bytes += packed<std::uint16_t>({static_cast<std::uint16_t>(value_at(at[0], at[1], at[2]))});
    }
    write_text_file(file("a.mrc"), bytes);
    expect_the_volume("a.mrc");
  }
}

TEST_F(MinkowskiCommand, RefusesBadOptionsAndKeepsItsInput) {
  write_tiff<std::uint8_t>(file("a.tif"), {});
  expect_refused("a.tif --op above", "--op");
  expect_refused("a.tif --spacing 1,5", "--spacing");
  expect_refused("a.tif --spacing 1,0,1", "--spacing");
  expect_refused("a.tif --variant quick", "cpu-tuned");
  expect_refused("a.tif --json --out ./a.tif", "is an input");
  write_text_file(file("mine.csv"), "sample,mass\n");
  expect_refused("a.tif --out mine.csv", "left as it is");
  for (const char* line : {"90 --csv", "90 --json", "1:2 --json", "90 --csv"})
    EXPECT_EQ(reprise(std::string("minkowski a.tif --op > --out again --threshold ") + line).status, 0)
        << line;
  expect_the_volume("a.tif");
}

TEST_F(MinkowskiCommand, CountsEachNanOnceInAnySlabs) {
  const auto input = volume_of({300, 300, 8}, VoxelType::F32, [](int x, int y, int z) {
    return x == y ? NAN : static_cast<float>(value_at(x, y, z));
  });
  write_text_file(file("raw"), {reinterpret_cast<const char*>(input.voxels.data()), input.bytes()});
  const Json expected = counts_by_definition(input, {Op::Ne, 90}).patterns;
  for (const char* variant : {"cpu-tuned", "cuda-tuned"}) {
    if (needs_gpu("minkowski", variant) && !gpu::why_unavailable().empty()) continue;
    for (const int mib : {1, 2, 256}) {
      const Json found = measure(
          "raw", fmt::format("--shape 300,300,8 --type f32 --threshold 90 --op ne --slab-mib {} --variant {}",
                             mib, variant));
      EXPECT_EQ(found["nan_voxels"], 300 * 8);
      EXPECT_THAT(found["notes"].dump(), HasSubstr("NaN"));
      EXPECT_EQ(found["histogram"], expected);
    }
  }
}

// The file is sparse, so it takes no room on disk.
TEST_F(MinkowskiCommand, StreamsOverFourBillionVoxels) {
  constexpr Extent large{2050, 2049, 1026};
  {
    std::ofstream raw(file("raw"), std::ios::binary);
    for (const int z : {5, 600, 1024}) raw.seekp(large.index(2000, 2000, z)).put(1);
  }
  std::filesystem::resize_file(file("raw"), large.voxels());
  const Json found = measure("raw", "--shape 2050,2049,1026 --type u8 --threshold 0 --op eq");
  EXPECT_EQ(found["volume"], large.voxels() - 3);
  EXPECT_EQ(found["euler_6"], 4);
  EXPECT_EQ(found["histogram"][255], 2049LL * 2048 * 1025 - 3 * 8);
}

TEST_F(MinkowskiCommand, AgreesWithRunAndGenerate) {
  write_slices("scan");
  ASSERT_EQ(
      reprise("run minkowski --input volume=scan --set threshold=90 --variant cpu-tuned --samples 1").status,
      0);
  EXPECT_EQ(read_result(file("result.json")).cases.at(0).metrics.at("surface").value,
            measure("scan", "--threshold 90")["surface"]);
  expect_refusal(reprise("run minkowski --input volume=scan"), "threshold");
  expect_refusal(reprise("run minkowski --set nx=1e6 --set ny=1e5"), "GB of memory");
  ASSERT_EQ(reprise("generate minkowski --set field=torus --out made").status, 0);
  EXPECT_EQ(measure("made/volume.npy", "--threshold 0.5")["euler_26"], 0);
  EXPECT_EQ(Json::parse(read_text_file(file("made/truth.json")))["natural_threshold"], 0.5);
}

TEST_F(MinkowskiCommand, ReproduceTakesTheReplicatesAndStoresTheCurves) {
  write_text_file(file("paper.json"), R"({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"s": {"paper": {"ny": 16, "nz": 16, "steps": 5, "threshold": 0}, "quick": {}}},
    "cases": {"c": {"workload": "diffusion", "variant": "serial", "replicates": 5}},
    "experiments": [{"name": "e", "title": "t", "figure": {"curves": {"Volume": "c@s[volume]"}}}]})");
  ASSERT_EQ(reprise("reproduce paper.json").status, 0);
  const Case one = read_result(file("reproduction/result.json")).cases.at(0);
  EXPECT_EQ(one.key.parameters.real("nx"), 256)
      << "what a paper leaves out has its default, not the quick size's value";
  EXPECT_THAT(one.processes, ::testing::ElementsAre(0, 1, 1, 2, 2));
  EXPECT_THAT(one.series.at(0).y,
              ::testing::ElementsAre(7, 25, 63, 129, 231));  // The centred octahedral numbers.
}

}  // namespace
}  // namespace reprise::test
