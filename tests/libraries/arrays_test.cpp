// The entries that take a caller's arrays, on the host. tests/python/ holds them to the commands.
#include <numeric>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>

#include "harness/device/elements.hpp"
#include "harness/device/result_memory.hpp"
#include "tests/libraries/random_arrays.hpp"
#include "variants/minkowski/library/array_analysis.hpp"

namespace reprise::test {
namespace {

// By the definition of strides, for an array of Int32.
std::vector<double> elements_one_by_one(const ArrayView& array) {
  std::vector<double> values;
  for (std::int64_t number = 0; number < element_count(array); ++number) {
    const auto* address = static_cast<const std::byte*>(array.data);
    std::int64_t rest = number;
    for (auto axis = std::ssize(array.shape) - 1; axis >= 0; rest /= array.shape[axis--])
      address += rest % array.shape[axis] * array.strides[axis];
    std::uint32_t bits = 0;
    std::memcpy(&bits, address, sizeof bits);
    values.push_back(static_cast<std::int32_t>(array.big_endian ? __builtin_bswap32(bits) : bits));
  }
  return values;
}

TEST(Arrays, TheHostAndAGpusThreadsBothFollowTheStrides) {
  std::vector<std::int32_t> memory(most_random_elements);
  std::iota(memory.begin(), memory.end(), -1000);
  for (unsigned seed = 0; seed < 300; ++seed) {
    const ArrayView array = random_view(memory.data(), ElementType::Int32, seed);
    const std::vector<double> expected = elements_one_by_one(array);
    ASSERT_EQ(ArrayReader().values_of(array), expected) << seed;

    const ElementLayout layout(array);
    std::vector<double> by_threads(expected.size(), NAN);
    for (std::int64_t thread = 0; thread < layout.strip_columns(); ++thread)
      layout.copy_strip_column<std::int32_t>(thread, by_threads.data());
    ASSERT_EQ(by_threads, expected) << seed;

    // The staging's buffers take a stretch that starts anywhere.
    const std::int64_t first = std::ssize(expected) / 3;
    std::vector<double> rest(expected.size() - first);
    convert_elements(array, first, std::ssize(rest), ElementType::Float64, rest.data());
    ASSERT_EQ(rest, std::vector(expected.begin() + first, expected.end())) << seed;
  }
}

TEST(Arrays, ShortRealsHaveTheirValues) {
  const auto values = [](ElementType type, std::vector<std::uint16_t> bits) {
    return ArrayReader().values_of(
        {.data = bits.data(), .type = type, .shape = {std::ssize(bits)}, .strides = {2}});
  };
  EXPECT_THAT(values(ElementType::Float16, {0x3c00, 0xc100, 0x0001, 0x7c00}),
              ::testing::ElementsAre(1, -2.5, 0x1p-24, HUGE_VAL));
  EXPECT_THAT(values(ElementType::BFloat16, {0x3f80, 0xc020}), ::testing::ElementsAre(1, -2.5));
}

TEST(Arrays, APlainOneIsReadInPlace) {
  const std::vector<float> memory(24);
  const ArrayView array = checked_view({.data = memory.data(), .shape = {2, 3, 4}}, "it", 3, 3, "");
  ArrayReader reader;
  EXPECT_EQ(reader.place(array, ElementType::Float32, Processor::cpu()).data, memory.data());
  EXPECT_NE(reader.place(permuted(array, {1, 0, 2}), ElementType::Float32, Processor::cpu()).data,
            memory.data());
}

TEST(Arrays, AResultsMemoryServesAgainOnlyOnceItIsReleased) {
  ResultMemory<int> memory;
  std::shared_ptr<int> first = memory.take(1000);
  *first = 7;
  const int* const address = first.get();
  const std::shared_ptr<int> second = memory.take(1000);
  EXPECT_NE(second.get(), address);
  first.reset();
  first = memory.take(1100);
  EXPECT_EQ(first.get(), address);
  EXPECT_EQ(*first, 7);
  const std::shared_ptr<int> third = memory.take(1000);
  EXPECT_THAT(third.get(), ::testing::Not(::testing::AnyOf(first.get(), second.get())));
}

TEST(Arrays, AResultGetsNoMemoryThatIsTooSmallOrFarTooLarge) {
  for (const std::size_t count : {10, 2000}) {
    ResultMemory<int> memory;
    const int* const address = memory.take(1000).get();
    EXPECT_NE(memory.take(count).get(), address) << count;
  }
}

TEST(Arrays, SlabsOfAnyThicknessAddUpToTheWholeVolume) {
  const std::vector<float> memory = random_voxels(11 * 6 * 7);
  const ArrayView volume = checked_view({.data = memory.data(), .shape = {11, 6, 7}}, "it", 3, 3, "");
  for (const minkowski::Border border : {minkowski::Border::Padded, minkowski::Border::Interior}) {
    const auto count = [&](int planes) {
      RunInfo info;
      return minkowski::ArrayAnalysis().count(volume, {{minkowski::Op::Ge, 0.5}}, border, Processor::cpu(),
                                              info, planes * 6 * 7);
    };
    for (int planes = 1; planes < 11; ++planes) EXPECT_EQ(count(planes), count(11)) << planes;
  }
}

TEST(Arrays, GiveWhatAnAnalysersOwnVoxelsGive) {
  const std::vector<float> memory = random_voxels(5 * 6 * 7);
  VolumeAnalyser analyser(7, 6, 5, {}, {{"dx", "0.5"}});
  std::ranges::copy(memory, analyser.voxels().begin());
  const auto curve = analyser.run({.data = memory.data(), .shape = {5, 6, 7}}, {0.5});
  EXPECT_EQ(curve.results.at(0).surface, analyser.run(0.5).surface);
  EXPECT_EQ(curve.nan_voxels, std::ranges::count_if(memory, [](float value) { return std::isnan(value); }));
}

TEST(Arrays, AViewThatMakesNoSenseIsRefused) {
  const float value = 0;
  VolumeAnalyser analyser(std::nullopt);
  EXPECT_INPUT_ERROR(analyser.run({.shape = {1, 1, 1}}, {0}), "null");
  EXPECT_INPUT_ERROR(analyser.run({.data = &value, .shape = {1, -1, 1}}, {0}), "(1, -1, 1)");
  EXPECT_INPUT_ERROR(analyser.run({.data = &value, .shape = {1, 1, 1}, .strides = {4}}, {0}), "stride");
  EXPECT_INPUT_ERROR(analyser.run(0), "needs an array");
  EXPECT_INPUT_ERROR(FeatureFinder(std::nullopt).run(), "needs an array");
}

}  // namespace
}  // namespace reprise::test
