// The functionals against closed forms and symmetries, and the GPU's index arithmetic run on the CPU.
#include <numbers>
#include <numeric>

#include "datasets/generators/volume_fields.hpp"
#include "tests/minkowski/helpers.hpp"
#include "variants/minkowski/model/faces.hpp"
#include "variants/minkowski/model/strands.hpp"
#include "variants/minkowski/tool/settings.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

using std::numbers::pi;

Functionals measure(const Minkowski::Input& input) {
  return solve<Minkowski>("serial", input).functionals.front();
}

void expect_same(const Functionals& first, const Functionals& second) {
  for (const auto& [name, member] : functional_names)
    EXPECT_NEAR(first.*member, second.*member, 1e-9) << name;
}

// A third of the voxels, the same for one seed wherever they are asked for.
auto speckle(int seed) {
  return [seed](int x, int y, int z) { return Digest().add(std::array{seed, x, y, z}).hex().back() < '5'; };
}

TEST(Functionals, WeighDirectionsAsPublished) {
  const PerMask cubic = direction_weights({1, 1, 1});
  EXPECT_NEAR(cubic[1], 0.09155578240952, 1e-13);
  EXPECT_NEAR(cubic[3], 0.07396125575215, 1e-13);
  EXPECT_NEAR(cubic[7], 0.07039127956463, 1e-13);
  const PerMask w = direction_weights({1, 3, 10});
  EXPECT_NEAR(w[1] + w[2] + w[4] + 2 * (w[3] + w[5] + w[6]) + 4 * w[7], 1, 1e-13);
  expect_same(measure(volume_of({1, 1, 1}, VoxelType::U8, [](int, int, int) { return 1; })),
              {1, 3.0040803079, 2 * pi * 0.7510200770, 1, 1});
}

TEST(Functionals, OfGeneratedShapesApproachTheirClosedForms) {
  for (const auto& [shape, pattern] : {std::pair{"ball", VolumePattern::Ball},
                                       {"shell", VolumePattern::Shell},
                                       {"torus", VolumePattern::Torus}}) {
    const ExactShape expected = *exact_shape({pattern, {96, 97, 99}});
    const Functionals found =
        measure(generated<MinkowskiWorkload>({{{"field", shape}, {"nx", 96.0}, {"ny", 97.0}, {"nz", 99.0}}}));
    EXPECT_NEAR(found.volume / expected.volume, 1, 0.005) << shape;
    EXPECT_NEAR(found.surface / expected.surface, 1, 0.008) << shape;
    EXPECT_NEAR(found.mean_curvature / expected.mean_curvature, 1, 0.025) << shape;
    EXPECT_THAT((std::array{found.euler_6, found.euler_26}), ::testing::Each(expected.euler)) << shape;
  }
}

TEST(Functionals, IgnoreMirroringAndTheOrderOfAxes) {
  const std::array sides{35, 6, 9};
  const Spacing spacing{0.5, 0.8, 1.25};
  for (const Border border : {Border::Padded, Border::Interior}) {
    std::optional<Functionals> first;
    std::array order{0, 1, 2};
    for (bool more = true; more; more = std::ranges::next_permutation(order).found) {
      for (int mirrors = 0; mirrors < 8; ++mirrors) {
        auto input = volume_of(
            {sides[order[0]], sides[order[1]], sides[order[2]]}, VoxelType::U8, [&](int x, int y, int z) {
              std::array<int, 3> at{};
              for (int k = 0; k < 3; ++k) {
                const int position = std::array{x, y, z}[k];
                at[order[k]] = (mirrors >> k) % 2 == 1 ? sides[order[k]] - 1 - position : position;
              }
              return speckle(1)(at[0], at[1], at[2]);
            });
        input.spacing = {spacing[order[0]], spacing[order[1]], spacing[order[2]]};
        input.bounds.border = border;
        if (!first) first = measure(input);
        expect_same(measure(input), *first);
      }
    }
  }
}

TEST(Functionals, OfDisjointObjectsAdd) {
  for (int seed = 0; seed < 5; ++seed) {
    const auto part = [&](bool left, bool right) {
      return measure(volume_of({41, 8, 7}, VoxelType::U8, [&](int x, int y, int z) {
        return ((left && x < 20) || (right && x > 20)) && speckle(seed)(x, y, z);
      }));
    };
    Functionals sum = part(true, false);
    for (const auto& [name, member] : functional_names) sum.*member += part(false, true).*member;
    expect_same(part(true, true), sum);
  }
}

TEST(Thresholds, CompareAsTheirOperatorsDo) {
  for (const double value : {1.0, 2.0, 3.0, HUGE_VAL, std::nan("")}) {
    const std::map<Op, bool> expected{{Op::Lt, value < 2},  {Op::Le, value <= 2},
                                      {Op::Eq, value == 2}, {Op::Ge, value >= 2},
                                      {Op::Gt, value > 2},  {Op::Ne, value < 2 || value > 2}};
    for (const auto& [op, admitted] : expected)
      EXPECT_EQ((Threshold{op, 2}.admits(value)), admitted) << value;
  }
}

TEST(Thresholds, AdmitTheSameInEachTypeOfVoxel) {
  const std::array levels{-1e300, -1.0, 0.0,   1e-46, 0x1p-135, 0.1,     double{0.1F},
                          0.5,    1.0,  254.5, 255.0, 256.0,    65535.0, 1e39};
  for (const VoxelType type : {VoxelType::U8, VoxelType::U16, VoxelType::F32, VoxelType::F64}) {
    with_voxel_type(type, [&]<class T>(T) {
      using Limits = std::numeric_limits<T>;
      std::vector<T> values{0,
                            1,
                            2,
                            254,
                            255,
                            Limits::max(),
                            Limits::lowest(),
                            Limits::infinity(),
                            Limits::quiet_NaN(),
                            Limits::denorm_min()};
      if constexpr (Limits::has_infinity)
        values.insert(values.end(),
                      {0.1F, std::nextafter(0.1F, 0.0F), static_cast<T>(0.1), -Limits::infinity()});
      for (int n = 0; n < 6 * std::ssize(levels); ++n) {
        const Threshold threshold{static_cast<Op>(1 + n % 6), levels[n / 6]};
        const Interval<T> interval(threshold);
        for (const T value : values) {
          const unsigned bits = interval.object(interval.contains(value) ? 1U : 0U, is_nan(value) ? 1U : 0U);
          EXPECT_EQ(bits % 2 == 1, threshold.admits(value))
              << +value << " against " << threshold.level << " by " << n % 6;
        }
      }
    });
  }
}

// Bits that belong to no voxel are set, as they may be on a GPU.
Bitmap pack_by_hand(const Minkowski::Input& input, bool flat, std::vector<std::uint32_t>& words) {
  words.assign((flat ? Bitmap::flat : Bitmap::by_rows)(nullptr, input.extent).word_count(), ~0U);
  const Bitmap bitmap = (flat ? Bitmap::flat : Bitmap::by_rows)(words.data(), input.extent);
  const Field field = input.field();
  with_voxel_type(input.type, [&]<class T>(T) {
    for (int n = 0; n < input.extent.voxels(); ++n) {
      const int x = n % input.extent.x;
      const int y = n / input.extent.x % input.extent.y;
      const int z = n / input.extent.x / input.extent.y;
      const std::uint64_t bit = bitmap.position(x, y, z);
      if (!input.thresholds[0].admits(field.value(field.row<T>(y, z), x)))
        words[bit / 32] &= ~(1U << (bit % 32));
    }
  });
  return bitmap;
}

TEST(GpuIndexing, VisitsEachCellOnce) {
  for (int seed = 0; seed < 52; ++seed) {
    SCOPED_TRACE(seed);
    const Minkowski::Input input = awkward_volume(seed);
    const auto expected = counts_by_definition(input, input.thresholds[0]).patterns;
    std::vector<std::uint32_t> words;
    const Bitmap bitmap = pack_by_hand(input, seed % 2 == 0, words);
    const Cells cells(input.extent, input.bounds);
    std::array<Count, pattern_count> found{};
    const auto tally = [&](unsigned pattern) { ++found[pattern]; };
    const auto expect_strands = [&](auto strands) {
      for (std::int64_t k = 0; k < strands.count(); ++k) strands.walk(bitmap, k, tally);
      EXPECT_EQ(std::exchange(found, {}), expected);
    };
    expect_strands(RowStrands<1, 1>{cells});
    expect_strands(RowStrands<8, 8>{cells});
    expect_strands(PillarStrands{cells});
    const Columns columns{cells, 1 + seed % 5};
    for (std::int64_t k = 0; k < columns.count(); ++k) {
      columns.walk(bitmap, k, [&](const auto& lower, const auto& upper) {
        for (int cell = 0; cell < 32; ++cell)
          tally((lower.patterns(upper, cell % 8) >> (cell / 8 * 8)) & 255U);
      });
    }
    found[0] = cells.count.voxels() - std::reduce(found.begin() + 1, found.end());
    EXPECT_EQ(found, expected);
  }
}

TEST(MinkowskiChecks, CatchOneCellInTheWrongBin) {
  const Minkowski::Input input = awkward_volume(7);
  const auto right = solve<Minkowski>("serial", input);
  auto wrong = solve<Minkowski>("serial", input);
  --*std::ranges::max_element(wrong.counts[0].patterns);
  ++wrong.counts[0].patterns[105];
  EXPECT_THAT(first_failure(MinkowskiWorkload::check(input, right, wrong)), HasSubstr("counts_unequal"));
  EXPECT_THAT(first_failure(MinkowskiWorkload::check_alone(input, wrong)), HasSubstr("corners_unequal"));
}

TEST(MinkowskiChecks, CatchOneVoxelOrMomentOff) {
  const auto input =
      generated<Diffusion>({{{"nx", 9.0}, {"ny", 9.0}, {"nz", 9.0}, {"steps", 6.0}, {"moments", "yes"}}});
  const auto right = solve<Diffusion>("serial", input);
  auto wrong = solve<Diffusion>("serial", input);
  wrong.moments[2].sums[3] *= 1 + 1e-8;
  EXPECT_THAT(first_failure(Diffusion::check(input, right, wrong)), HasSubstr("moment_worst"));
  wrong.state.back() += 1e-9;
  EXPECT_THAT(first_failure(Diffusion::check(input, right, wrong)), HasSubstr("state_unequal"));
  EXPECT_THAT(first_failure(Diffusion::check_alone(input, wrong)), HasSubstr("mass_lost"));
}

TEST(Levels, AreTheNumbersThatTheirDigitsSpell) {
  using ::testing::ElementsAre;
  EXPECT_THAT(parse_levels("0.1:0.5:0.1"), ElementsAre(0.1, 0.2, 0.3, 0.4, 0.5));
  EXPECT_THAT(parse_levels("-0.3:0.1:0.1"), ElementsAre(-0.3, -0.2, -0.1, 0, 0.1));
  EXPECT_THAT(parse_levels(" 7, 3:1:-1;1e-40"), ElementsAre(7, 3, 2, 1, 1e-40));
  EXPECT_THAT(parse_levels("1e-40:3.5e-40:1e-40"), ElementsAre(1e-40, 2e-40, 3e-40));
  for (const char* bad : {"", "a", "1:", "1::3", "1:2:3:4", "3:1", "1:2:0", "nan", "0.1:0.9", "0:1e18"})
    EXPECT_INPUT_ERROR(parse_levels(bad), "--threshold");
}

}  // namespace
}  // namespace reprise::test
