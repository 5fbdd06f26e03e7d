// `subtract`, `search` and `features` on many files.
#include <fcntl.h>
#include <fmt/format.h>
#include <sys/stat.h>

#include <csignal>

#include "datasets/formats/fits.hpp"
#include "datasets/formats/photograph.hpp"
#include "harness/results/json.hpp"
#include "support/text.hpp"
#include "tests/pcasift/helpers.hpp"
#include "tests/pulsar/helpers.hpp"
#include "variants/subtraction/common/star_field_files.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

class Batches : public InFolder {
 protected:
  // Frames f0.fits and on, which differ in scale, and template.fits.
  void write_frames(int count) const {
    write_star_field({320, 288, 1}, StarFieldFiles(file("")));
    const FitsReader science(file("science.fits"));
    for (int k = 0; k < count; ++k) {
      Image<float> image = science.read();
      for (float& pixel : image.pixels) pixel *= 1 - 0.05F * static_cast<float>(k);
      FitsWriter writer(file(fmt::format("f{}.fits", k)));
      writer.add_image(image, science.header());
      writer.close();
      writer.commit();
    }
  }

  static std::vector<Json> lines_of(const Outcome& outcome) {
    std::vector<Json> lines;
    for (const std::string& line : split(outcome.out, "\n")) lines.push_back(Json::parse(line));
    return lines;
  }

  // Such as "f0.fits done".
  [[nodiscard]] Arguments statuses(const std::string& line, int status = 0) const {
    const Outcome outcome = reprise(line + " --json");
    EXPECT_EQ(outcome.status, status) << outcome.err;
    Arguments all;
    for (const Json& job : lines_of(outcome))
      all.push_back((job["file"].is_null() ? "?" : job["file"].get<std::string>()) + ' ' +
                    job["status"].get<std::string>());
    return all;
  }

  [[nodiscard]] bool same_pixels(const std::string& one, const std::string& other) const {
    return FitsReader(file(one)).read().pixels == FitsReader(file(other)).read().pixels;
  }
};

// The GPU is named twice, which takes the code for several GPUs.
class BatchesOnEach : public Batches, public ::testing::WithParamInterface<std::string> {
 protected:
  void SetUp() override {
    if (GetParam() == "cuda-tuned") SKIP_WITHOUT_GPU();
  }

  static std::string single() { return " --variant " + GetParam(); }
  static std::string batch() { return single() + " --jobs 3 --device 0,0"; }
};

// Each job mends the template in its own copy, which later jobs use again, as a GPU does the original.
TEST_P(BatchesOnEach, StartEveryJobFromTheTemplateAsItsFileHasIt) {
  write_frames(3);
  const FitsReader clean(file("template.fits"));
  for (const int k : {0, 1}) {
    Image<float> image = clean.read();
    for (int n = 0; n < 12; ++n) image.at(30 + 23 * n, 20 + k + 21 * n) = n % 2 == 0 ? NAN : 9000;
    FitsWriter writer(file(fmt::format("t{}.fits", k)));
    writer.add_image(image, clean.header());
    writer.close();
    writer.commit();
  }
  write_text_file(
      file("pairs"),
      "f0.fits t0.fits a.fits\nf1.fits t0.fits b.fits\nf2.fits t1.fits c.fits\nf2.fits t0.fits d.fits\n");
  const Outcome outcome = reprise("subtract --pairs pairs --out d --mask-out m --jobs 1" + single());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr("pixels of the template image are sharper than any star"));
  for (const auto& [name, pair] :
       {std::pair("b.fits", "f1.fits t0.fits"), std::pair("c.fits", "f2.fits t1.fits"),
        std::pair("d.fits", "f2.fits t0.fits")}) {
    ASSERT_EQ(reprise(fmt::format("subtract {} --out d.fits --mask-out m.fits{}", pair, single())).status, 0);
    EXPECT_TRUE(same_pixels("d.fits", Path("d") / name)) << name;
    EXPECT_TRUE(same_pixels("m.fits", Path("m") / name)) << name;
  }
}

TEST_P(BatchesOnEach, GiveTheDifferencesOfTheSingleCommand) {
  write_frames(7);
  const Outcome outcome = reprise(
      "subtract f0.fits f1.fits f2.fits f3.fits f4.fits f5.fits f6.fits --template template.fits --out d "
      "--noise-out n "
      "--mask-out m --kernel-order 1 --json" +
      batch());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.err,
              ::testing::ContainsRegex("7 of the 7 frames were done in .* a second .* The limit was "));
  const std::vector<Json> lines = lines_of(outcome);
  ASSERT_EQ(lines.size(), 7);
  for (const int k : {0, 3, 6}) {
    const std::string frame = fmt::format("f{}.fits", k);
    const Json alone = Json::parse(
        reprise("subtract " + frame +
                " template.fits --out d.fits --noise-out n.fits --mask-out m.fits --kernel-order 1 --json" +
                single())
            .out);
    for (const auto& [key, value] : alone.items()) EXPECT_EQ(lines[k][key], value) << key;
    for (const std::string kind : {"d", "n", "m"})
      EXPECT_TRUE(same_pixels(kind + ".fits", (Path(kind) / frame).string()));
  }
  EXPECT_FALSE(same_pixels("d/f0.fits", "d/f1.fits"));
  EXPECT_THAT(FitsReader(file("d/f3.fits")).header().text("DIFFCMD"),
              ::testing::Optional(
                  ::testing::StartsWith("reprise subtract f3.fits template.fits --out f3.fits --kernel-o")));
}

TEST_P(BatchesOnEach, GiveTheCandidatesOfTheSingleCommand) {
  for (unsigned k = 0; k < 5; ++k)
    write_sigproc(
        file(fmt::format("b{}.fil", k)),
        make_observation(
            {.samples = 16384, .channels = 8, .pulsars = {{200.0 + 9 * k, 0.05, 2, 0, 9}}, .seed = k}));
  const Outcome outcome =
      reprise("search b0.fil b1.fil b2.fil b3.fil b4.fil --dm 0:20 --out c --plots p --threads 16" + batch());
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("b4.fil: 1 candidate, the best at"));
  // A pattern that matches one file gives a folder too.
  const Outcome of_one = reprise("search b4.fil --dm 30 --out one --variant cpu-tuned");
  EXPECT_TRUE(std::filesystem::exists(file("one/b4.csv"))) << of_one.err;
  EXPECT_THAT(of_one.err, ::testing::Not(HasSubstr("GPU")));
  for (const std::string beam : {"b0", "b4"}) {
    EXPECT_EQ(read_text_file(file("c/" + beam + ".csv")),
              reprise("search " + beam + ".fil --dm 0:20 --csv --threads 16" + single()).out);
    EXPECT_TRUE(exists(file("p/" + beam + "-001.svg")));
  }
}

// Long series take a transform of our own, and short ones FFTW's, whose plan could follow the number of
// threads.
TEST_P(BatchesOnEach, SearchAlikeOnAnyNumberOfThreads) {
  for (const int samples : {1 << 14, 1 << 18}) {
    for (unsigned k = 0; k < 8; ++k)
      write_presto(file(fmt::format("s{}.dat", k)),
                   make_observation({.samples = samples, .pulsars = {{217.3, 0.05, 2}}, .seed = k}));
    ASSERT_EQ(reprise("search s0.dat s1.dat s2.dat s3.dat s4.dat s5.dat s6.dat s7.dat --out c --threads 8" +
                      single())
                  .status,
              0);
    for (const std::string series : {"s1", "s7"})
      EXPECT_EQ(read_text_file(file("c/" + series + ".csv")),
                reprise("search " + series + ".dat --csv --threads 16" + single()).out);
  }
}

TEST_P(BatchesOnEach, GiveTheFeaturesOfTheSingleCommand) {
  make_folder(file("photos"));
  for (int k = 0; k < 30; ++k) write_png(file(fmt::format("photos/{}.png", k)), scene(90 + k, 80));
  ASSERT_EQ(reprise("features photos --out keys" + batch()).status, 0);
  for (const std::string name : {"0", "17", "29"}) {
    ASSERT_EQ(reprise("features photos/" + name + ".png --out one.key" + single()).status, 0);
    EXPECT_EQ(read_text_file(file("keys/" + name + ".key")), read_text_file(file("one.key")));
  }
  std::filesystem::remove(file("keys/17.key"));
  const Json resumed = Json::parse(reprise("features photos --out keys --resume --json" + batch()).out);
  EXPECT_EQ(resumed["kept"].size(), 29);
  EXPECT_EQ(resumed["images"].at(0)["file"], "photos/17.png");
}

INSTANTIATE_TEST_SUITE_P(Tuned, BatchesOnEach, ::testing::Values("cpu-tuned", "cuda-tuned"),
                         [](const auto& test) { return test_name(test.param); });

TEST_F(Batches, NameEachBadFileAndDoTheRest) {
  write_frames(3);
  write_text_file(file("f1.fits"), read_start(file("f1.fits"), 9000));
  make_folder(file("d"));
  write_text_file(file("d/f2.fits"), "precious");
  const Outcome outcome =
      reprise("subtract f1.fits gone.fits f2.fits f0.fits --template template.fits --out d");
  EXPECT_EQ(outcome.status, 2);
  for (const char* text : {"reprise: f1.fits: ", "reprise: gone.fits: ", "d/f2.fits: is not an image that",
                           "1 of the 4", "3 failed"})
    EXPECT_THAT(outcome.err, HasSubstr(text));
  EXPECT_TRUE(exists(file("d/f0.fits")));
  EXPECT_EQ(read_text_file(file("d/f2.fits")), "precious");
}

TEST_F(Batches, RefuseWhatWouldLoseAFile) {
  write_frames(1);
  const std::string before = read_text_file(file("f0.fits"));
  expect_refusal(reprise("subtract f0.fits --template template.fits --out . --overwrite"), "is an input");
  EXPECT_EQ(read_text_file(file("f0.fits")), before);
  expect_refusal(reprise("subtract a/x.fits b/x.fits --template template.fits --out d --shard 1/2"),
                 "would both be written to");
  expect_refusal(reprise("subtract f0.fits --template template.fits --out d --noise-out d/"),
                 "would both be written to");
  expect_refusal(reprise("search a.fil a.dat --out c"), "would both be written to");
  expect_refusal(reprise("search a.fil b.fil"), "give --out a folder");
  expect_refusal(reprise("subtract f0.fits --template gone.fits --out d"), "gone.fits");
  expect_refusal(reprise("subtract f0.fits --template template.fits --out d.fits"), "name a folder");
  expect_refusal(reprise("subtract f0.fits f0.fits template.fits --out d"), "--template");
  for (const std::string shard : {"3/2", "1/0", "1", "-1/2", "a/b"})
    expect_refusal(reprise("subtract f0.fits --template template.fits --out d --shard=" + shard),
                   "--shard is");
}

TEST_F(Batches, ResumeKeepsOnlyWhatIsStillRight) {
  write_frames(3);
  const std::string night = "subtract f0.fits f1.fits f2.fits --template template.fits --out d --resume";
  EXPECT_THAT(statuses(night + " --shard 2/3"), ElementsAre("f1.fits done"));
  EXPECT_THAT(statuses(night + " --jobs 2"), ElementsAre("f0.fits done", "f1.fits kept", "f2.fits done"));
  std::filesystem::resize_file(file("d/f0.fits"), 0);
  write_text_file(file("f2.fits"), read_text_file(file("f1.fits")));
  EXPECT_THAT(statuses(night), ElementsAre("f0.fits done", "f1.fits kept", "f2.fits done"));
  EXPECT_THAT(statuses(night + " --shard 1/3 --kernel-order 0"), ElementsAre("f0.fits done"));
  EXPECT_THAT(statuses(night + " --shard 2/3 --mask-out m"), ElementsAre("f1.fits done"));
  EXPECT_THAT(statuses(night), ElementsAre("f0.fits done", "f1.fits done", "f2.fits kept"));
  write_text_file(file("template.fits"), read_text_file(file("template.fits")));
  EXPECT_THAT(statuses(night + " --shard 0/3"), ElementsAre("f2.fits done"));
}

TEST_F(Batches, TakePairsAsTheyComeAndLoseNothingToAKill) {
  write_frames(2);
  ASSERT_EQ(mkfifo(file("pipe").c_str(), 0600), 0);
  const FileDescriptor pipe(open(file("pipe").c_str(), O_RDWR | O_CLOEXEC));
  const pid_t id = start({"sh", "-c", "exec \"$0\" subtract --pairs - --out d <pipe", built("reprise")});
  const std::string line = "f0.fits template.fits\n";
  EXPECT_EQ(write(pipe.number(), line.data(), line.size()), line.size());
  EXPECT_TRUE(comes_true([&] { return read_start(file("d/.reprise.done"), 99).ends_with('\n'); }));
  kill(id, SIGKILL);
  EXPECT_EQ(finish(id).status, -SIGKILL);
  write_text_file(file("list"), line + "f1.fits template.fits\n");
  EXPECT_THAT(statuses("subtract --pairs list --out d --resume"),
              ElementsAre("f0.fits kept", "f1.fits done"));
}

TEST_F(Batches, GuardTheInputsOfAStreamAndTakeAFrameAgain) {
  write_frames(1);
  make_folder(file("raw"));
  std::filesystem::copy(file("f0.fits"), file("raw/f0.fits"));
  const auto feed = [&](const std::string& lines) {
    write_text_file(file("list"), lines);
    return finish(
        start({"sh", "-c", "exec \"$0\" subtract --pairs - --out raw --overwrite <list", built("reprise")}));
  };
  EXPECT_THAT(feed("raw/f0.fits template.fits x.fits\nf0.fits template.fits\n").err,
              HasSubstr("raw/f0.fits: is an input"));
  EXPECT_TRUE(same_pixels("f0.fits", "raw/f0.fits"));
  EXPECT_THAT(feed("f0.fits template.fits y.fits\nf0.fits template.fits y.fits\n").err,
              HasSubstr("2 of the 2 frames"));
  for (const char* lines : {"exp1 ref\nexp2 ref\n", "f0.fits,,template.fits\n", "f0.fits,template.fits,30\n"})
    EXPECT_EQ(feed(lines).status, 2) << lines;
}

TEST_F(Batches, ResumeTellsApartTemplatesOfOneNameSizeAndTime) {
  write_frames(2);
  for (const std::string version : {"f0", "f1"}) {
    make_folder(file(version));
    std::filesystem::copy(file(version + ".fits"), file(version + "/t.fits"));
    last_write_time(file(version + "/t.fits"), last_write_time(file("science.fits")));
    EXPECT_THAT(statuses("subtract template.fits --out d --resume --template " + version + "/t.fits"),
                ElementsAre("template.fits done"));
  }
}

TEST_F(Batches, ReadAListOfPairsAsPeopleSaveIt) {
  write_frames(1);
  std::filesystem::copy(file("f0.fits"), file("a b, c.fits"));
  for (const char* list :
       {"\xEF\xBB\xBFScience,Template\r\n,\r\nf0.fits,template.fits,\r\n\"a b, c.fits\",template.fits\r\n",
        "Night of 3 May\n\n# a remark\nf0.fits\ttemplate.fits\na b, c.fits\ttemplate.fits",
        "template_path;file\rtemplate.fits; f0.fits\rtemplate.fits;a b, c.fits\r",
        "  f0.fits   template.fits #good\n\"a b, c.fits\" template.fits\n"}) {
    write_text_file(file("list"), list);
    EXPECT_THAT(statuses("subtract --pairs list --out d --resume").size(), 2) << list;
    EXPECT_THAT(statuses("subtract --pairs list --out d --resume"),
                ElementsAre("f0.fits kept", "a b, c.fits kept"));
  }
  EXPECT_EQ(FitsReader(file("d/f0.fits")).header().text("TEMPLATE"), "template.fits");
  write_text_file(file("list"), "f0.fits[0] template.fits\nf0.fits\nf0.fits template.fits other.fits\n");
  EXPECT_THAT(reprise("subtract --pairs list --out d").err, HasSubstr("list: line 2: 'f0.fits' is not"));
  EXPECT_TRUE(same_pixels("d/f0.0.fits", "d/other.fits"));
  expect_refusal(reprise("subtract --pairs f0.fits --out d"), "f0.fits: not plain text");
}

}  // namespace
}  // namespace reprise::test
