#include <fmt/format.h>
#include <fmt/ranges.h>

#include "datasets/formats/photograph.hpp"
#include "datasets/formats/volume_file.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "support/text.hpp"
#include "tests/datasets/picture_files.hpp"
#include "tests/pcasift/helpers.hpp"
#include "variants/pcasift/tool/key_file.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;
using ::testing::StartsWith;

class SiftCommands : public InFolder {
 protected:
  void SetUp() override {
    write_png(file("a.png"), scene(200, 160));
    write_png(file("b.png"), turned(scene(200, 160)));
    write_text_file(file("h.txt"), "0 1 0\n-1 0 199\n0 0 1\n");
  }

  [[nodiscard]] Json json_of(const std::string& line) const {
    const Outcome outcome = reprise(line + " --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out);
  }
};

TEST_F(SiftCommands, WriteKeyFilesAndArraysWithTheSameFeatures) {
  const Features expected = solve<PcaSift>("serial", batch_of({scene(200, 160)})).features;
  EXPECT_EQ(json_of("features a.png --variant serial --out a.key")["images"][0]["keypoints"],
            expected.size());
  const auto lines = split(read_text_file(file("a.key")), "\n");
  const Keypoint& first = expected[0].keypoint;
  EXPECT_EQ(lines[0], fmt::format("{} 36", expected.size()));
  EXPECT_EQ(lines[1], fmt::format("{:.2f} {:.2f} {:.3f} {:.4f}", first.y, first.x, first.scale, first.angle));
  EXPECT_EQ(lines.size(), 1 + 4 * expected.size());

  ASSERT_EQ(reprise("features a.png --variant serial --out a.NPY").status, 0);
  const Volume array = read_volume(*open_volume(file("a.NPY")));
  ASSERT_EQ(array.extent, (Extent{40, static_cast<int>(expected.size()), 1}));
  const Features keys = read_key_file(file("a.key"));
  for (std::size_t k = 0; k < expected.size(); ++k) {
    const float* const row = array.as<float>() + 40 * k;
    EXPECT_EQ(row[0], expected[k].keypoint.x);
    EXPECT_NEAR(row[1], keys[k].keypoint.y, 0.0051);
    for (int d = 0; d < descriptor_length; ++d) {
      ASSERT_EQ(row[4 + d], std::trunc(expected[k].descriptor[d]));
      ASSERT_EQ(keys[k].descriptor[d], row[4 + d]);
    }
  }
}

TEST_F(SiftCommands, NameACorruptFileAndDoTheRestOfAFolder) {
  make_folder(file("in"));
  for (const char* name : {"a.png", "c.PNG", "c.jpg"})
    std::filesystem::copy(file("a.png"), file("in") / name);
  write_text_file(file("in/b.png"), read_text_file(file("a.png")).substr(0, 3000));
  write_text_file(file("in/notes.txt"), "not a picture");
  write_text_file(file("in/._a.png"), "a Mac's leftovers");
  write_png(file("in/tiny.png"), scene(2, 1));
  const Outcome outcome = reprise("features in --out keys --json");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("in/b.png: cannot be read as PNG: the file is truncated"));
  const Json report = Json::parse(outcome.out);
  std::vector<std::string> written;
  for (const Json& image : report["images"]) written.push_back(image["out"]);
  EXPECT_THAT(written, ElementsAre("keys/a.key", "keys/c.PNG.key", "keys/c.jpg.key", "keys/tiny.key"));
  EXPECT_EQ(report["failed"].size(), 1);
  EXPECT_EQ(read_text_file(file("keys/c.jpg.key")), read_text_file(file("keys/a.key")));
  EXPECT_EQ(read_text_file(file("keys/tiny.key")), "0 36\n");
}

TEST_F(SiftCommands, TakeBlankImagesAndWarnOfDarkOnes) {
  write_png(file("blank.png"), painted(50, 40, [](int, int) { return 1; }));
  EXPECT_EQ(json_of("features blank.png --out keys --format npy")["images"][0]["keypoints"], 0);
  EXPECT_EQ(json_of("match keys/blank.npy a.png")["keypoints"][0], 0);
  EXPECT_EQ(json_of("match a.png blank.png --homography h.txt --draw m.png")["matches"], 0);
  EXPECT_EQ(json_of("match blank.png a.png")["matches"], 0);
  write_png(file("dark.png"), painted(50, 40, [](int x, int /*y*/) { return 0.001 * x; }));
  EXPECT_THAT(reprise("features dark.png --out keys").err, HasSubstr("stretch"));
}

TEST_F(SiftCommands, TurnAPhotographUnlessItIsWantedAsStored) {
  const Image<float> upright = read_photograph(file("a.png"));
  const Image<float> stored = turned(upright);
  std::string samples;
  for (const float grey : stored.pixels) samples += static_cast<char>(std::lround(255 * grey));
  save_pages(file("t.tif"),
             {.columns = stored.width, .rows = stored.height, .tags = {{TIFFTAG_ORIENTATION, 6}}}, samples);
  write_text_file(file("same.txt"), "1 0 0 0 1 0 0 0 1");
  const Json shown = json_of("match t.tif a.png --homography same.txt");
  EXPECT_GT(shown["correct"], 100);
  EXPECT_EQ(shown["correct"], shown["keypoints"][1]);
  EXPECT_LT(json_of("match t.tif a.png --homography same.txt --as-stored")["correct"], 5);
  EXPECT_EQ(json_of("features t.tif --out keys")["images"][0]["width"], upright.width);
  EXPECT_EQ(json_of("features t.tif --out keys --as-stored")["images"][0]["width"], upright.height);
}

TEST_F(SiftCommands, LoseNoFile) {
  const std::string picture = read_text_file(file("a.png"));
  expect_refusal(reprise("features a.png --out a.png"), "is an input");
  expect_refusal(reprise("features a.png --out h.txt"), "left as it is");
  expect_refusal(reprise("features a.png b.png --out both.key"), "name a folder");
  expect_refusal(reprise("features a.png ./a.png --out keys"), "would both be written");
  expect_refusal(reprise("features missing.png --out m.key"), "missing.png");
  expect_refusal(reprise("features h.txt --out m.key"), "is not PNG");
  expect_refusal(reprise("match a.png b.png --draw a.png"), "is an input");
  expect_refusal(reprise("match a.png b.png --json --out b.png"), "is an input");
  expect_refusal(reprise("train a.png --out h.txt"), "left as it is");
  expect_refusal(reprise("match b.png b.png --draw a.png"), "not a picture that this command drew");
  expect_refusal(reprise("match a.png b.png --draw m.png --out m.png --json"), "two outputs");
  expect_refusal(reprise("features a.png --out a.csv"), ".key or .npy");
  write_text_file(file("h.txt"), "0 128\n");
  expect_refusal(reprise("features a.png --out h.txt"), "left as it is");
  EXPECT_EQ(read_text_file(file("a.png")), picture);
  EXPECT_THAT(files(), ::testing::UnorderedElementsAre("a.png", "b.png", "h.txt"));
}

TEST_F(SiftCommands, MatchScoreListAndDraw) {
  const Json scored = json_of("match a.png b.png --homography h.txt --draw m.png");
  EXPECT_GT(scored["correct"].get<double>(), 0.8 * scored["keypoints"][0].get<double>());
  EXPECT_GT(scored["precision"], 0.95);
  EXPECT_GT(scored["repeatability"], 0.9);
  EXPECT_EQ(scored["pairs"].size(), scored["matches"]);
  const Photograph drawn = read_photograph(file("m.png"));
  EXPECT_EQ(std::pair(drawn.width, drawn.height), std::pair(360, 200));
  EXPECT_FALSE(json_of("match a.png b.png --draw m.png").contains("correct"));
  EXPECT_LT(json_of("match b.png a.png --homography h.txt")["correct"], 3);
  EXPECT_LT(json_of("match a.png b.png --ratio 0.05")["matches"], scored["matches"]);
  EXPECT_THAT(reprise("match a.png b.png").out, StartsWith(scored["matches"].dump() + " matches"));
  ASSERT_EQ(reprise("match a.png b.png --out m.csv").status, 0);
  EXPECT_EQ(split(read_text_file(file("m.csv")), "\n").size(), 1 + scored["pairs"].size());

  ASSERT_EQ(reprise("features a.png b.png --out .").status, 0);
  for (int run = 0; run < 2; ++run) ASSERT_EQ(reprise("features a.png --out a.npy").status, 0);
  EXPECT_EQ(json_of("match a.npy b.key --homography h.txt")["correct"], scored["correct"]);
}

TEST_F(SiftCommands, ReadAHomographyAsPeopleSaveIt) {
  const Json correct = json_of("match a.png b.png --homography h.txt")["correct"];
  for (const char* text : {"\xEF\xBB\xBF"
                           "0,1,0\r\n\r\n-1,0,199\r\n0,0,1",
                           "H from 1 to 2\n0;+2E0;0\r-2;0;398\r0;0;2 # scaled",
                           "H = array([[ 0.\t1. 0.]\n [-1. 0. 1.99e+02]\n [0. 0. 1.]])"}) {
    write_text_file(file("g.txt"), text);
    EXPECT_EQ(json_of("match a.png b.png --homography g.txt")["correct"], correct) << text;
  }
  for (const auto& [text, cause] :
       {std::pair{"0,0;1,0;0,0\n-1,0;0,0;199,0\n0,0;0,0;1,0", "a point for decimals"},
        {"1 0 0\n0 1 0", "has 6 numbers"},
        {"1 0 0\n0 nan 0\n0 0 1", "line 2: 'nan'"},
        {"0,9;0,1;5\n0;1;3,5", "a point for decimals"},
        {"1 2 3 4 5 6 7 8 9", "singular"}}) {
    write_text_file(file("g.txt"), text);
    expect_refusal(reprise("match a.png b.png --homography g.txt"), cause);
  }
}

TEST_F(SiftCommands, RefuseKeyFilesThatAreNotWhole) {
  for (const auto& [text, cause] : {std::pair{"1 128\n1 2 3 4", "of 128 numbers"},
                                    {"2000000000 36\n1 2 3 4", "promises"},
                                    {"", "count"}}) {
    write_text_file(file("k.key"), text);
    expect_refusal(reprise("match k.key a.png"), cause);
  }
}

TEST_F(SiftCommands, LoadAProjectionInKesFormat) {
  // Descriptor component d is gradient d, less d.
  std::string text;
  for (int k = 0; k < gradient_length; ++k) text += fmt::format("{} ", k);
  for (int k = 0; k < gradient_length * descriptor_length; ++k)
    text += k / descriptor_length == k % descriptor_length ? "\r\n1" : " 0";
  write_text_file(file("p.txt"), text);
  const Projection projection = read_projection(file("p.txt"));
  EXPECT_EQ(std::tuple(projection.mean[3041], projection.components[7][7], projection.components[7][8]),
            std::tuple(3041, 1, 0));
  ASSERT_EQ(reprise("features a.png --out own.key --projection p.txt").status, 0);
  ASSERT_EQ(reprise("features a.png --out usual.key").status, 0);
  EXPECT_NE(read_key_file(file("own.key"))[0].descriptor, read_key_file(file("usual.key"))[0].descriptor);
  write_text_file(file("p.txt"), text + " 1");
  expect_refusal(reprise("features a.png --out own.key --projection p.txt"), "has 112555 numbers");
  text = fmt::format("{}", fmt::join(trained_projection().mean, " "));
  for (int k = 0; k < gradient_length * descriptor_length; ++k)
    text += fmt::format(" {}", trained_projection().components[k % gradient_length][k / gradient_length]);
  write_text_file(file("p.txt"), text);
  EXPECT_INPUT_ERROR(read_projection(file("p.txt")), "transposed");
  text.clear();
  for (const Descriptor& row : trained_projection().components)
    text += fmt::format("{}\n", fmt::join(row, " "));
  write_text_file(file("p.txt"), fmt::format("{}{}", text, fmt::join(trained_projection().mean, " ")));
  EXPECT_INPUT_ERROR(read_projection(file("p.txt")), "means last");
  write_png(file("few.png"), scene(40, 40));
  expect_refusal(reprise("train few.png --out q.txt --json"), "training needs");
}

TEST_F(SiftCommands, GeneratedFilesAreTheInputThatRunMeasures) {
  ASSERT_EQ(reprise("generate pca-sift --out made").status, 0);
  const std::string run = "run pca-sift --variant cpu-tuned --samples 1 ";
  ASSERT_EQ(reprise(run + "--out made.json").status, 0);
  ASSERT_EQ(reprise(run + "--out read.json --input images=made").status, 0);
  EXPECT_EQ(read_result(file("made.json")).cases[0].input_digest,
            read_result(file("read.json")).cases[0].input_digest);
}

}  // namespace
}  // namespace reprise::test
