// The short cuts by which the survey passes over most pixels. None may pass over one that matters.
#include <random>

#include "tests/subtraction/helpers.hpp"
#include "variants/subtraction/cpu/fast_statistics.hpp"
#include "variants/subtraction/passes/hits.hpp"
#include "variants/subtraction/survey/limits.hpp"
#include "variants/subtraction/survey/scans.hpp"
#include "variants/subtraction/survey/sharpness.hpp"

namespace reprise::test {
namespace {

using namespace subtraction;

Exposure noisy_exposure(int width, int height, std::mt19937& random) {
  Exposure exposure{.image = {width, height}};
  std::normal_distribution<float> noise(1000, 10);
  for (float& pixel : exposure.image.pixels) pixel = noise(random);
  return exposure;
}

TEST(Quantiles, AreThoseOfTheSortedValuesWhateverTheTiesAndTheOrder) {
  std::mt19937 random(1);
  for (int trial = 0; trial < 600; ++trial) {
    std::vector<double> values(1 + random() % 300);
    for (double& value : values) value = static_cast<double>(random() % (1U << (trial % 12))) / 8 - trial % 7;
    if (trial % 5 == 0) std::ranges::sort(values, std::greater{});
    std::vector<double> sorted = values;
    std::ranges::sort(sorted);
    for (const double share : {0.0, 0.25, 0.5, 0.98, 1.0}) {
      const double expected = sorted[std::lround(share * (std::ssize(values) - 1.0))];
      ASSERT_EQ(quantile(values, share), expected) << trial;
      const auto for_each = [&](auto take) {
        for (const double value : values) take(static_cast<float>(value));
      };
      ASSERT_EQ(quantile_by_digits(for_each, share), expected) << trial;
    }
  }
}

TEST(FlawMaps, ShowEveryKindOfBadPixelAndLeaveOtherRowsClear) {
  std::mt19937 random(2);
  for (int trial = 0; trial < 120; ++trial) {
    Exposure exposure = noisy_exposure(261, 70, random);
    exposure.noise.assign(exposure.image.pixels.size(), 10);
    exposure.mask.assign(exposure.image.pixels.size(), 0);
    const Point at{static_cast<int>(random() % 261), static_cast<int>(random() % 70)};
    const std::size_t i = at.y * 261 + at.x;
    if (const int kind = trial % 6; kind < 4) {
      exposure.image.pixels[i] = std::array{NAN, -1.0F, 3e4F, standard_fill}[kind];
    } else if (kind == 4) {
      exposure.noise[i] = INFINITY;
    } else {
      exposure.mask[i] = bits::input_mask;
    }
    exposure.map_flaws();
    EXPECT_TRUE(exposure.flaws.view().may_have_bad(at, 0)) << trial;
    EXPECT_TRUE(exposure.flaws.view().may_have_bad({0, 261}, {0, 70})) << trial;
    EXPECT_FALSE(exposure.flaws.view().may_have_bad({0, 261}, {0, at.y})) << trial;
    EXPECT_FALSE(exposure.flaws.view().may_have_bad({0, 261}, {at.y + 1, 70})) << trial;
  }
}

// In the second case, the sampled rows are much noisier than the rest.
TEST(FastStatistics, AreThoseOfPlainPassesEvenIfTheSampleMisleads) {
  for (const float on_sampled_rows : {1.0F, 8.0F}) {
    std::mt19937 random(5);
    std::student_t_distribution<float> heavy_tailed(3);
    Difference output{.difference = {101, 480}, .noise = {101, 480}, .mask = {101, 480}};
    for (std::size_t i = 0; i < output.mask.pixels.size(); ++i) {
      output.difference.pixels[i] =
          i % 97 == 0 ? 0 : heavy_tailed(random) * (i / 101 % 10 == 5 ? on_sampled_rows : 1);
      output.noise.pixels[i] = 10 + std::abs(heavy_tailed(random));
      output.mask.pixels[i] = i % 13 == 0 ? bits::touched : (i % 17 == 0 ? bits::unusable : 0);
    }
    FastStatistics fast(output, 3);
    ImageStatistics plain;
    for (int pass = 0; pass < image_passes; ++pass) {
      ImageSums expected;
      for (std::size_t i = 0; i < output.mask.pixels.size(); ++i)
        plain.add_pixel(expected, output.difference.pixels[i], output.noise.pixels[i], output.mask.pixels[i]);
      ImageSums sums = fast.sum(plain, {0, 200});
      sums += fast.sum(plain, {200, 480});
      for (const auto& [one, other] :
           {std::pair(sums.kept.difference, expected.kept.difference),
            std::pair(sums.kept.noise, expected.kept.noise),
            std::pair(sums.kept.flagged_difference, expected.kept.flagged_difference),
            std::pair(sums.chi, expected.chi)}) {
        EXPECT_EQ(one.count, other.count) << pass;
        EXPECT_NEAR(one.squares, other.squares, 1e-11 * other.squares) << pass;
      }
      plain.update(expected, 3);
    }
  }
}

TEST(Padding, IsFoundInTheShortestRunAtEveryPlaceAlongARowOrAColumn) {
  constexpr int side = 43;
  constexpr int shortest = 10;
  std::mt19937 random(3);
  for (int first = 0; first + shortest <= side; ++first) {
    for (const bool is_row : {true, false}) {
      Exposure exposure = noisy_exposure(side, side, random);
      for (int k = first; k < first + shortest; ++k)
        exposure.image.at(is_row ? k : 20, is_row ? 20 : k) = 990;
      const int with_rim = std::min(first + shortest + 2, side) - std::max(first - 2, 0);
      EXPECT_EQ(mask_padding(exposure, 1e9, /*is_dithered=*/false), 5 * with_rim) << first << ' ' << is_row;
    }
  }
}

TEST(HitScreens, PassEveryPixelThatIsTooSharpWithEachSetOfInstructions) {
  std::mt19937 random(4);
  Exposure exposure = noisy_exposure(203, 160, random);
  for (int k = 0; k < 40; ++k) {
    const double centre_x = random() % 2030 / 10.0;
    const double centre_y = random() % 1600 / 10.0;
    const double sigma = 0.4 + 0.05 * k;
    for (int y = 0; y < 160; ++y) {
      for (int x = 0; x < 203; ++x)
        exposure.image.at(x, y) += static_cast<float>(
            900 * std::exp(-0.5 * std::pow(std::hypot(x - centre_x, y - centre_y) / sigma, 2)));
    }
  }
  const SkyMap sky(exposure);
  const SharpnessFilters filters({}, exposure.view(), 1, 5);
  const SharpnessTest& test = filters.test();
  const simd::HitScreen screen{.margin = 1e9,
                               .glances = test.glances,
                               .tilt = SharpnessTest::tilts()[1],
                               .sky_variance = sky.noise() * sky.noise()};
  const IsHit is_hit{.test = test, .sky = sky.view(), .beside = 0, .per_light = 0};
  const auto sharp_among = [&](auto list) {
    return find_bright_pixels({}, {exposure.view(), sky.view(), 6 * sky.noise(), 1},
                              SharpnessTest::longest_step + 1, list, is_hit);
  };
  const std::vector<Point> all = sharp_among(simd::list_bright);
  EXPECT_GT(all.size(), 30);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    EXPECT_EQ(sharp_among([&](const simd::ScannedRow& row, int* places) {
                return simd::list_possible_hits(row, screen, places);
              }),
              all)
        << hwy::TargetName(target);
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace reprise::test
