// `reprise hotpants` and `reprise subtract` against HOTPANTS's stored answers.
#include <array>
#include <cmath>
#include <map>

#include "datasets/formats/fits.hpp"
#include "support/text.hpp"
#include "tests/peers/stored_answers.hpp"

namespace reprise::test {
namespace {

using Centre = std::array<int, 2>;

// The header is left out, since CFITSIO's version can change it.
std::string digest_of_pixels(const Path& path) { return fnv1a(FitsReader(path).read().pixels); }

class Hotpants : public StoredAnswers {
 protected:
  void SetUp() override { prepare("hotpants.json", digest_of_pixels); }

  // Runs the very command line that HOTPANTS was given.
  [[nodiscard]] Outcome run_hotpants(const std::string& more = "") const {
    return run_variant(stored("command").get<std::string>() + ' ' + more);
  }

  // Counted from 1. HOTPANTS's -savexy is one too high in x and y when it convolves the science image.
  [[nodiscard]] std::vector<Centre> their_centres() const {
    std::vector<Centre> centres = stored("substamps");
    if (stored("header").at("CONVOL00") == "IMAGE") {
      for (Centre& centre : centres) centre = {centre[0] - 1, centre[1] - 1};
    }
    return centres;
  }

  [[nodiscard]] std::vector<Centre> our_centres() const {
    std::vector<Centre> centres;
    for (const std::string& line : split(read_text_file(file("substamps.reg")), "\n")) {
      const std::vector<std::string> fields = split(line, "(,");
      if (fields.at(0).ends_with("box"))
        centres.push_back({std::stoi(fields.at(1)), std::stoi(fields.at(2))});
    }
    return centres;
  }

  [[nodiscard]] double sigma() const { return stored("sigma"); }

  struct Errors {
    double rms = 0;
    double worst = 0;
  };

  // Over a stored sample of pixels, in units of the scatter of HOTPANTS's difference.
  [[nodiscard]] Errors errors_of_difference(const std::string& sample) const {
    const auto difference = FitsReader(file("difference.fits")).read();
    double squares = 0;
    double worst = 0;
    for (const auto& pixel : stored(sample)) {
      const double error = (difference.at(pixel[0], pixel[1]) - pixel[2].get<double>()) / sigma();
      squares += error * error;
      worst = std::max(worst, std::abs(error));
    }
    return {.rms = std::sqrt(squares / static_cast<double>(stored(sample).size())), .worst = worst};
  }

  // With the same substamps both programs solve the same equations, so only rounding parts them: HOTPANTS and
  // the tuned variants keep different intermediate values in single precision. The limits are those that
  // docs/subtraction.md promises.
  void expect_same_products() const {
    // The limit on the rms is for the image as a whole. Rounding grows with a pixel's value, so the bright
    // pixels are where the worst error is to be found.
    EXPECT_LT(errors_of_difference("even_pixels").rms, 0.001);
    for (const char* sample : {"even_pixels", "bright_pixels"}) {
      SCOPED_TRACE(sample);
      EXPECT_LT(errors_of_difference(sample).worst, 0.05);
      expect_same_noise(sample);
    }
    expect_same_mask();
    expect_same_header();
  }

 private:
  // The noise depends on the squares of the kernel's values, which round-off in an ill-conditioned fit moves
  // by parts in 100,000.
  void expect_same_noise(const std::string& sample) const {
    const auto noise = FitsReader(file("noise.fits")).read();
    for (const auto& pixel : stored(sample))
      ASSERT_NEAR(noise.at(pixel[0], pixel[1]) / pixel[3].get<double>(), 1, 1e-4) << pixel;
  }

  // The digest holds every pixel exactly, and the counts say what kind of pixel differs.
  void expect_same_mask() const {
    const auto mask = FitsReader(file("mask.fits")).read();
    std::map<int, int> counts;
    for (const float value : mask.pixels) ++counts[static_cast<int>(value)];
    EXPECT_EQ(counts, stored("mask_counts").get<decltype(counts)>());
    EXPECT_EQ(fnv1a(mask.pixels), stored("mask_digest").get<std::string>());
  }

  // These statistics cover the pixels that are not stored. They are printed to four decimals, and a pixel at
  // the edge of their clipping may fall on either side. A mean is near 0, so it has the limit of the rms.
  void expect_same_header() const {
    const FitsHeader header = FitsReader(file("difference.fits")).header();
    for (const auto& [key, value] : stored("header").items()) {
      const std::string text = value;
      if (const auto number = parse_number(text)) {
        const double limit = key.starts_with("DMEAN") ? 0.001 * sigma() : 2e-4 * (std::abs(*number) + 1);
        EXPECT_NEAR(header.number(key).value_or(NAN), *number, limit) << key;
      } else {
        EXPECT_EQ(header.text(key), text) << key;
      }
    }
  }
};

using HotpantsSearch = Hotpants;

TEST_P(HotpantsSearch, FindsTheSameStarsAndDifference) {
  const Outcome outcome = run_hotpants();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(our_centres(), ::testing::UnorderedElementsAreArray(their_centres()));
  expect_same_products();
}

INSTANTIATE_TEST_SUITE_P(Peers, HotpantsSearch,
                         StoredAnswers::with_each_variant({"template_convolved", "other_kernel"}),
                         StoredAnswers::instance_name);

// We measure a stamp's sky by exact quartiles, and HOTPANTS by a sampled histogram. In this pair a star peaks
// at 347.3, over HOTPANTS's threshold of about 346.5 and under ours, so the two fits have different stars.
using HotpantsBorderlineStar = Hotpants;

TEST_P(HotpantsBorderlineStar, TheSameStarsGiveTheSameDifference) {
  std::string list;
  for (const auto& [x, y] : their_centres()) list += std::to_string(x) + ' ' + std::to_string(y) + '\n';
  write_text_file(file("centres.txt"), list);
  const Outcome outcome = run_hotpants("-ssf centres.txt -afssc 0");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  expect_same_products();
}

// Different stars give different fits, most of all at bright stars. The limits, on the rms over the whole
// image and on the kernel sum, allow for what a change of stars does to a fit of a simulated pair.
TEST_P(HotpantsBorderlineStar, OurSearchDiffersByOneStar) {
  const Outcome outcome = run_hotpants();
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  const std::vector<Centre> theirs = their_centres();
  EXPECT_THAT(our_centres(), ::testing::SizeIs(theirs.size()));
  EXPECT_THAT(
      our_centres(),
      ::testing::Contains(::testing::AnyOfArray(theirs)).Times(::testing::Ge(std::ssize(theirs) - 1)));
  EXPECT_LT(errors_of_difference("even_pixels").rms, 0.4);
  const FitsHeader header = FitsReader(file("difference.fits")).header();
  EXPECT_EQ(header.text("CONVOL00"), stored("header").at("CONVOL00").get<std::string>());
  EXPECT_NEAR(
      header.number("KSUM00").value_or(NAN) / std::stod(stored("header").at("KSUM00").get<std::string>()), 1,
      0.002);
}

INSTANTIATE_TEST_SUITE_P(Peers, HotpantsBorderlineStar,
                         StoredAnswers::with_each_variant({"science_convolved"}),
                         StoredAnswers::instance_name);

using HotpantsAndSubtract = Hotpants;

// HOTPANTS was given by its flags the gains, read noises and saturation that `subtract` reads from the
// headers. `subtract` chooses its own stars and kernel, so the limits are those for a change of stars.
TEST_P(HotpantsAndSubtract, AgreeOnTheTemplatesScale) {
  const Outcome outcome =
      run_variant("subtract science.fits template.fits --out difference.fits --units template");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_LT(errors_of_difference("even_pixels").rms, 0.4);
  const FitsHeader header = FitsReader(file("difference.fits")).header();
  for (const auto& [key, limit] : {std::pair("KSUM00", 0.002), {"DSIG00", 0.02}, {"DSIGE00", 0.02}})
    EXPECT_NEAR(header.number(key).value_or(NAN) / std::stod(stored("header").at(key).get<std::string>()), 1,
                limit)
        << key;
}

INSTANTIATE_TEST_SUITE_P(Peers, HotpantsAndSubtract, StoredAnswers::with_each_variant({"template_convolved"}),
                         StoredAnswers::instance_name);

}  // namespace
}  // namespace reprise::test
