// Every variant against the definition, on seeded shapes, types and layouts.
#include <set>

#include "tests/minkowski/helpers.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

class EachAnalysis : public EachVariant<MinkowskiWorkload, Minkowski> {
 protected:
  static void expect_definition(const Minkowski::Input& input, double split = 0.6) {
    expect_like_serial(input, split);
    const auto output = solve<Minkowski>(GetParam(), input, split);
    for (std::size_t k = 0; k < input.thresholds.size(); ++k) {
      const Counts expected = counts_by_definition(input, input.thresholds[k]);
      EXPECT_EQ(output.counts[k].patterns, expected.patterns) << "threshold " << k;
      EXPECT_EQ(output.counts[k].nans, expected.nans);
    }
  }
};

TEST_P(EachAnalysis, MatchesTheDefinition) {
  for (int seed = 0; seed < 52; ++seed) {
    SCOPED_TRACE(seed);
    expect_definition(awkward_volume(seed), seed % 6 / 5.0);
  }
}

TEST_P(EachAnalysis, SlabsAddUp) {
  for (int seed = 100; seed < 112; ++seed) {
    Minkowski::Input whole = awkward_volume(seed);
    whole.interleaved = true;
    const std::size_t plane_bytes = whole.bytes() / whole.extent.z;
    std::vector<Counts> sums(whole.thresholds.size());
    const int stride = 1 + seed % 3;
    for (int first = 0; first == 0 || first + 1 < whole.extent.z; first += stride) {
      Minkowski::Input slab = awkward_volume(seed);
      slab.interleaved = true;
      slab.extent.z = std::min(stride + 1, whole.extent.z - first);
      slab.bounds = {whole.bounds.border, first == 0, first + slab.extent.z == whole.extent.z};
      std::copy_n(&whole.voxels[first * plane_bytes], slab.bytes(), slab.voxels.begin());
      const auto output = solve<Minkowski>(GetParam(), slab);
      for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += output.counts[k];
    }
    for (std::size_t k = 0; k < sums.size(); ++k)
      EXPECT_TRUE(sums[k] == counts_by_definition(whole, whole.thresholds[k])) << seed;
  }
}

// The long ones would overflow the 16-bit counters of a thread that took a whole line.
TEST_P(EachAnalysis, TakesFullEmptyThinAndLongVolumes) {
  for (const Extent extent : {Extent{1, 1, 1},
                              {40, 9, 1},
                              {1, 40, 9},
                              {40, 1, 9},
                              {64, 16, 16},
                              {70001, 2, 2},
                              {2, 70001, 2},
                              {2, 2, 70001}}) {
    auto input = volume_of(extent, VoxelType::U8, [](int, int, int) { return 1; });
    input.thresholds.push_back({Op::Lt, 1});
    const auto padded = solve<Minkowski>(GetParam(), input);
    EXPECT_EQ(padded.functionals[0].volume, extent.voxels());
    EXPECT_EQ(padded.functionals[0].euler_26, 1);
    EXPECT_EQ(padded.counts[1].patterns[0], (extent.x + 1) * (extent.y + 1) * (extent.z + 1));
    input.bounds.border = Border::Interior;
    const auto interior = solve<Minkowski>(GetParam(), input);
    EXPECT_EQ(interior.counts[0].patterns[255], (extent.x - 1) * (extent.y - 1) * (extent.z - 1));
    EXPECT_EQ(interior.functionals[0].surface, 0);
  }
}

TEST_P(EachAnalysis, MatchesSerialOnGeneratedFields) {
  for (const auto& [field, type] : {std::pair{"smooth", "u16"}, {"noise", "f32"}, {"diffusion", "f64"}})
    expect_like_serial(generated<MinkowskiWorkload>(
        {{{"field", field}, {"type", type}, {"nx", 131.0}, {"ny", 70.0}, {"nz", 50.0}}}));
}

INSTANTIATE_TEST_SUITE_P(Variants, EachAnalysis, ::testing::ValuesIn(variant_names("minkowski")),
                         [](const auto& test) { return test_name(test.param); });

TEST(LargeVolumes, AreRightPastFourBillionVoxelsInEveryVariant) {
  if (std::getenv("REPRISE_TEST_LARGE") == nullptr)
    SKIP_BECAUSE("needs 6 GB of memory, and REPRISE_TEST_LARGE is not set");
  Minkowski::Input input{.extent = {2050, 2049, 1026}, .thresholds = {{Op::Gt, 0}}};
  input.voxels.assign(input.bytes(), std::byte{1});
  for (const int z : {5, 600, 1024}) input.voxels[input.extent.index(2000, 2000, z)] = std::byte{0};
  for (const std::string& name : variant_names("minkowski")) {
    // serial runs openmp's code.
    if (name == "serial" || (needs_gpu("minkowski", name) && !gpu::why_unavailable().empty())) continue;
    const auto output = solve<Minkowski>(name, input, 0.9);
    EXPECT_EQ(output.counts[0].patterns[255], 2049ULL * 2048 * 1025 - 3 * 8) << name;
    EXPECT_EQ(output.functionals[0].volume, input.extent.voxels() - 3) << name;
    EXPECT_EQ(output.functionals[0].euler_6, 4) << name;
  }
}

using EachDiffusion = EachVariant<Diffusion>;

TEST_P(EachDiffusion, MatchesSerial) {
  for (int seed = 0; seed < 14; ++seed) {
    SCOPED_TRACE(seed);
    std::mt19937 random(seed);
    auto input =
        generated<Diffusion>({{{"nx", std::array{1.0, 31.0, 32.0, 33.0, 64.0, 70.0, 130.0}[seed % 7]},
                               {"ny", 1.0 * draw(random, 1, 19)},
                               {"nz", 1.0 * draw(random, 1, 35)},
                               {"steps", seed == 3 ? 70.0 : draw(random, 1, 12)},
                               {"interval", seed % 4 == 0 ? Value("never") : Value(4.0 - seed % 4)},
                               {"model", seed % 3 == 1 ? "gray-scott" : "diffusion"},
                               {"moments", seed % 5 < 2 ? "yes" : "no"},
                               {"border", seed % 2 == 0 ? "padded" : "interior"}}},
                             seed);
    if (seed > 6) Diffusion::alter(input);
    expect_like_serial(input);
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, EachDiffusion, ::testing::ValuesIn(variant_names("diffusion")),
                         [](const auto& test) { return test_name(test.param); });

TEST(Simulations, OneStepHasTheMomentsOfItsSevenVoxels) {
  const auto input =
      generated<Diffusion>({{{"nx", 5.0}, {"ny", 5.0}, {"nz", 5.0}, {"steps", 1.0}, {"moments", "yes"}}});
  const auto output = solve<Diffusion>("serial", input);
  for (int k = 0; k < Moments::count; ++k)
    EXPECT_DOUBLE_EQ(output.moments[0].sums[k], std::pow(0.5, k + 1) + 6 * std::pow(1.0 / 12, k + 1));
}

TEST(Simulations, GrayScottChangesItsTopology) {
  const auto input = generated<Diffusion>(
      {{{"nx", 48.0}, {"ny", 48.0}, {"nz", 48.0}, {"model", "gray-scott"}, {"interval", 10.0}}});
  const auto output = solve<Diffusion>("cpu-tuned", input);
  const std::vector<double> euler = Diffusion::series(input, output).at(3).y;
  EXPECT_GE(std::set(euler.begin(), euler.end()).size(), 5);
  EXPECT_GT(output.functionals.back().volume, 0);
}

}  // namespace
}  // namespace reprise::test
