// A pair that lies on a GPU must be described, repaired and judged as it would be on the host.
#include "variants/subtraction/engine/placement.hpp"
#include "harness/soundness/output_probe.hpp"
#include "tests/subtraction/helpers.hpp"
#include "tests/subtraction/trials.hpp"
#include "tests/support/simulated_gpu.hpp"
#include "variants/subtraction/alard/solve_on_gpu.hpp"
#include "variants/subtraction/engine/prepared_exposure.hpp"
#include "variants/subtraction/engine/whole_subtraction.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

// Each of these takes the subtraction down another of its paths.
enum class Trouble : char {
  None,
  CosmicRays,
  BadPixels,
  Padding,
  Saturation,
  SinglePhotons,
  RemovedSky,
  Weights,
  TinyUnits,
  BrightVariable,
  Misalignment,
  NoStars,
  Count
};

FieldRecipe recipe_with(Trouble trouble) {
  FieldRecipe recipe{.seed = static_cast<unsigned>(trouble), .side = 400, .stars = 110};
  if (trouble == Trouble::SinglePhotons) recipe.sky = 0.3;
  if (trouble == Trouble::RemovedSky) recipe.sky = 12;
  if (trouble == Trouble::Misalignment) recipe.template_shift = 7.5;
  if (trouble == Trouble::NoStars) recipe.stars = 0;
  if (trouble == Trouble::CosmicRays) recipe.placed = {{200, 100, 3e5, 3e5}, {90, 300, 2e5, 2e5}};
  if (trouble == Trouble::BrightVariable)
    recipe = {.stars = 25, .faintest = 4e3, .brightest = 2e4, .placed = {{100, 230, 3e6, 2e6}}};
  return recipe;
}

void spoil(Exposure& exposure, Trouble trouble, Dice& dice) {
  Image<float>& image = exposure.image;
  const auto anywhere = [&] { return static_cast<int>(dice.between(12, image.width - 12)); };
  for (int k = 0; k < 60 && (trouble == Trouble::CosmicRays || trouble == Trouble::BadPixels); ++k) {
    const Point start{anywhere(), anywhere()};
    const auto charge =
        static_cast<float>(trouble == Trouble::BadPixels ? NAN : dice.scale_between(150, 9000));
    for (int step = 0; step <= k % 9; ++step) image.at(start.x + step, start.y + step / 2) += charge;
  }
  // Only the difference shows a weak hit on a star.
  for (const PlacedSource& star : recipe_with(trouble).placed) {
    for (int step = 0; step < 3 && trouble == Trouble::CosmicRays; ++step)
      image.at(static_cast<int>(star.x) + step, static_cast<int>(star.y + dice.between(-2, 3))) += 1500;
  }
  if (trouble == Trouble::BadPixels) exposure.mask.assign(image.pixels.size(), 0);
  for_each_point({{0, image.width}, {0, image.height}}, [&](Point at) {
    float& pixel = image.at(at.x, at.y);
    if (trouble == Trouble::BadPixels && at.x / 20 == 3 && at.y / 20 == 9)
      exposure.mask[exposure.view().index(at)] = bits::input_mask;
    if (trouble == Trouble::Padding && (at.x + at.y / 9 < 30 || at.y > 390)) pixel = 0;
    if (trouble == Trouble::Saturation) pixel = std::min(pixel, 5000.0F);
    if (trouble == Trouble::RemovedSky) pixel -= 12;
    if (trouble == Trouble::TinyUnits) pixel *= 1e-12F;
  });
  if (trouble == Trouble::Weights) exposure.noise.assign(image.pixels.size(), 0.25F);
}

// The fit is always the CPU's, so that only the work around it can differ.
Difference fit_on_cpu(const Pair& pair) {
  Difference output = pipeline_of(tuned_backend<Subtraction>(Processor::cpu()))(
      {{copy_to_host(pair.exposures[Template]), copy_to_host(pair.exposures[Science])}, pair.options});
  if (!pair.workspace().is_gpu()) return output;
  const int width = output.difference.width;
  const int height = output.difference.height;
  output.workspace = pair.workspace();
  output.on_gpu = copy_to(pair.workspace(),
                          {std::exchange(output.difference, shape_only<float>(width, height)),
                           std::exchange(output.noise, {}).pixels, std::exchange(output.mask, {}).pixels})
                      .on_gpu;
  return output;
}

struct Verdict {
  Difference output;
  std::vector<std::string> words;  // The notes, the warnings and any refusal.
};

Verdict subtract_in(const Workspace& workspace, const FieldRecipe& recipe, Trouble trouble,
                    const RunPipeline& run = fit_on_cpu) {
  const SimulatedPair field(recipe);
  Dice dice(recipe.seed);
  Pair pair{{Exposure{field.template_image}, Exposure{field.science}}, {.units = Science}};
  std::array<Decoding, 2> decodings;
  Verdict verdict;
  for (const Side side : {Science, Template}) {
    Exposure& exposure = pair.exposures[side];
    spoil(exposure, trouble, dice);
    if (workspace.is_gpu()) exposure = copy_to(workspace, exposure);
    decodings[side] = describe_exposure(exposure,
                                        {.name = name_of(side),
                                         .header = lookup_in(Settings{}),
                                         .noise_is_relative = trouble == Trouble::Weights},
                                        verdict.words);
  }
  try {
    JudgedDifference judged = subtract_adaptively(pair, {}, /*masks_cosmic_rays=*/true, run);
    finish_for_user(judged, pair.options, decodings);
    for (const auto* more : {&judged.notes, &judged.diagnosis.warnings})
      verdict.words.insert(verdict.words.end(), more->begin(), more->end());
    verdict.output = std::move(judged.output);
  } catch (const InputError& refusal) {
    verdict.words.emplace_back(refusal.what());
  }
  return verdict;
}

// A GPU rounds its logarithms and exponentials in its own way, so the last bits of a value may differ.
void expect_the_hosts_answers(const Workspace& gpu, Trouble trouble, float tolerance) {
  SCOPED_TRACE(static_cast<int>(trouble));
  const Verdict expected = subtract_in({}, recipe_with(trouble), trouble);
  Verdict found = subtract_in(gpu, recipe_with(trouble), trouble);
  bring_to_host(found.output);
  EXPECT_EQ(found.words, expected.words);
  if (trouble == Trouble::CosmicRays) {
    EXPECT_THAT(found.words,
                ::testing::Contains(::testing::HasSubstr("pixels of the difference are sharper")));
  }
  EXPECT_EQ(found.output.used, expected.output.used);
  ASSERT_TRUE(found.output.mask.pixels == expected.output.mask.pixels);
  EXPECT_EQ(expected.output.mask.pixels.empty(), trouble == Trouble::NoStars);
  std::size_t wrong = 0;
  for (std::size_t i = 0; i < expected.output.mask.pixels.size(); ++i) {
    const auto is_near = [&](const Image<float> Difference::* image) {
      return std::abs((found.output.*image).pixels[i] - (expected.output.*image).pixels[i]) <=
             tolerance * expected.output.noise.pixels[i];
    };
    wrong += is_near(&Difference::difference) && is_near(&Difference::noise) ? 0 : 1;
  }
  EXPECT_EQ(wrong, 0);
}

TEST(PairsOnGpu, ASimulatedGpuGivesExactlyTheHostsAnswers) {
  for (int k = 0; k < static_cast<int>(Trouble::Count); ++k)
    expect_the_hosts_answers(Workspace(std::make_shared<SimulatedGpu>()), static_cast<Trouble>(k), 0);
}

TEST(PairsOnGpu, Properties_cuda) {
  SKIP_WITHOUT_GPU();
  const Workspace gpu(Processor::gpu());
  for (int k = 0; k < static_cast<int>(Trouble::Count); ++k)
    expect_the_hosts_answers(gpu, static_cast<Trouble>(k), 1e-4F);
}

TEST(PairsOnGpu, WhatComesToTheHostFollowsTheSourcesAndNotThePixels) {
  const auto downloaded = [](const FieldRecipe& recipe) {
    const auto gpu = std::make_shared<SimulatedGpu>();
    const auto uncounted_fit = [&](const Pair& pair) {
      const std::size_t before = gpu->downloaded;
      Difference output = fit_on_cpu(pair);
      gpu->downloaded = before;
      return output;
    };
    EXPECT_FALSE(subtract_in(Workspace(gpu), recipe, Trouble::CosmicRays, uncounted_fit).output.used.empty());
    return static_cast<double>(gpu->downloaded);
  };
  EXPECT_LT(downloaded({.side = 2000, .stars = 300}), 1.2 * downloaded({.side = 700, .stars = 300}));
  // Each summit of the noise on a galaxy that fills the frame is listed, and that is still less than one
  // image.
  EXPECT_LT(downloaded({.side = 2000, .stars = 300, .placed = {{1000, 1000, 1.6e10, 1.6e10, 1000}}}),
            4 * 2000 * 2000);
}

TEST(PairsOnGpu, ASustainedRunSeesWhetherAFitWroteItsImages) {
  const SimulatedPair field({});
  const Workspace gpu(std::make_shared<SimulatedGpu>());
  const Detector detector{.upper = 1e9, .search_upper = 1e9};
  const Pair pair{{copy_to(gpu, {.image = field.template_image, .detector = detector}),
                   copy_to(gpu, {.image = field.science, .detector = detector})}};
  Difference output = fit_on_cpu(pair);
  const auto probe = [](ObservedSolve<Subtraction>& solve) {
    solve.fetch_watched();
    return OutputProbe(solve.watched_bytes());
  };
  const auto right = solve_on_gpu(pair, output);
  const OutputProbe verified = probe(*right);
  EXPECT_TRUE(right->input().exposures[Science].image.pixels == field.science.pixels);
  EXPECT_NEAR(field.new_flux_in(right->output().difference), field.recipe.new_flux,
              4 * field.aperture_noise());

  // This fit gives the right summary, and leaves the images as an earlier job made them.

  const auto lazy = solve_on_gpu(pair, output);
  OutputProbe::poison(lazy->watched_bytes());
  lazy->send_watched();

  EXPECT_TRUE(probe(*solve_on_gpu(pair, output)).has_poison_unlike(verified));
}

TEST(PairsOnGpu, EachCopyOfAPreparedTemplateStartsFromTheOriginal) {
  const SimulatedPair field({});
  const Workspace gpu(std::make_shared<SimulatedGpu>());
  const Exposure exposure{field.template_image};
  for (const bool is_prepared_there : {false, true}) {
    const PreparedExposure prepared(is_prepared_there ? copy_to(gpu, exposure) : exposure,
                                    std::make_shared<SpareCopies>());
    for (int job = 0; job < 2; ++job) {
      Exposure copy = prepared.copy_on(gpu);
      EXPECT_TRUE(copy_to_host(copy).image.pixels == field.template_image.pixels);
      gpu.queue().clear(copy.layers().pixels, 1000);
    }
  }
}

}  // namespace
}  // namespace reprise::test
