#include "tests/pcasift/helpers.hpp"
#include "variants/pcasift/difference/workload.hpp"
#include "variants/pcasift/gradient/workload.hpp"
#include "variants/pcasift/launch/workload.hpp"

namespace reprise::test {
namespace {

const auto named = [](const auto& test) { return test_name(test.param); };

using Sift = EachVariant<PcaSiftWorkload, PcaSift>;

TEST_P(Sift, EqualsSerialOnDrawnBatches) {
  std::mt19937 random(5);
  for (int round = 0; round < 4; ++round) {
    std::vector<Image<float>> images;
    for (int k = draw(random, 1, 4); k > 0; --k) {
      const int width = draw(random, 1, 190);
      images.push_back(scene(width, draw(random, 1, 150), round + 10 * k));
    }
    expect_like_serial(batch_of(images));
  }
}

TEST_P(Sift, EqualsSerialOnLongThinImages) {
  expect_like_serial(batch_of({scene(1289, 21), scene(19, 700), scene(640, 24), scene(647, 17)}));
}

TEST_P(Sift, FindsNothingInBlankAndTinyImages) {
  const auto blank = [](int width, int height) {
    return painted(width, height, [](int, int) { return 0.5; });
  };
  for (const auto& images :
       {std::vector{scene(1, 1)}, {scene(3, 50), scene(5, 5), blank(64, 48), scene(50, 2)}}) {
    const auto output = solve<PcaSift>(GetParam(), batch_of(images));
    EXPECT_THAT(output.counts, ::testing::Each(0));
    EXPECT_TRUE(output.features.empty());
  }
}

TEST_P(Sift, DropsNothingFromACrowdedImage) {
  const auto input = batch_of({scene(60, 60), crowded(300, 260), scene(70, 50)});
  // More than the room that the GPU's lists start with.
  EXPECT_GT(solve<PcaSift>(GetParam(), input).counts[1], 1.2 * (input.pixels.size() / 50.0 + 1024));
  expect_like_serial(input, 1);
}

TEST_P(Sift, GivesTheSameBytesOnEveryRun) {
  const auto input = batch_of({scene(260, 200), scene(150, 170, 2)});
  const auto bytes = [&] {
    const Features features = solve<PcaSift>(GetParam(), input).features;
    return Digest().add(features).hex();
  };
  const std::string first = bytes();
  for (int run = 0; run < 2; ++run) EXPECT_EQ(bytes(), first);
}

TEST_P(Sift, UsesTheProjectionThatItIsGiven) {
  auto input = batch_of({scene(120, 100)});
  std::ranges::reverse(input.projection.components);
  for (Descriptor& row : input.projection.components) {
    for (float& component : row) component *= 1e7F;
  }
  expect_like_serial(input);
}

INSTANTIATE_TEST_SUITE_P(Variants, Sift, ::testing::ValuesIn(variant_names(PcaSift::name)), named);

// Several groups on each of several streams.
TEST(SiftOnGpu, TunedGroupsKeepTheirOrder) {
  SKIP_WITHOUT_GPU();
  std::vector<Image<float>> images(11);
  for (int k = 0; k < 11; ++k)
    images[k] = k == 6 ? crowded(300, 260) : scene(k == 4 ? 2 : 90 + 7 * k, 120 - 5 * k, k);
  const auto input = batch_of(images);
  const auto reference = solve<PcaSift>("serial", input);
  for (const double group : {0.0, 0.03}) {
    auto output = PcaSift::allocate(input);
    Stages stages;
    const auto variant = make_variant<PcaSift>(registry().variant(PcaSift::name, "cuda-tuned"),
                                               {input, output, {{{"group", group}, {"streams", 3.0}}}});
    variant->run(input, output, stages);
    EXPECT_EQ(stages.collect().size(), 5);
    EXPECT_EQ(first_failure(PcaSiftWorkload::check(input, reference, output)), "");
  }
}

using SiftAtFullSize = EachVariant<PcaSiftWorkload, PcaSift>;

// Its pyramid passes 2^31 bytes. openmp stands in for serial. By default the CPU gets a smaller, crowded
// image.
TEST_P(SiftAtFullSize, TakesTwentyMillionPixelsAndEveryKeypoint) {
  if (!needs_gpu(PcaSift::name, GetParam()) && std::getenv("REPRISE_TEST_LARGE") == nullptr) {
    const auto input = batch_of({crowded(1800, 1500)});
    const auto output = solve<PcaSift>(GetParam(), input);
    EXPECT_GT(output.counts[0], 100000);
    EXPECT_EQ(first_failure(PcaSiftWorkload::check_alone(input, output)), "");
    return;
  }
  const auto input = batch_of({scene(5456, 3632)});
  const auto output = solve<PcaSift>(GetParam(), input);
  EXPECT_GT(output.counts[0], 150000);
  EXPECT_EQ(first_failure(PcaSiftWorkload::check(input, solve<PcaSift>("openmp", input), output)), "");
}

INSTANTIATE_TEST_SUITE_P(Large, SiftAtFullSize,
                         ::testing::Values("cpu-tuned", "cuda", "cuda-gpu-keypoints", "cuda-tuned"), named);

class SiftChecks : public ::testing::Test {
 protected:
  template <class Damage>
  std::string failure_after(Damage damage) const {
    PcaSift::Output output = reference;
    damage(output.features);
    output.counts[0] = static_cast<int>(output.features.size());
    return first_failure(PcaSiftWorkload::check(input, reference, output));
  }

  template <class Damage>
  std::string failure_with_each(Damage damage) const {
    return failure_after([&](Features& features) { std::ranges::for_each(features, damage); });
  }

  PcaSift::Input input = batch_of({scene(515, 439)});
  PcaSift::Output reference = solve<PcaSift>("serial", input);
};

TEST_F(SiftChecks, CatchADroppedOctaveAndForgiveOneKeypoint) {
  for (int octave = 0; octave <= 4; ++octave) {
    const auto drop = [&](Features& features) {
      std::erase_if(features,
                    [&](const Feature& feature) { return feature.keypoint.sample.octave == octave; });
    };
    // The last of these is under 1% of the keypoints.
    EXPECT_THAT(failure_after(drop), HasSubstr(octave == 4 ? "unpaired_in_part" : "unpaired")) << octave;
  }
  EXPECT_EQ(failure_after([](Features& features) { features.erase(features.begin() + 100); }), "");
}

TEST_F(SiftChecks, CatchWrongKeypoints) {
  EXPECT_NE(failure_with_each([](Feature& feature) { feature.keypoint.angle *= -1; }), "");
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.angle += 0.02F; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.x += 0.25F; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.scale *= 1.02F; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_after([](Features& features) { std::swap(features[3], features[90]); }),
              HasSubstr("malformed"));
  EXPECT_THAT(failure_after([](Features& features) { features[4] = features[3]; }), HasSubstr("malformed"));
  EXPECT_THAT(failure_after([](Features& features) { features[7].descriptor[35] = NAN; }),
              HasSubstr("malformed"));
}

TEST_F(SiftChecks, CatchWrongDescriptors) {
  // Transposing the patch is exchanging the matrix's rows likewise.
  PcaSift::Input transposed = input;
  for (int k = 0; k < gradient_length; ++k) {
    const int other = 2 * (k / 2 % gradient_side * gradient_side + k / 2 / gradient_side) + 1 - k % 2;
    transposed.projection.components[k] = input.projection.components[other];
    transposed.projection.mean[k] = input.projection.mean[other];
  }
  EXPECT_THAT(
      first_failure(PcaSiftWorkload::check(input, reference, solve<PcaSift>("cpu-tuned", transposed))),
      HasSubstr("descriptor"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.descriptor[35] = 0; }),
              HasSubstr("descriptor_rms"));
  EXPECT_THAT(failure_after([](Features& features) { features[50].descriptor = features[900].descriptor; }),
              HasSubstr("descriptor"));
}

TEST_F(SiftChecks, HoldSerialToTheImage) {
  EXPECT_EQ(first_failure(PcaSiftWorkload::check_alone(input, reference)), "");
  PcaSiftWorkload::alter(input);
  EXPECT_THAT(first_failure(PcaSiftWorkload::check_alone(input, reference)), HasSubstr("contrast"));
}

TEST_F(SiftChecks, RefuseAnAnswerWithNoKeypoints) {
  reference.features.clear();
  std::ranges::fill(reference.counts, 0);
  EXPECT_THAT(first_failure(PcaSiftWorkload::check_alone(input, reference)), HasSubstr("blobs_overlooked"));
  std::ranges::fill(input.pixels, 0.5F);
  EXPECT_EQ(first_failure(PcaSiftWorkload::check_alone(input, reference)), "");
}

// Symmetric shapes, whose ties repeat.
std::vector<Image<float>> drawn_patterns() {
  const auto dots = [](int period, double centre, double radius) {
    return painted(200, 160, [=](int x, int y) {
      return std::hypot(x % period - centre, y % period - centre) < radius ? 1 : 0;
    });
  };
  return {dots(32, 16, 6),
          dots(12, 6, 1.5),
          dots(16, 7.5, 2),
          painted(200, 160, [](int x, int y) { return x % 20 < 10 && y % 20 < 10 ? 1 : 0; }),
          painted(200, 160, [](int x, int y) { return x % 32 < 8 || y % 32 < 8 ? 1 : 0; }),
          painted(200, 160, [](int x, int y) { return (x / 25 + y / 25) % 2; })};
}

TEST(SiftTies, MayGoEitherWay) {
  for (const Image<float>& pattern : drawn_patterns()) {
    const auto input = batch_of({pattern});
    const auto reference = solve<PcaSift>("serial", input);
    EXPECT_EQ(first_failure(PcaSiftWorkload::check_alone(input, reference)), "");
    EXPECT_EQ(first_failure(PcaSiftWorkload::check(input, reference, solve<PcaSift>("cpu-tuned", input))),
              "");
  }
}

TEST(SiftTies, DoNotExcuseAnAnswerWithNoKeypoints) {
  for (const Image<float>& pattern : drawn_patterns()) {
    const auto input = batch_of({painted(40, 30, [](int, int) { return 0; }), pattern});
    auto output = solve<PcaSift>("serial", input);
    const bool had_keypoints = !output.features.empty();
    output.features.clear();
    output.counts[1] = 0;
    EXPECT_EQ(first_failure(PcaSiftWorkload::check_alone(input, output)).empty(), !had_keypoints);
  }
}

TEST_F(SiftChecks, ForgiveNothingButTiesInADrawnPattern) {
  input = batch_of({drawn_patterns().front()});
  reference = solve<PcaSift>("serial", input);
  EXPECT_THAT(failure_after([](Features& features) { features.clear(); }), HasSubstr("unpaired"));
  EXPECT_THAT(failure_after([](Features& features) {
                const auto sample_of = [](const Feature& feature) { return feature.keypoint.sample; };
                features.erase(std::ranges::unique(features, {}, sample_of).begin(), features.end());
              }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.angle += 0.02F; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.x += 0.25F; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.keypoint.sample.column += 1; }),
              HasSubstr("unpaired"));
  EXPECT_THAT(failure_with_each([](Feature& feature) { feature.descriptor[1] *= 1.1F; }),
              HasSubstr("descriptor"));
}

TEST(SiftInput, HasThePapersMeanSizeAndDensity) {
  Parameters parameters = default_values(PcaSiftWorkload::info().parameters);
  parameters.values["images"] = 16.0;
  const auto input = PcaSiftWorkload::load({.parameters = parameters, .seed = 1});
  int widths = 0;
  for (const Frame& frame : input.frames) widths += frame.width;
  EXPECT_EQ(widths, 16 * 515);
  EXPECT_NE(input.frames[0].width, input.frames[2].width);
  EXPECT_NEAR(
      PcaSiftWorkload::metrics(input, solve<PcaSift>("cpu-tuned", input)).at("keypoints_per_image").value,
      1400, 100);
}

constexpr std::array<std::pair<int, int>, 6> odd_shapes{
    {{1, 1}, {2, 40}, {15, 29}, {30, 16}, {300, 3}, {515, 439}}};

using Difference = EachVariant<ImageDifference>;

TEST_P(Difference, IsExactOnOddShapes) {
  for (const auto& [width, height] : odd_shapes) {
    const ImageDifference::Input input{painted(width, height, [](int x, int y) { return 3 * x + 1000 * y; }),
                                       painted(width, height, [](int x, int y) { return x - y; })};
    EXPECT_EQ(solve<ImageDifference>(GetParam(), input).difference.pixels,
              painted(width, height, [](int x, int y) { return 2 * x + 1001 * y; }).pixels);
  }
  expect_like_serial({scene(70, 50), scene(70, 50, 2)});
}

INSTANTIATE_TEST_SUITE_P(Variants, Difference, ::testing::ValuesIn(variant_names(ImageDifference::name)),
                         named);

using Gradient = EachVariant<ImageGradient>;

TEST_P(Gradient, IsExactOnOddShapes) {
  for (const auto& shape : odd_shapes) {
    const auto inside = [&](auto slope) {
      return painted(shape.first, shape.second,
                     [&](int x, int y) {
                       return x > 0 && y > 0 && x < shape.first - 1 && y < shape.second - 1 ? slope(x, y) : 0;
                     })
          .pixels;
    };
    const auto output = solve<ImageGradient>(
        GetParam(), painted(shape.first, shape.second, [](int x, int y) { return x * x + x * y; }));
    EXPECT_EQ(output.dx.pixels, inside([](int x, int y) { return 4 * x + 2 * y; }));
    EXPECT_EQ(output.dy.pixels, inside([](int x, int /*y*/) { return 2 * x; }));
  }
  expect_like_serial(scene(70, 50));
}

INSTANTIATE_TEST_SUITE_P(Variants, Gradient, ::testing::ValuesIn(variant_names(ImageGradient::name)), named);

using Launches = EachVariant<LaunchOverhead>;

TEST_P(Launches, RunEveryThreadOnce) {
  const auto input =
      LaunchOverhead::load({.parameters = {{{"grid", 9.0}, {"step", 250.0}, {"threads", 1024.0}}}});
  auto output = solve<LaunchOverhead>(GetParam(), input);
  EXPECT_THAT(output.counted, ::testing::ElementsAre(81 * 250, 81 * 500, 81 * 750, 81 * 1000));
  --output.counted[2];
  EXPECT_NE(first_failure(LaunchOverhead::check_alone(input, output)), "");
}

INSTANTIATE_TEST_SUITE_P(Variants, Launches, ::testing::ValuesIn(variant_names(LaunchOverhead::name)), named);

}  // namespace
}  // namespace reprise::test
