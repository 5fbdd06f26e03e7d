#include "tests/pcasift/helpers.hpp"
#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/model/matching.hpp"
#include "variants/pcasift/model/orientation.hpp"

namespace reprise::test {
namespace {

std::vector<pcasift::Match> match_features(std::span<const pcasift::Feature> first,
                                           std::span<const pcasift::Feature> second, double ratio) {
  return solve<pcasift::Matching>("cpu-tuned", pcasift::Matching::of(first, second)).matches(ratio);
}

Features features_of(const Image<float>& image) {
  return solve<PcaSift>("serial", batch_of({image})).features;
}

TEST(SiftModel, BlursHaveTheSpecifiedTapsAndWidths) {
  constexpr std::array sigmas{1.249, 1.226, 1.545, 1.947, 2.453, 3.090};
  for (int level = 0; level < gaussian_levels; ++level) {
    const Blur blur = blur_for(level);
    EXPECT_EQ(2 * blur.radius + 1, static_cast<int>(8 * sigmas[level] + 1) | 1);
    double sum = 0;
    double variance = 0;
    for (int k = -blur.radius; k <= blur.radius; ++k) {
      sum += blur.weights[std::abs(k)];
      variance += 1.0 * k * k * blur.weights[std::abs(k)];
    }
    EXPECT_NEAR(sum, 1, 1e-6);
    EXPECT_NEAR(std::sqrt(variance), sigmas[level], 0.003);
  }
}

TEST(SiftModel, LayoutsHaveTheSpecifiedOctavesAndWideOffsets) {
  const std::vector<Frame> frames{{0, 515, 439}, {226085, 3, 900}, {228785, 30000, 8000}};
  const Layout layout(frames);
  ASSERT_EQ(layout.octaves.size(), 7 + 0 + 11);
  EXPECT_EQ(std::pair(layout.octaves[6].width, layout.octaves[6].height), std::pair(16, 13));
  EXPECT_TRUE(layout.continues(5));
  EXPECT_FALSE(layout.continues(6));
  EXPECT_EQ(layout.frame_lines[1], layout.frame_lines[2]);
  EXPECT_GT(layout.octaves[8].start(0), std::int64_t{1} << 32U);
  EXPECT_EQ(group_frames(frames, 230000).size(), 2);
  EXPECT_EQ(group_frames(frames, 0).size(), 3);
}

TEST(SiftModel, DoublingKeepsCentresAligned) {
  const Image<float> ramp = painted(4, 3, [](int x, int y) { return x + 10 * y; });
  for (int v = 0; v < 6; ++v) {
    for (int u = 0; u < 8; ++u)
      EXPECT_EQ(doubled_pixel(ramp.pixels.data(), 4, 3, u, v),
                std::clamp(u / 2.0 - 0.25, 0.0, 3.0) + 10 * std::clamp(v / 2.0 - 0.25, 0.0, 2.0));
  }
}

struct Quadratic {
  Octave octave{.width = 40, .height = 40};
  float height = 0.1F;
  float curvature_y = 0.002F;

  float operator()(int level, int x, int y) const {
    const float dx = x - 20.3F;
    const float dy = y - 17.8F;
    const float ds = level - 2.25F;
    return height - 0.002F * dx * dx - curvature_y * dy * dy - 0.004F * ds * ds + 0.0003F * dx * ds;
  }
};

TEST(SiftModel, RefinementFindsAQuadraticsPeakAndAppliesBothTests) {
  Sample sample{2, 1, 15, 23};
  ASSERT_TRUE(settle(Quadratic{}, sample));
  EXPECT_EQ(sample, (Sample{2, 2, 18, 20}));
  const Keypoint keypoint = keypoint_at(Quadratic{}, sample);
  EXPECT_NEAR(keypoint.x, 20.3 * 2 - 0.25, 1e-3);
  EXPECT_NEAR(keypoint.y, 17.8 * 2 - 0.25, 1e-3);
  EXPECT_NEAR(keypoint.scale, 1.6 * std::exp2(0.75) * 2, 1e-3);
  const auto keeps = [&](const Quadratic& dog) { return settle(dog, sample = {2, 2, 18, 20}); };
  EXPECT_TRUE(keeps({.height = 0.0134F}));
  EXPECT_FALSE(keeps({.height = 0.0133F}));
  EXPECT_TRUE(keeps({.curvature_y = 0.0199F}));
  EXPECT_FALSE(keeps({.curvature_y = 0.0201F}));
  EXPECT_FALSE(keeps({.curvature_y = 0}));
  EXPECT_FALSE(keeps({.octave = {.width = 25, .height = 40}, .curvature_y = -0.002F}));
}

TEST(SiftModel, BothWaysOfBinningAnAngleAgree) {
  for (int degrees = -179; degrees < 180; ++degrees) {
    const double angle = (degrees + 0.01) * std::numbers::pi / 180;
    const int expected = (degrees + 185) / 10 % 36;
    EXPECT_EQ(angle_bin(std::cos(angle), std::sin(angle)), expected);
    EXPECT_EQ(angle_bin_by_slopes(std::cos(angle), std::sin(angle)), expected);
  }
}

// On a slope that brightens to the upper right, which adds nothing to the difference of Gaussians.
TEST(SiftModel, ABlobIsFoundAtItsPlaceScaleAndAngle) {
  for (const double sigma : {2.2, 4.0, 7.0}) {
    const Features features = features_of(painted(140, 120, [&](int x, int y) {
      return 0.45 + 0.0035 * ((x - 70) * std::sqrt(0.75) - (y - 60) * 0.5) +
             0.15 * std::exp(-(std::pow(x - 70.3, 2) + std::pow(y - 59.6, 2)) / (2 * sigma * sigma));
    }));
    ASSERT_FALSE(features.empty());
    double across = 0;
    double up = 0;
    for (const auto& [keypoint, descriptor] : features) {
      EXPECT_LT(std::hypot(keypoint.x - 70.3, keypoint.y - 59.6), 0.03 * sigma);
      // The difference of sigma and k sigma answers best to a blob of sqrt(k) sigma.
      EXPECT_NEAR(keypoint.scale * std::exp2(1.0 / 6) / sigma, 1, 0.03);
      across += std::cos(keypoint.angle);
      up += std::sin(keypoint.angle);
    }
    EXPECT_NEAR(std::atan2(up, across), std::numbers::pi / 6, 0.35) << sigma;
  }
}

TEST(SiftModel, DescriptorsSurviveATurnAndAChangeOfLight) {
  const Image<float> image = scene(200, 160);
  const Image<float> dimmed = painted(200, 160, [&](int x, int y) { return 0.8 * image.at(x, y); });
  const Features first = features_of(image);
  const Features second = features_of(turned(dimmed));
  int right = 0;
  const auto matches = match_features(first, second, 0.6);
  for (const Match& match : matches) {
    const Keypoint& from = first[match.first].keypoint;
    const Keypoint& to = second[match.second].keypoint;
    right += static_cast<int>(std::hypot(to.x - from.y, to.y - (199 - from.x)) < 1 &&
                              std::abs(std::remainder(to.angle - from.angle - pi / 2, 2 * pi)) < 0.2);
  }
  EXPECT_GT(right, 0.75 * first.size());
  EXPECT_GT(right, 0.95 * matches.size());
}

TEST(SiftModel, GradientsOfARampAreInterleavedAndNormalised) {
  const Image<float> ramp = painted(100, 100, [](int x, int y) { return 0.006 * x + 0.002 * y; });
  const Frame frame{0, 100, 100};
  PlainExtractor extractor({&frame, 1}, false);
  extractor.build(ramp.pixels.data(), frame, Layout({&frame, 1}).octaves[0]);
  std::vector<Gradients> found;
  for (const float angle : {0.0F, pi / 2})
    found.push_back(extractor.gradients({50, 50, 1.5, angle, {0, 2, 100, 100}}));
  for (int k = 0; k < gradient_length; ++k) {
    EXPECT_NEAR(found[0][k], k % 2 == 0 ? 150 : 50, 0.05);
    EXPECT_NEAR(found[1][k], k % 2 == 0 ? -50 : 150, 0.05);
  }
}

TEST(SiftModel, WindowsAreZeroFromAPixelOutside) {
  const Octave octave{.width = 30, .height = 30, .pitch = 30};
  const Image<float> level = painted(30, 30, [](int x, int /*y*/) { return 1 + x; });
  const Window window({5.5F / 2 - 0.25F, 10, 1, 0, {}});
  ASSERT_EQ(window.side, 41);
  const auto sample = [&](int u) { return window.sample(level.pixels.data(), octave, 20 + u, 20); };
  EXPECT_THAT((std::array{sample(0), sample(-5), sample(-6), sample(-7)}),
              ::testing::ElementsAre(6.5, 1.5, 1, 0));
  EXPECT_EQ(window_side({.scale = 0.8F * std::exp2(3.5F / 3)}), largest_window);
}

TEST(SiftMatching, EqualsTryingEveryPair) {
  const Features first = features_of(scene(160, 150));
  const Features second = features_of(scene(420, 300, 2));
  ASSERT_GT(second.size(), 512);
  std::vector<std::pair<int, int>> expected;
  for (int k = 0; k < std::ssize(first); ++k) {
    std::vector<std::pair<double, int>> distances;
    for (int n = 0; n < std::ssize(second); ++n) {
      distances.emplace_back(0, n);
      for (int d = 0; d < descriptor_length; ++d)
        distances.back().first += std::pow(first[k].descriptor[d] - second[n].descriptor[d], 2);
    }
    std::ranges::sort(distances);
    if (distances[0].first < 0.81 * distances[1].first) expected.emplace_back(k, distances[0].second);
  }
  ASSERT_GT(expected.size(), 10);
  for (const auto target : hwy::SupportedAndGeneratedTargets()) {
    hwy::SetSupportedTargetsForTest(target);
    std::vector<std::pair<int, int>> found;
    for (const Match& match : match_features(first, second, 0.9))
      found.emplace_back(match.first, match.second);
    EXPECT_EQ(found, expected) << hwy::TargetName(target);
    EXPECT_TRUE(match_features(first, std::span(second).first(1), 1).empty());
    EXPECT_TRUE(match_features(first, {}, 1).empty());
  }
  hwy::SetSupportedTargetsForTest(0);
}

}  // namespace
}  // namespace reprise::test
