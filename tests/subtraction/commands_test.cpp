// `reprise subtract` and `reprise hotpants`, as a scientist or a pipeline uses them.
#include "datasets/formats/fits.hpp"
#include "datasets/formats/positions.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/subtraction/helpers.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;
using ::testing::ElementsAre;
using ::testing::Not;

const std::string subtract = "subtract science.fits template.fits --out d.fits ";
const std::string hotpants =
    "hotpants -inim science.fits -tmplim template.fits -outim d.fits -iu 60000 -tu 60000 ";

class Commands : public InFolder {
 protected:
  void SetUp() override { write_star_field({560, 480, 1}, StarFieldFiles(file(""))); }

  [[nodiscard]] Image<float> image(const std::string& name) const { return FitsReader(file(name)).read(); }
  [[nodiscard]] FitsHeader header(const std::string& name = "d.fits") const {
    return FitsReader(file(name)).header();
  }

  void save(const std::string& name, const Image<float>& pixels, const FitsHeader& cards = {},
            std::optional<ShortScaling> scaling = {}) const {
    FitsWriter writer(file(name));
    writer.add_image(pixels, cards, scaling);
    writer.close();
    writer.commit();
  }

  // Replaces each pixel with `change(image, x, y)`, and drops the header.
  template <class Change>
  void rewrite(const std::string& from, const std::string& to, Change change) const {
    const Image<float> before = image(from);
    Image<float> after = before;
    for (int k = 0; k < before.width * before.height; ++k)
      after.pixels[k] = change(before, k % before.width, k / before.width);
    save(to, after);
  }

  // Returns standard error.
  std::string succeed(const std::string& line) const {  // NOLINT(modernize-use-nodiscard)
    const Outcome outcome = reprise(line);
    EXPECT_EQ(outcome.status, 0) << line << '\n' << outcome.err;
    return outcome.err;
  }
};

TEST_F(Commands, SubtractTakesTheDetectorFromTheHeaderAndKeepsTheWcs) {
  const Outcome outcome = reprise(subtract + "--json --mask-out m.fits");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  const Json report = Json::parse(outcome.out);
  EXPECT_EQ(report["convolved"], "template");
  EXPECT_NEAR(report["kernel_sum"], 1.25, 0.003);
  EXPECT_NEAR(report["difference_sigma"].get<double>() / report["predicted_sigma"].get<double>(), 1, 0.03);
  for (const char* name : {"d.fits", "m.fits"}) EXPECT_EQ(header(name).number("CRPIX1"), 280.5);
  const auto saturated = [](float mask) { return (static_cast<unsigned>(mask) & bits::too_high) != 0; };
  EXPECT_GE(std::ranges::count_if(image("m.fits").pixels, saturated), 1);
  const Json overruled =
      Json::parse(reprise(subtract + "--json --science-gain 100 --science-read-noise 0").out);
  EXPECT_LT(overruled["predicted_sigma"], 4);
  EXPECT_THAT(overruled["warnings"].dump(), HasSubstr("the noise image says"));
}

TEST_F(Commands, SubtractNeedsNoKeywordsAndTakesLargeOrSkyFreeValues) {
  rewrite("science.fits", "science.fits",
          [](const auto& old, int x, int y) { return old.at(x, y) < 60000 ? 40 * old.at(x, y) : NAN; });
  rewrite("template.fits", "template.fits",
          [](const auto& old, int x, int y) { return old.at(x, y) < 60000 ? old.at(x, y) - 200 : NAN; });
  const std::string messages = succeed(subtract);
  EXPECT_THAT(messages, HasSubstr("the header gives no gain"));
  EXPECT_THAT(messages, Not(HasSubstr("WARNING")));
  EXPECT_NEAR(header().number("KSUM00").value(), 50, 0.15);
  EXPECT_GT(header().number("NX2NRM00"), 0.95 * 540 * 460);
}

TEST_F(Commands, AMisalignedTemplateIsSaidLoudly) {
  const auto expect_complaint = [&](const char* what, auto change) {
    rewrite("template.fits", "moved.fits", change);
    const Outcome outcome = reprise("subtract science.fits moved.fits --out d.fits --template-upper 60000");
    EXPECT_THAT(outcome.err, outcome.status == 0
                                 ? ::testing::ContainsRegex("WARNING: (POOR FIT|the images are misaligned)")
                                 : ::testing::ContainsRegex("aligned"))
        << what;
  };
  for (const int shift : {2, 4, 7, 12, 30, 100}) {
    expect_complaint("shift",
                     [=](const auto& old, int x, int y) { return old.at((x + shift) % old.width, y); });
  }
  expect_complaint("flip", [](const auto& old, int x, int y) { return old.at(old.width - 1 - x, y); });
  expect_complaint("rotation", [](const auto& old, int x, int y) {
    return old.at(std::clamp(x + (y - 240) / 30, 0, old.width - 1),
                  std::clamp(y - (x - 280) / 30, 0, old.height - 1));
  });
}

TEST_F(Commands, AKernelThatNoStarHoldsIsSaidLoudly) {
  succeed(hotpants + "-savexy used");
  std::string left_side;
  for (const Point star : read_positions(file("used.all"))) {
    if (star.x < 200) left_side += std::to_string(star.x + 1) + " " + std::to_string(star.y + 1) + "\n";
  }
  write_text_file(file("left"), left_side);
  EXPECT_THAT(succeed(subtract + "--centres left --kernel-order 3"), HasSubstr("POOR FIT"));
  EXPECT_THAT(succeed(subtract + "--centres left --kernel-order 0"), Not(HasSubstr("wild")));
}

TEST_F(Commands, EveryMarkOfABadPixelGivesTheSameDifference) {
  const auto result = [&](float mark) {
    rewrite("template.fits", "marked.fits",
            [=](const auto& old, int x, int y) { return x == 200 && y % 50 == 0 ? mark : old.at(x, y); });
    succeed("subtract science.fits marked.fits --out d.fits --template-upper 60000 --convolve template");
    return image("d.fits").pixels;
  };
  const auto with_zero = result(0);
  for (const float mark : {-9999.0F, -1e30F, 1e30F}) EXPECT_TRUE(result(mark) == with_zero) << mark;
}

TEST_F(Commands, PaddingIsMaskedWhereTheSkyWasRemoved) {
  rewrite("template.fits", "padded.fits",
          [](const auto& old, int x, int y) { return x < 20 ? 0 : old.at(x, y) - 200.5F; });
  EXPECT_THAT(succeed("subtract science.fits padded.fits --out d.fits --template-upper 59000"),
              HasSubstr("10560 pixels in and beside regions of one value"));
  EXPECT_EQ(image("d.fits").at(15, 100), 1e-30F);
}

TEST_F(Commands, HotpantsSaysWhatItDropsAndKeepsNoStaleKeys) {
  save("science.fits", image("science.fits"), {{"KSUM03  = '9.0000'"}});
  write_text_file(file("outside"), "60 60\n");
  const std::string messages = succeed(hotpants + "-gd 100 400 50 350 -ko 1 -ssf outside -sht -obs 0.001");
  EXPECT_THAT(messages, HasSubstr("the centre 60 60 is left out"));
  EXPECT_THAT(messages, HasSubstr("beyond 16 bits"));
  EXPECT_FALSE(header().text("KSUM03"));
}

TEST_F(Commands, BadInputWritesNothingAndOverwritesNothing) {
  save("small.fits", Image<float>(100, 480));
  rewrite("science.fits", "flat.fits", [](const auto&, int, int) { return 5.0F; });
  std::filesystem::copy_file(file("science.fits"), file("cut.fits"));
  std::filesystem::resize_file(file("cut.fits"), 500000);
  std::filesystem::create_symlink("template.fits", file("link.fits"));
  ASSERT_EQ(reprise(subtract).status, 0);
  const std::string earlier = read_text_file(file("d.fits"));
  write_text_file(file("notes.txt"), "mine");
  write_text_file(file("notes.facts"), "mine");
  write_text_file(file("backup.gz"), "\x1f\x8b and no image");
  const auto before = files();
  const std::string template_bytes = read_text_file(file("template.fits"));
  for (const auto& [line, text] : std::vector<std::pair<std::string, std::string>>{
           {"subtract science.fits small.fits --out d.fits", "one shape"},
           {"subtract cut.fits template.fits --out d.fits",
            "cut.fits: cannot be read as FITS: the file is truncated"},
           {"subtract flat.fits template.fits --out d.fits", "no usable stars in the science image"},
           {"subtract science.fits template.fits[0] --out link.fits", "is an input"},
           {subtract + "--noise-out ./d.fits", "two outputs"},
           {subtract + "--noise-out notes.txt", "is not an image that this program wrote"},
           {subtract + "--noise-out notes.facts", "is not an image that this program wrote"},
           {subtract + "--noise-out backup.gz", "is not an image that this program wrote"},
           {hotpants + "-oki notes.txt", "is not a FITS file"},
           {hotpants + "-savexy notes.txt", "is not a list of substamps"},
           {subtract + "--mask-out none/m.fits", "none/m.fits"},
           {subtract + "--kernel-width 20", "odd"},
           {subtract + "--variant fastest", "no variant 'fastest'"},
           {subtract + "--science-mask small.fits", "one shape"},
           {subtract + "--stamps-x 2 --stamps-y 2 --kernel-order 2", "needs at least 6 substamps"},
           {hotpants + "-il 1000 -tl 1000", "no usable stars in either image"},
           {hotpants + "-nc", "may not be overwritten"},
           {hotpants + "-r abc", "-r is 'abc'"},
           {hotpants + "-r", "-r lacks its value"},
           {hotpants + "-oni -v 0", "-oni lacks its value"},
           {hotpants + "-ng 2 4 1.5", "-ng lacks its value"},
           {hotpants + "-r 12 -rss 11", "-rss"},
           {hotpants + "-ssf missing.txt", "missing.txt"},
           {hotpants + "-nrx 3 -nry 3 -nsx 1 -nsy 1", "region [1:187,1:160]"},
           {hotpants + "-obs 2", "-sht"},
           {hotpants + "-fast", "-fast"},
           {hotpants + "-pca 1 a.fits", "-pca is not supported"},
           {hotpants + "-ki a.fits", "a.fits"},
           {hotpants + "-ki science.fits", "does not end with a table"},
           {hotpants + "-rkw A 1", "neither header has the key A0"},

           {hotpants + "-c science", "must start with one of t, i, b"},
           {"hotpants -inim science.fits -outim d.fits", "-tmplim is required"}}) {
    SCOPED_TRACE(line);
    expect_refusal(reprise(line), text);
  }
  EXPECT_EQ(files(), before);
  EXPECT_TRUE(read_text_file(file("d.fits")) == earlier);
  EXPECT_EQ(read_text_file(file("template.fits")), template_bytes);
}

TEST_F(Commands, AFullDiskLeavesNoOutput) {
  // A limit on file size that the mask fits under, and the difference does not.
  const Outcome outcome = finish(
      start({"bash", "-c", R"(trap '' XFSZ; ulimit -f 800; exec "$0" )" + subtract + "--mask-out m.fits",
             built("reprise")}));
  expect_refusal(outcome, "d.fits: cannot be written");
  EXPECT_THAT(files(), ElementsAre("science.fits", "template.fits", "truth.json"));
}

TEST_F(Commands, SubtractLowersTheOrderOnlyIfNoneWasGiven) {
  EXPECT_THAT(succeed(subtract + "--stamps-x 2 --stamps-y 2"), HasSubstr("the kernel has order 0"));
}

TEST_F(Commands, HotpantsWorksThroughALinkAndInAnyCase) {
  succeed(hotpants + "-c t");
  std::filesystem::create_symlink(built("reprise"), file("hotpants"));
  const Outcome outcome =
      finish(start({file("hotpants"), "-INIM", "science.fits", "-Tmplim", "template.fits", "-outim", "e.fits",
                    "-IU", "6e4", "-tu", "60000", "-C", "T", "-v", "0"}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.err, "");
  EXPECT_TRUE(image("e.fits").pixels == image("d.fits").pixels);
  for (const char* key : {"SOFTNAME", "SOFTVERS", "SOFTAUTH", "SOFTINST", "AUTHOR", "ORIGIN", "DATE",
                          "DIFFCMD", "TARGET", "TEMPLATE", "DIFFIM", "KERINFO"}) {
    EXPECT_TRUE(header().text(key)) << key;
  }
}

TEST_F(Commands, HotpantsReadsItsValuesAsLooselyAsTheOriginal) {
  succeed(hotpants + "-c t -n i -r 8 -rss 12 -ft 15");
  const Image<float> strict = image("d.fits");
  succeed(hotpants +
          "-c template -n image -fom variance -r 8.75 -rss 12.0 -ft 15.0f -v 3 -sum -ef unused.txt");
  EXPECT_TRUE(image("d.fits").pixels == strict.pixels);
}

TEST_F(Commands, HotpantsAppliesAStoredSolutionWithItsOwnModel) {
  const std::string regions = "-nrx 2 -nsx 4 -nsy 6 ";
  succeed(hotpants + regions + "-r 9 -ng 2 4 1 2 2.5 -ko 1 -bgo 2 -n i -oki k.fits -hki");
  std::filesystem::rename(file("d.fits"), file("fitted.fits"));
  for (const char* stored : {"-ki k.fits", "-ki fitted.fits"}) {
    succeed(hotpants + regions + stored);
    EXPECT_TRUE(image("d.fits").pixels == image("fitted.fits").pixels);
    for (const char* key : {"KSUM01", "SSSIG01", "FSCAT00", "PHOTNORM", "POORFIT"})
      EXPECT_EQ(header().text(key), header("fitted.fits").text(key)) << key;
  }
  expect_refusal(reprise(hotpants + "-ki k.fits"), "is for other regions");
  expect_refusal(reprise(hotpants + regions + "-ki k.fits -oki k.fits"), "k.fits");

  rewrite("science.fits", "science.fits", [](const auto& old, int x, int y) { return 1.3F * old.at(x, y); });
  EXPECT_THAT(reprise(hotpants + regions + "-ki k.fits").err, HasSubstr("does not suit these images"));
}

TEST_F(Commands, HotpantsNamesTheLimitThatHidesASkyFreeImage) {
  rewrite("template.fits", "template.fits", [](const auto& old, int x, int y) { return old.at(x, y) - 200; });
  expect_refusal(reprise(hotpants), "-tl");
}

TEST_F(Commands, ALongListOfCentresCostsNoMoreThanItsStamps) {
  succeed(hotpants + "-savexy used");
  std::string list = read_text_file(file("used.all"));
  for (int k = 0; k < 10000; ++k)
    list += "image;box(" + std::to_string(30 + k % 100 * 5) + "," + std::to_string(30 + k / 100 * 4) +
            ",31,31)\n";
  write_text_file(file("list"), list);
  // At 0.84 MB for each centre, the whole list would not fit under this limit.
  const Outcome outcome = finish(start(
      {"bash", "-c", R"(ulimit -d 1000000; exec "$0" )" + subtract + "--centres list --json --threads 2",
       built("reprise")}));
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const Json report = Json::parse(outcome.out);
  EXPECT_LE(report["substamps"], 100);
  EXPECT_NEAR(report["kernel_sum"], 1.25, 0.005);
  EXPECT_THAT(report["notes"].dump(), HasSubstr("more centres than stamps"));
}

TEST_F(Commands, EveryFitFlagChangesTheResult) {
  const auto result = [&](const std::string& flags) {
    succeed(hotpants + "-oni n.fits -omi m.fits -nsx 6 -nsy 6 " + flags);
    return Digest().add(image("d.fits").pixels).add(image("n.fits").pixels).add(image("m.fits").pixels).hex();
  };
  const std::string standard = result("");
  EXPECT_EQ(result("-iuk 25000 -tuk 25000 -ig 1 -tg 1 -ir 0 -r 10 -rss 15 -kcs 21 -ng 3 6 0.7 4 1.5 2 3 -fom "
                   "v -c b -n t"),
            standard);
  for (const char* flags :
       {"-iu 9000", "-tu 9000",        "-il 300", "-tl 175",  "-tuk 60000", "-c i",     "-ig 2",
        "-tg 2",    "-ir 9",           "-tr 9",   "-ip 100",  "-tp 100",    "-r 8",     "-rss 12",
        "-kcs 7",   "-ng 2 4 1 2 2.5", "-ko 1",   "-bgo 2",   "-nsx 5",     "-nsy 5",   "-ft 200",
        "-n i",     "-ssig 1.5",       "-ks 1.5", "-kfm 0.5", "-mous -1",   "-convvar", "-fi -99",
        "-fin 77",  "-nrx 2",          "-fom s",  "-fom h"}) {
    EXPECT_NE(result(flags), standard) << flags;
  }
  EXPECT_NE(result("-c i -ks 100 -iuk 3000"), result("-c i -ks 100"));
  EXPECT_NE(result("-nsx 3 -nsy 3 -ko 0 -ks 1 -nss 1"), result("-nsx 3 -nsy 3 -ko 0 -ks 1"));
  EXPECT_NE(result("-ft 200 -nft 1 -sft 0.1"), result("-ft 200 -nft 1"));
}

TEST_F(Commands, UnitsAndProductsAgreeWithEachOther) {
  succeed(hotpants + "-n i -oni n.fits -oci c.fits -ond s.fits -allm -hki -oki k.fits");
  const float difference = image("d.fits").at(200, 100);
  EXPECT_NEAR(image("science.fits").at(200, 100) - image("c.fits").at(200, 100), difference, 1e-3);
  EXPECT_EQ(image("s.fits").at(200, 100), difference / image("n.fits").at(200, 100));
  int extension = 0;
  for (const char* name : {"c.fits", "s.fits", "n.fits"})
    EXPECT_TRUE(image("d.fits[" + std::to_string(++extension) + "]").pixels == image(name).pixels);
  EXPECT_THAT(read_text_file(file("k.fits")), HasSubstr("NAXIS2  =                  298"));
  EXPECT_EQ(header().text("KERINFO"), "T");
  succeed(hotpants + "-n t -sht -obs 0.5 -obz 100");
  EXPECT_NEAR(image("d.fits").at(200, 100) * header().number("KSUM00").value(), difference, 0.35);
}

TEST_F(Commands, NoiseFilesReplaceTheModelAndInheritNoScaling) {
  save("science.fits", image("science.fits"), {}, ShortScaling{1, 32768});
  rewrite("science.fits", "in.fits", [](const auto&, int, int) { return 30.0F; });
  rewrite("science.fits", "tn.fits", [](const auto&, int, int) { return 0.0F; });
  succeed(hotpants + "-c t -n i -ini in.fits -tni tn.fits -oni n.fits");
  EXPECT_EQ(image("n.fits").at(200, 100), 30);
}

TEST_F(Commands, APlainMaskBlanksItsPixels) {
  rewrite("science.fits", "mask.fits",
          [](const auto&, int x, int y) { return x == 200 && y == 100 ? 1.0F : 0.0F; });
  for (const char* flag : {"-imi", "-tmi"}) {
    succeed(hotpants + flag + " mask.fits -omi m.fits -c t");
    EXPECT_EQ(image("d.fits").at(200, 100), 1e-30F);
    EXPECT_EQ(static_cast<unsigned>(image("m.fits").at(200, 100)) & 0x80a1U, 0x80a1U);
    EXPECT_EQ(image("m.fits").at(209, 100), flag[1] == 't' ? bits::touched : 0);
  }
}

TEST_F(Commands, SavedCentresReplayInEitherDirection) {
  for (const std::string direction : {"-c t", "-c i"}) {
    succeed(hotpants + direction + " -savexy used");
    const Image<float> searched = image("d.fits");
    EXPECT_GE(read_positions(file("used.all")).size(), read_positions(file("used")).size());
    write_text_file(file("list"), "header 1 2\n" + read_text_file(file("used")) + "5 5\n");
    EXPECT_THAT(succeed(hotpants + direction + " -cmp list -afssc 0"),
                HasSubstr("the centre 5 5 is left out"));
    EXPECT_TRUE(image("d.fits").pixels == searched.pixels);
  }
  const Point star = read_positions(file("used")).at(4);
  write_text_file(file("one"), std::to_string(star.x + 2) + " " + std::to_string(star.y + 1));
  succeed(hotpants + "-c i -ssf one -ks 100 -savexy topped");
  const std::vector<Point> topped = read_positions(file("topped"));
  EXPECT_EQ(topped.at(0), (Point{star.x + 1, star.y}));
  EXPECT_GT(topped.size(), 10);
  EXPECT_EQ(std::ranges::count(topped, star), 0);
}

TEST_F(Commands, RegionsAreFittedApartAndLeaveNoSeam) {
  succeed(hotpants + "-nrx 2 -nry 2 -nsx 4 -nsy 4 -ko 1 -sconv -okn -omi m.fits");
  EXPECT_EQ(header().text("NREGION"), "4");
  EXPECT_EQ(header().text("REGION03"), "[280:560,240:480]");
  // HOTPANTS 5.1.11 gives the same sums for this pair and these flags.
  EXPECT_EQ(header().text("KSUM00"), "1.2416");
  EXPECT_EQ(header().text("KSUM03"), "1.2320");
  EXPECT_TRUE(header().number("NSCALO00"));
  EXPECT_EQ(std::ranges::count(image("m.fits").pixels, bits::unusable), 560 * 480 - 540 * 460);

  write_text_file(file("regions"), "100:399,50:349\n");
  save("science.fits", image("science.fits"), {{"PART0   = '[100:399,50:349]'"}});
  for (const auto& [flags, usable] :
       {std::pair{"-rf regions", 300 * 300}, {"-rkw PART 1", 300 * 300}, {"-gd 100 400 50 350", 280 * 280}}) {
    succeed(hotpants + "-ko 1 -omi m.fits " + flags);
    EXPECT_EQ(header().text("REGION00"), "[101:400,51:350]");
    EXPECT_EQ(std::ranges::count(image("m.fits").pixels, bits::unusable), 560 * 480 - usable);
  }
}

}  // namespace
}  // namespace reprise::test
