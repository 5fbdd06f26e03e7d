// Many thresholds at once, against the definition at each.
#include "tests/minkowski/helpers.hpp"
#include "variants/minkowski/curve/workload.hpp"
#include "variants/minkowski/model/sweep.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

// In any order, with repeats, and with levels beyond every value.
Minkowski::Input volume_with_levels(int seed, int levels) {
  Minkowski::Input input = awkward_volume(seed);
  std::mt19937 random(seed);
  with_voxel_type(input.type, [&]<class T>(T) {
    for (T& voxel : std::span(reinterpret_cast<T*>(input.voxels.data()), input.bytes() / sizeof(T))) {
      if (seed % 5 > 0 && voxel < 2) voxel = static_cast<T>(draw(random, 0, 255));
    }
  });
  const Op op = std::array{Op::Ge, Op::Lt, Op::Gt, Op::Le}[seed / 4 % 4];
  input.thresholds.resize(levels);
  for (Threshold& threshold : input.thresholds) threshold = {op, draw(random, -4, 520) * input.fields / 2.0};
  return input;
}

using EachCurve = EachVariant<MinkowskiCurve>;

TEST_P(EachCurve, MatchesTheDefinitionAtEveryLevel) {
  for (int seed = 0; seed < 26; ++seed) {
    const Minkowski::Input input =
        volume_with_levels(seed, std::array{33, 256, 40, 257, 600}[seed % 13 > 6 ? 0 : seed % 5]);
    const auto output = solve<MinkowskiCurve>(GetParam(), input);
    for (std::size_t k = 0; k < input.thresholds.size(); ++k)
      ASSERT_TRUE(output.counts[k] == counts_by_definition(input, input.thresholds[k])) << seed << ' ' << k;
  }
}

TEST_P(EachCurve, SlabsAddUp) {
  for (int seed = 100; seed < 108; ++seed) {
    Minkowski::Input whole = volume_with_levels(seed, 40);
    whole.interleaved = true;
    Analyses sums(whole.thresholds.size());
    std::ranges::fill(sums.counts, Counts{});
    for (int first = 0; first == 0 || first + 1 < whole.extent.z; first += 2) {
      Minkowski::Input slab = whole;
      slab.extent.z = std::min(3, whole.extent.z - first);
      slab.bounds = {whole.bounds.border, first == 0, first + slab.extent.z == whole.extent.z};
      std::copy_n(&whole.voxels[first * (whole.bytes() / whole.extent.z)], slab.bytes(), slab.voxels.begin());
      const auto output = solve<MinkowskiCurve>(GetParam(), slab);
      for (std::size_t k = 0; k < sums.counts.size(); ++k) sums.counts[k] += output.counts[k];
    }
    for (std::size_t k = 0; k < sums.counts.size(); ++k)
      ASSERT_TRUE(sums.counts[k] == counts_by_definition(whole, whole.thresholds[k])) << seed << ' ' << k;
  }
}

TEST_P(EachCurve, EqualsSerialOnLongAndThinVolumes) {
  for (const auto& [x, y, z] : {std::array{90.0, 80.0, 75.0}, {4500.0, 2.0, 1.0}, {1.0, 2.0, 700.0}})
    expect_like_serial(generated<MinkowskiCurve>({{{"nx", x}, {"ny", y}, {"nz", z}, {"levels", 32.0}}}));
}

INSTANTIATE_TEST_SUITE_P(Variants, EachCurve, ::testing::ValuesIn(variant_names(MinkowskiCurve::name)),
                         [](const auto& test) { return test_name(test.param); });

TEST(Sweeps, TakeOnlyNestedThresholds) {
  std::vector<Threshold> thresholds(300, {Op::Ge, 1});
  EXPECT_EQ(plan_sweeps(thresholds, 32).size(), 2);
  EXPECT_EQ(plan_sweeps(thresholds, 32, 100).size(), 3);
  EXPECT_TRUE(plan_sweeps(thresholds, 301).empty());
  thresholds[7].op = Op::Lt;
  EXPECT_TRUE(plan_sweeps(thresholds, 32).empty());
  EXPECT_TRUE(plan_sweeps(std::vector<Threshold>(300, {Op::Eq, 1}), 32).empty());
}

}  // namespace
}  // namespace reprise::test
