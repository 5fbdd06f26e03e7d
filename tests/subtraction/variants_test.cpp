// Every variant against serial, on seeded shapes and settings away from the benchmark's.
#include <cmath>
#include <random>

#include "tests/subtraction/helpers.hpp"
#include "variants/subtraction/convolution/workload.hpp"
#include "variants/subtraction/cpu/plain_steps.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

Convolution::Input convolution_input(int width, int height, int kernel_width, int order) {
  const ScratchFolder folder;
  const Parameters parameters{{{"width", 1.0 * width},
                               {"height", 1.0 * height},
                               {"kernel_width", 1.0 * kernel_width},
                               {"kernel_order", 1.0 * order}}};
  return Convolution::load({.parameters = parameters, .seed = 5, .folder = folder.path()});
}

// A pair with every kind of defect, and settings drawn from `seed`.
PairOnDisk awkward_pair(int seed) {
  std::mt19937 random(seed);
  PairOnDisk pair = pair_of(
      make_star_field({draw(random, 300, 420), draw(random, 260, 340), static_cast<std::uint64_t>(seed)}));
  Options& options = pair.options;
  options.kernel = {.half_width = draw(random, 5, 14),
                    .order = draw(random, 0, 1),
                    .cell = seed % 3 == 0 ? draw(random, 4, 45) : 0};
  if (seed % 2 == 0) options.kernel.gaussians = {{3, 1.0}, {2, 2.5}};
  options.background_order = draw(random, 0, 3);
  options.substamp_half_width = draw(random, 10, 17);
  options.stamps_x = draw(random, 3, 7);
  options.stamps_y = draw(random, 3, 7);
  options.substamps = draw(random, 1, 4);
  options.threshold = draw(random, 5, 20);
  options.keep_convolved = seed % 2 == 1;
  options.variance_by_plain_kernel = seed == 4;
  options.fill_unusable = seed != 5;
  options.units = seed % 2 == 0 ? Science : Template;
  if (seed == 2) options.convolved = Template;
  if (seed % 4 == 2) options.centres = {{100, 100}, {3, 3}};
  for (Exposure& exposure : pair.exposures) {
    auto& pixels = exposure.image.pixels;
    if (seed % 4 == 3)
      std::ranges::transform(pixels, pixels.begin(), [](float pixel) { return std::round(pixel); });
    if (seed % 3 == 1) {
      exposure.noise.assign(pixels.size(), 15);
      exposure.noise[random() % pixels.size()] = NAN;
      exposure.mask.assign(pixels.size(), 0);
      std::fill_n(&exposure.mask[random() % (pixels.size() - 40)], 40, bits::input_mask);
    }
    for (const float defect : {NAN, INFINITY, -INFINITY, 0.0F, -50.0F, options.fill})
      pixels[random() % pixels.size()] = defect;
  }
  if (seed % 4 == 1) std::swap(pair.exposures[Template], pair.exposures[Science]);
  return pair;
}

PairOnDisk image_and_its_copy(float scale) {
  PairOnDisk pair = pair_of(make_star_field({400, 300, 1}));
  pair.exposures[Science] = pair.exposures[Template];
  for (float& pixel : pair.exposures[Science].image.pixels) pixel *= scale;
  return pair;
}

using Convolutions = EachVariant<Convolution>;

TEST_P(Convolutions, MatchSerialOnOddShapes) {
  std::mt19937 random(1);
  for (const int width : {3, 5, 7, 9, 11, 13, 15, 17, 21, 23, 31, 35, 51}) {
    SCOPED_TRACE(width);
    expect_like_serial(convolution_input(width + draw(random, 0, 420), width + draw(random, 0, 70), width,
                                         draw(random, 0, 4)),
                       draw(random, 0, 4) / 4.0);
  }
  expect_like_serial(convolution_input(21, 21, 21, 2));
  if (GetParam().ends_with("tuned")) expect_like_serial(convolution_input(230, 120, 101, 1));
  expect_like_serial(convolution_input(41, 83, 21, 2));
}

TEST_P(Convolutions, TurnAPointIntoTheKernel) {
  Convolution::Input input = convolution_input(21 + 20, 21 + 20, 21, 0);
  std::ranges::fill(input.image.pixels, 0.0F);
  input.image.at(20, 20) = 1;
  std::ranges::fill(input.solution, 0.0);
  input.solution[7] = 1;  // u exp(-(u^2 + v^2) / (2 * 0.7^2)), which shows a flip or a transposition.
  const Image<float> image = solve<Convolution>(GetParam(), input).image;
  for (int v = -3; v <= 3; ++v) {
    for (int u = -3; u <= 3; ++u)
      EXPECT_NEAR(image.at(20 + u, 20 + v), u * std::exp(-(u * u + v * v) / 0.98), 1e-7);
  }
}

using Subtractions = EachVariant<SubtractionWorkload, Subtraction>;

TEST_P(Subtractions, MatchSerialOnAwkwardPairs) {
  for (int seed = 1; seed <= 8; ++seed) {
    SCOPED_TRACE(seed);
    expect_like_serial(awkward_pair(seed), (seed % 5) / 4.0);
  }
}

// The noise cancels in such a difference, so its scatter is less than the rounding in a bright star.
TEST_P(Subtractions, MatchSerialOnAnImageAndItsCopy) {
  for (const float scale : {1.0F, 1.7F}) {
    SCOPED_TRACE(scale);
    expect_like_serial(image_and_its_copy(scale));
  }
}

TEST_P(Subtractions, RecoverTheScaleAndTheTransients) {
  const StarField field = make_star_field({700, 610, 3});
  PairOnDisk pair = pair_of(field);
  pair.options.units = Science;
  const Difference output = solve<Subtraction>(GetParam(), pair);
  EXPECT_EQ(output.summary.convolved(), Template);
  EXPECT_NEAR(output.summary.kernel_sum / science_camera.throughput, 1, 0.002);
  EXPECT_NEAR(output.summary.image.clipped.difference.deviation / output.summary.image.clipped.noise.mean, 1,
              0.03);
  int measured = 0;
  for (const Source& transient : field.transients) {
    const Aperture aperture = measure_aperture(output, transient.x, transient.y, 10);
    if (!aperture.clean) continue;
    ++measured;
    EXPECT_NEAR(aperture.flux, transient.flux, 4 * aperture.noise);
  }
  EXPECT_GE(measured, 14);
}

TEST_P(Subtractions, ApplyAGivenSolutionAsIfTheyHadFittedIt) {
  PairOnDisk pair = pair_of(make_star_field({400, 300, 1}));
  const Difference fitted = solve<Subtraction>(GetParam(), pair);
  pair.options.convolved = fitted.summary.convolved();
  pair.options.solution = fitted.solution;
  const Difference applied = solve<Subtraction>(GetParam(), pair);
  EXPECT_TRUE(applied.difference.pixels == fitted.difference.pixels);
  EXPECT_TRUE(applied.noise.pixels == fitted.noise.pixels);
  EXPECT_TRUE(applied.mask.pixels == fitted.mask.pixels);
  EXPECT_THAT(applied.used, ::testing::IsEmpty());
}

// A good fit leaves only noise, and in a substamp that is the sky's and a little of the star's.
TEST_P(Subtractions, ScoreByTheScatterOfTheResiduals) {
  PairOnDisk pair = pair_of(make_star_field({560, 480, 1}));
  pair.options.units = std::nullopt;
  for (const Score score : {Score::Deviation, Score::Width}) {
    pair.options.score = score;
    const Summary summary = solve<Subtraction>(GetParam(), pair).summary;
    EXPECT_EQ(summary.convolved(), Template);
    EXPECT_NEAR(summary.scores.mean / summary.image.clipped.difference.deviation, 1.02, 0.05);
    EXPECT_NEAR(summary.kernel_sum / science_camera.throughput, 1, 0.005);
  }
}

TEST_P(Subtractions, RefuseASingularFit) {
  PairOnDisk pair = pair_of(make_star_field({400, 300, 1}));
  pair.options.kernel.gaussians = {{2, 1.5}, {2, 1.5}};
  EXPECT_INPUT_ERROR(solve<Subtraction>(GetParam(), pair), "singular");
  pair.options.kernel = {};
  pair.options.search = false;
  for (int k = 0; k < 10; ++k) pair.options.centres.push_back({40 + 30 * k, 50 + 20 * k});  // On one line.
  EXPECT_INPUT_ERROR(solve<Subtraction>(GetParam(), pair), "spread over the image");
}

TEST_P(Subtractions, RefuseAnImageWithNoStars) {
  PairOnDisk pair = pair_of(make_star_field({300, 300, 1}));
  std::ranges::fill(pair.exposures[Science].image.pixels, 100.0F);
  EXPECT_INPUT_ERROR(solve<Subtraction>(GetParam(), pair), "no usable stars in the science image");
  std::ranges::fill(pair.exposures[Template].image.pixels, NAN);
  EXPECT_INPUT_ERROR(solve<Subtraction>(GetParam(), pair), "no usable stars in either image");
}

const auto by_variant = [](const auto& test) { return test_name(test.param); };
INSTANTIATE_TEST_SUITE_P(Variants, Convolutions, ::testing::ValuesIn(variant_names(Convolution::name)),
                         by_variant);
INSTANTIATE_TEST_SUITE_P(Variants, Subtractions, ::testing::ValuesIn(variant_names(Subtraction::name)),
                         by_variant);

TEST(SubtractionChecks, CatchEachKindOfMistake) {
  const PairOnDisk pair = awkward_pair(1);
  const Difference right = solve<Subtraction>("serial", pair);
  const int r = pair.options.kernel.half_width;
  const auto failure = [&](auto spoil) {
    Difference wrong = right;
    spoil(wrong);
    return first_failure(SubtractionWorkload::check(pair, right, wrong));
  };
  EXPECT_THAT(failure([&](Difference& d) { d.difference.at(r, r) += 3; }), HasSubstr("difference_worst"));
  EXPECT_THAT(failure([&](Difference& d) { d.difference.at(0, 0) = 0; }), HasSubstr("fill_values_wrong"));
  EXPECT_THAT(failure([&](Difference& d) { d.noise.at(0, 5) = NAN; }), HasSubstr("noise_worst"));
  EXPECT_THAT(failure([&](Difference& d) { d.mask.at(r, r) ^= bits::touched; }),
              HasSubstr("mask_pixels_wrong"));
  EXPECT_THAT(failure([&](Difference& d) { d.convolved.at(r, r) += 3; }), HasSubstr("convolved_worst"));
  EXPECT_THAT(failure([&](Difference& d) { d.used.pop_back(); }), HasSubstr("choices_differ"));
  EXPECT_THAT(failure([&](Difference& d) { d.summary.image.clipped.noise.mean *= 1.05; }),
              HasSubstr("statistics"));
  Difference shifted = right;
  for (float& pixel : shifted.difference.pixels) pixel += 0.01F;
  EXPECT_THAT(first_failure(SubtractionWorkload::check_alone(pair, shifted)), HasSubstr("by_definition"));
}

TEST(SubtractionChecks, CatchAMistakeOfATenthOfTheNoiseWhateverTheGainAndThePair) {
  const PairOnDisk exposures = pair_of(make_star_field({400, 300, 1}));
  const auto mistake = static_cast<float>(
      solve<Subtraction>("serial", exposures).summary.image.clipped.difference.deviation / 10);
  for (PairOnDisk pair : {exposures, image_and_its_copy(1)}) {
    for (Exposure& exposure : pair.exposures) exposure.detector.gain /= 10'000;
    const Difference right = solve<Subtraction>("serial", pair);
    Difference wrong = right;
    wrong.difference.at(200, 150) += mistake;
    EXPECT_THAT(first_failure(SubtractionWorkload::check(pair, right, wrong)), HasSubstr("difference_worst"));
  }
}

// The difference follows from the solution, so only a check of the fit itself can fault it.
TEST(SubtractionFit, HoldSerialToTheLeastSquaresFit) {
  struct Misfit : PlainSteps {
    using PlainSteps::PlainSteps;

   protected:
    std::optional<std::vector<double>> solve_system(const double* system) override {
      std::optional<std::vector<double>> solution = PlainSteps::solve_system(system);
      if (solution) solution->front() *= 1.001;
      return solution;
    }
  };
  const ScratchFolder folder;
  Parameters parameters = SubtractionWorkload::info().sizes.at("quick")[0];
  parameters.values.merge(default_values(SubtractionWorkload::info().parameters).values);
  const PairOnDisk pair =
      SubtractionWorkload::load({.parameters = parameters, .seed = 1, .folder = folder.path()});
  Difference output = Subtraction::allocate(pair);
  Misfit steps(reprise::Setup<Subtraction>{pair, output, parameters}, /*parallel=*/true);
  Stages stages;
  Subtraction::run(steps, pair, output, stages);
  EXPECT_THAT(first_failure(SubtractionWorkload::check_alone(pair, output)), HasSubstr("fit_improvable"));
  std::ranges::fill(output.mask.pixels, bits::unusable);
  EXPECT_THAT(first_failure(SubtractionWorkload::check_alone(pair, output)), HasSubstr("all_masked"));
}

TEST(ConvolutionChecks, CatchAnErrorOfThreeSteps) {
  const Convolution::Input input = convolution_input(80, 60, 21, 2);
  const Convolution::Output right = solve<Convolution>("serial", input);
  Convolution::Output wrong = right;
  wrong.image.at(69, 49) *= 1 + 3 * FLT_EPSILON;
  EXPECT_THAT(first_failure(Convolution::check(input, right, wrong)), HasSubstr("at (x, y) = (69, 49)"));
  EXPECT_THAT(first_failure(Convolution::check_alone(input, wrong)), HasSubstr("at (x, y) = (69, 49)"));
}

}  // namespace
}  // namespace reprise::test
