// Whether POOR FIT marks the fits that are wrong and no others, and whether it names the cause.
#include "harness/device/engine.hpp"
#include "tests/subtraction/simulated_fields.hpp"
#include "tests/support/program.hpp"
#include "variants/subtraction/engine/adaptive.hpp"
#include "variants/subtraction/engine/pipeline.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

Pair pair_from(const SimulatedPair& field) {
  const Detector detector{.lower = 0, .upper = 1e9, .search_upper = 1e9};
  Pair pair{.options = {.units = Science}};
  pair.exposures[Science] = {.image = field.science, .detector = detector};
  pair.exposures[Template] = {.image = field.template_image, .detector = detector};
  return pair;
}

JudgedDifference judged(Pair pair, const GivenSettings& given = {}) {
  return subtract_adaptively(pair, given, /*masks_cosmic_rays=*/true, [](const Pair& planned) {
    return std::move(Engine<Subtraction>(planned, Processor::cpu()).run());
  });
}

FieldRecipe random_recipe(unsigned seed) {
  std::mt19937 random(seed);
  const auto between = [&](double low, double high) {
    return low * std::pow(high / low, std::uniform_real_distribution<double>()(random));
  };
  FieldRecipe recipe{.seed = seed,
                     .side = seed % 2 == 0 ? 400 : 600,
                     .stars = static_cast<int>(between(25, 5000)),
                     .science_seeing = between(2, 14),
                     .template_seeing = between(2, 14),
                     .has_wings = seed % 3 == 0,
                     .template_scale = between(0.5, 2)};
  recipe.new_flux = 4e4 * std::max(recipe.science_seeing, recipe.template_seeing);
  return recipe;
}

struct JudgementCounts {
  int good = 0;
  int good_but_marked = 0;
  int wrong = 0;
  int wrong_but_unmarked = 0;

  void add(const SimulatedPair& field, const JudgedDifference& result) {
    const Summary& summary = result.output.summary;
    const double scale = field.recipe.template_scale;
    const double sum = summary.kernel_sum * (summary.convolved() == Template ? scale : 1 / scale);
    const double flux = field.new_flux_in(result.output.difference) / field.recipe.new_flux;
    const bool is_wrong = std::abs(sum - 1) > 0.05 || std::abs(flux - 1) > 0.05;
    ++(is_wrong ? wrong : good);
    if (is_wrong == result.diagnosis.poor_fit) return;
    ++(is_wrong ? wrong_but_unmarked : good_but_marked);
    std::cout << "seed " << field.recipe.seed << ", " << field.recipe.stars << " stars: kernel sum " << sum
              << ", flux " << flux << ' ' << ::testing::PrintToString(result.diagnosis.warnings) << '\n';
  }

  void print() const {
    std::cout << good_but_marked << " of " << good << " good fits were marked, and " << wrong_but_unmarked
              << " of " << wrong << " wrong ones were not\n";
  }
};

TEST(FitJudgement, PassesGoodFitsOfAnyCrowdingAndSeeing) {
  JudgementCounts counts;
  for (unsigned seed = 0; seed < trial_count(50); ++seed) {
    const SimulatedPair field(random_recipe(seed));
    counts.add(field, judged(pair_from(field)));
  }
  counts.print();
  EXPECT_GE(counts.good, 0.98 * trial_count(50));
  EXPECT_LE(counts.good_but_marked, 0.02 * counts.good);
  EXPECT_EQ(counts.wrong_but_unmarked, 0);
}

TEST(FitJudgement, MarksTheFitsThatANarrowKernelMakesWrong) {
  JudgementCounts counts;
  for (unsigned seed = 0; seed < trial_count(50); ++seed) {
    const SimulatedPair field(random_recipe(seed));
    counts.add(field, judged(pair_from(field), {.kernel_width = true}));
  }
  counts.print();
  EXPECT_GE(counts.wrong, 3);
  EXPECT_EQ(counts.wrong_but_unmarked, 0);
}

std::string warnings_of(const JudgedDifference& result) {
  return ::testing::PrintToString(result.diagnosis.warnings);
}

TEST(FitJudgement, NamesTheCause) {
  const auto shifted = [](double shift) {
    return warnings_of(judged(pair_from(SimulatedPair({.template_shift = shift}))));
  };
  EXPECT_THAT(shifted(3), ::testing::ContainsRegex("misaligned by (up to )?(2.9|3.0|3.1) pixels"));
  EXPECT_THAT(shifted(7), ::testing::ContainsRegex("POOR FIT.*misaligned by (6.9|7.0|7.1) pixels"));
  EXPECT_THAT(warnings_of(judged(pair_from(SimulatedPair({.science_seeing = 14})), {.kernel_width = true})),
              ::testing::ContainsRegex("POOR FIT.*the kernel is too narrow"));

  Pair sharpened = pair_from(SimulatedPair({.science_seeing = 9, .template_seeing = 2.5}));
  sharpened.options.convolved = Science;
  EXPECT_THAT(warnings_of(judged(sharpened)), ::testing::ContainsRegex("POOR FIT.*it is the blurrier"));

  Pair clipped = pair_from(SimulatedPair({.stars = 140, .brightest = 5e6}));
  for (Exposure& exposure : clipped.exposures) {
    for (float& pixel : exposure.image.pixels) pixel = std::min(pixel, 30000.0F);
  }
  EXPECT_THAT(warnings_of(judged(clipped)), ::testing::ContainsRegex("POOR FIT.*saturated"));

  Pair clouded = pair_from(SimulatedPair({.stars = 140}));
  Image<float>& image = clouded.exposures[Science].image;
  for (int k = 0; k < image.width * image.height; ++k)
    image.pixels[k] =
        400 + (image.pixels[k] - 400) * (0.8F + 0.4F * static_cast<float>(k % image.width) / 340);
  EXPECT_THAT(warnings_of(judged(clouded)), ::testing::ContainsRegex("POOR FIT.*varies over the field"));
}

TEST(FitJudgement, RefusesEveryFitThatExplainsNothing) {
  const auto as_given = [](const Pair& pair) {
    subtract_as_given(
        pair, [](const Pair& same) { return std::move(Engine<Subtraction>(same, Processor::cpu()).run()); });
  };
  for (unsigned seed = 0; seed < 10; ++seed) {
    FieldRecipe recipe{.seed = seed, .stars = seed % 2 == 0 ? 100 : 2000};
    Pair other_field = pair_from(SimulatedPair(recipe));
    Pair flipped = other_field;
    recipe.seed += 100;
    other_field.exposures[Template].image = SimulatedPair(recipe).template_image;
    std::ranges::reverse(flipped.exposures[Template].image.pixels);
    EXPECT_INPUT_ERROR(judged(other_field), "do not show the same stars") << seed;
    EXPECT_INPUT_ERROR(as_given(other_field), "do not show the same stars") << seed;
    EXPECT_INPUT_ERROR(judged(flipped), "turned by 180 degrees") << seed;
    EXPECT_INPUT_ERROR(as_given(flipped), "turned by 180 degrees") << seed;
  }
}

}  // namespace
}  // namespace reprise::test
