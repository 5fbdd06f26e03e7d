// That `reprise subtract` is right where the sky does not give the noise, or the brightest star the kernel.
#include <fmt/format.h>

#include <set>

#include "tests/subtraction/trials.hpp"
#include "variants/subtraction/survey/sky.hpp"

namespace reprise::test {
namespace {

// Counts the pairs that have each fault.
struct FaultCounts {
  int pairs = 0;
  int warned = 0;
  int with_false_source = 0;
  int with_wrong_flux = 0;  // These have no warning.
  int with_wrong_noise = 0;

  // The noise image is right if the difference over it has a root mean square from `least_scatter` to 1.15.
  void add(const SimulatedPair& field, const Subtracted& result, double flux_tolerance,
           double least_scatter) {
    const std::vector<double> sigmas = result.sigmas([&](int x, int y) {
      return std::hypot(x - field.middle(), y - field.middle()) > 1.3 * field.aperture();
    });
    double squares = 0;
    for (const double value : sigmas) squares += value * value;
    const double scatter = std::sqrt(squares / static_cast<double>(sigmas.size()));
    const double flux_error = field.new_flux_in(result.difference) - field.recipe.new_flux;
    ++pairs;
    warned += result.warnings.empty() ? 0 : 1;
    with_false_source += any_stands_out(sigmas) ? 1 : 0;
    with_wrong_flux += std::abs(flux_error) > flux_tolerance && result.warnings.empty() ? 1 : 0;
    with_wrong_noise += scatter > least_scatter && scatter < 1.15 ? 0 : 1;
    EXPECT_GT(result.usable_share(), 0.6) << field.recipe.seed;
  }

  void expect_each_under(double share) const {
    std::cout << fmt::format(
        "of {} pairs, {} had a warning, {} a false source, {} a wrong flux and {} a wrong noise\n", pairs,
        warned, with_false_source, with_wrong_flux, with_wrong_noise);
    for (const int count : {warned, with_false_source, with_wrong_flux, with_wrong_noise})
      EXPECT_LT(count, share * pairs);
  }
};

FieldRecipe with_any_seeing(unsigned seed, Dice& dice) {
  return {.seed = seed,
          .science_seeing = dice.scale_between(2.5, 6),
          .template_seeing = dice.scale_between(2.5, 6),
          .has_wings = seed % 2 == 1};
}

// Turns electrons into counts.
void read_out(SimulatedPair& field, double gain, double read_noise, double bias, Dice& dice) {
  for (Image<float>* image : {&field.science, &field.template_image}) {
    for (float& pixel : image->pixels)
      pixel = static_cast<float>((pixel + read_noise * dice.normal()) / gain + bias);
  }
}

using HardFields = SubtractionTrials;

TEST_F(HardFields, FramesThatHoldTheirBiasLevel) {
  FaultCounts counts;
  for (unsigned seed = 0; seed < trial_count(24); ++seed) {
    Dice dice(seed);
    FieldRecipe recipe = with_any_seeing(seed, dice);
    recipe.stars = static_cast<int>(dice.scale_between(20, 300));
    recipe.brightest = dice.scale_between(1e5, 2e6);
    recipe.new_flux = 1e5;
    recipe.sky = dice.scale_between(5, 1000);
    SimulatedPair field(recipe);
    const double gain = dice.scale_between(0.5, 4);
    const double read_noise = dice.between(2, 10);
    read_out(field, gain, read_noise, dice.scale_between(200, 20000), dice);
    std::vector cards{fmt::format("GAIN    = {:.4f}", gain), fmt::format("RDNOISE = {:.4f}", read_noise)};
    cards.resize(seed % 3);
    Subtracted result = subtract(field, cards);
    for (Image<float>* image : {&result.difference, &result.noise}) {
      for (float& pixel : image->pixels) pixel *= static_cast<float>(gain);
    }
    counts.add(field, result, 0.05 * recipe.new_flux, 0.85);
  }
  counts.expect_each_under(0.03);
}

TEST_F(HardFields, SkiesOfUnderOnePhotonInAPixel) {
  FaultCounts counts;
  for (unsigned seed = 0; seed < trial_count(24); ++seed) {
    Dice dice(seed);
    FieldRecipe recipe = with_any_seeing(seed, dice);
    recipe.stars = static_cast<int>(dice.scale_between(20, 200));
    recipe.faintest = 300;
    recipe.brightest = dice.scale_between(5e3, 3e5);
    recipe.sky = dice.scale_between(0.01, 1);
    SimulatedPair field(recipe);
    if (seed % 3 == 0) read_out(field, 1, dice.scale_between(0.15, 3), 0, dice);
    std::vector<std::string> cards{"GAIN    = 1.0"};
    cards.resize(seed / 2 % 2);
    // A lone photon counts for under 2 sigma, so the noise image is above the scatter on the darkest skies.
    counts.add(field, subtract(field, cards), 0.05 * recipe.new_flux,
               std::min(std::sqrt(2 * recipe.sky), 0.7));
  }
  counts.expect_each_under(0.05);
}

TEST_F(HardFields, RarePhotonsAboveALowReadNoise) {
  FaultCounts counts;
  for (unsigned seed = 0; seed < trial_count(8); ++seed) {
    Dice dice(seed);
    FieldRecipe recipe = with_any_seeing(seed, dice);
    recipe.stars = static_cast<int>(dice.scale_between(20, 200));
    recipe.faintest = 300;
    recipe.brightest = dice.scale_between(5e3, 3e5);
    recipe.sky = dice.scale_between(0.004, 0.02);
    SimulatedPair field(recipe);
    read_out(field, 1, dice.between(0.12, 0.3), 0, dice);
    std::vector<std::string> cards{"GAIN    = 1.0"};
    cards.resize(seed / 2 % 2);
    counts.add(field, subtract(field, cards), 0.05 * recipe.new_flux, 0.5);
  }
  counts.expect_each_under(0.05);
}

TEST_F(HardFields, WarmPixelsOfOneSizeAreNotTakenForRarePhotons) {
  Dice dice(1);
  SimulatedPair field({.stars = 140});
  for (float& pixel : field.science.pixels) pixel += dice.between(0, 1) < 0.01 ? 100 - 400 : -400;
  EXPECT_EQ(subtraction::measure_sky_statistics({.image = field.science}).grain, 0);
}

TEST_F(HardFields, ManyHotPixelsAreNotTakenForSinglePhotons) {
  Dice dice(1);
  SimulatedPair field({.stars = 140});
  for (float& pixel : field.science.pixels)
    pixel += dice.between(0, 1) < 0.04 ? static_cast<float>(dice.scale_between(50, 1000)) : 0;
  const Subtracted result = subtract(field, {"GAIN    = 1.0"});
  std::vector<float> noises(result.noise.pixels.begin(), result.noise.pixels.end());
  std::ranges::sort(noises);
  EXPECT_NEAR(noises[noises.size() / 2], 22, 3);
}

// The source in the middle is the change of a variable, which is the only placed star.
FieldRecipe around_bright_variable(unsigned seed, int fewest_stars, int most_stars) {
  Dice dice(seed);
  FieldRecipe recipe = with_any_seeing(seed, dice);
  recipe.stars = static_cast<int>(dice.scale_between(fewest_stars, most_stars));
  recipe.brightest = dice.scale_between(3e4, 2e5);
  recipe.sky = dice.scale_between(50, 1000);
  const double flux = dice.scale_between(5e5, 1e7);
  const int middle = recipe.side / 2;
  recipe.placed = {{1.0 * middle, 1.0 * middle, flux, flux}};
  recipe.new_flux = (seed % 4 < 2 ? 1 : -1) * dice.between(0.1, 0.6) * flux;
  return recipe;
}

TEST_F(HardFields, FewStarsAroundOneBrightVariable) {
  FaultCounts counts;
  for (unsigned seed = 0; seed < trial_count(24); ++seed) {
    const FieldRecipe recipe = around_bright_variable(seed, 8, 30);
    const double flux = recipe.placed.front().template_flux;
    const SimulatedPair field(recipe);
    counts.add(field, subtract(field, {"GAIN    = 1.0"}), 0.05 * std::max(flux, flux + recipe.new_flux),
               0.85);
  }
  counts.expect_each_under(0.1);
}

TEST_F(HardFields, FiveToEightStarsGiveTheFluxScaleOrAWarning) {
  FaultCounts counts;
  std::set<unsigned> seeds{25, 31, 69, 75, 159};  // In these, the faint stars alone fit a wrong sum.
  for (unsigned seed = 0; seed < trial_count(12); ++seed) seeds.insert(seed);
  for (const unsigned seed : seeds) {
    const SimulatedPair field(around_bright_variable(seed, 5, 9));
    try {
      const int before = counts.with_wrong_flux;
      counts.add(field, subtract(field, {"GAIN    = 1.0"}), 0.05 * field.recipe.placed.front().template_flux,
                 0.85);
      EXPECT_EQ(counts.with_wrong_flux, before) << seed;
    } catch (const std::runtime_error& refusal) {
      EXPECT_THAT(refusal.what(), HasSubstr("no usable stars")) << seed;
    }
  }
  counts.expect_each_under(0.15);
}

TEST_F(HardFields, TrailedStarsAreNamedAsTheCauseOfAPoorFit) {
  for (unsigned seed = 0; seed < trial_count(4); ++seed) {
    Dice dice(seed);
    FieldRecipe recipe{.seed = seed, .stars = 0, .science_seeing = 3, .template_seeing = 2.8};
    const double angle = dice.between(0, std::numbers::pi);
    for (int k = 0; k < 80; ++k) {
      const PlacedSource star{dice.between(15, 325), dice.between(15, 325), 0, dice.scale_between(2e4, 4e5)};
      recipe.placed.push_back(star);
      for (int along = -11; along <= 11; ++along)
        recipe.placed.push_back(
            {star.x + along * std::cos(angle), star.y + along * std::sin(angle), star.template_flux / 23});
    }
    EXPECT_THAT(subtract(SimulatedPair(recipe), {"GAIN    = 1.0"}).warnings,
                HasSubstr("the science image's stars are trailed"))
        << seed;
  }
}

}  // namespace
}  // namespace reprise::test
