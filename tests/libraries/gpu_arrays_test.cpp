// An array in a GPU's memory must give what the same array on the host gives on that GPU.
#include <chrono>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>
#include <reprise/pulsar.hpp>
#include <reprise/subtraction.hpp>
#include <thread>

#include "datasets/generators/dead_leaves.hpp"
#include "datasets/generators/pulsar_signal.hpp"
#include "datasets/generators/star_field.hpp"
#include "harness/cuda/stream.hpp"
#include "harness/device/array_reader.hpp"
#include "tests/libraries/random_arrays.hpp"

namespace reprise::test {
namespace {

class GpuArrays : public ::testing::Test {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_GPU();
    gpu::select(0);
    stream_ = std::make_unique<cuda::Stream>("caller");
  }

  std::byte* allocate(std::size_t bytes) { return buffers_.emplace_back(bytes).data(); }

  // The copy is complete only some time after this returns, so a call must wait for the view's stream.
  ArrayView late_copy(ArrayView plain) {
    const std::size_t bytes = element_count(plain) * size_of(plain.type);
    std::byte* const early = allocate(bytes);
    std::byte* const late = allocate(bytes);
    stream_->copy(early, static_cast<const std::byte*>(plain.data), bytes);
    cuda::clear(late, bytes, *stream_);
    stream_->wait();
    const auto pause = [](void* /*unused*/) { std::this_thread::sleep_for(std::chrono::milliseconds(30)); };
    REPRISE_CUDA(cudaLaunchHostFunc(*stream_, pause, nullptr));
    stream_->copy(late, early, bytes);
    plain.data = late;
    plain.gpu = 0;
    plain.stream = stream_->get();
    return plain;
  }

  template <class T>
  std::vector<T> download(const T* on_gpu, std::size_t count) {
    std::vector<T> values(count);
    stream_->copy(values.data(), on_gpu, count);
    stream_->wait();
    return values;
  }

 private:
  std::unique_ptr<cuda::Stream> stream_;
  std::vector<cuda::Buffer<std::byte>> buffers_;
};

TEST_F(GpuArrays, EveryTypeAndLayoutIsConvertedAsOnTheHost) {
  // No real with such bytes is NaN.
  std::vector<std::uint8_t> memory(8 * most_random_elements);
  for (std::size_t k = 0; k < memory.size(); ++k) memory[k] = (k * k / 7 + k) & 0xbfU;
  const ArrayView whole =
      late_copy({.data = memory.data(), .type = ElementType::UInt8, .shape = {std::ssize(memory)}});
  ArrayReader reader;
  for (unsigned seed = 0; seed < 260; ++seed) {
    const auto type = static_cast<ElementType>(seed % (static_cast<int>(ElementType::Float64) + 1));
    const ArrayView on_host = random_view(memory.data(), type, seed);
    ArrayView on_gpu = random_view(whole.data, type, seed);
    on_gpu.gpu = 0;
    on_gpu.stream = whole.stream;
    const std::vector<double> expected = reader.values_of(on_host);
    ASSERT_EQ(reader.values_of(on_gpu), expected) << seed;
    const void* const uploaded = reader.place(on_host, ElementType::Float64, Processor::gpu()).data;
    ASSERT_EQ(download(static_cast<const double*>(uploaded), expected.size()), expected) << seed;
  }
}

TEST_F(GpuArrays, ALargeArrayPassesThroughTheStagingBothWays) {
  std::vector<std::int32_t> memory(1700 * 1500);
  std::iota(memory.begin(), memory.end(), 0);
  const ArrayView turned{
      .data = memory.data(), .type = ElementType::Int32, .shape = {1500, 1700}, .strides = {4, 6000}};
  ArrayReader reader;
  const ArrayView placed =
      checked_view(reader.place(turned, ElementType::Float64, Processor::gpu()), "it", 2, 2, "");
  EXPECT_TRUE(reader.values_of(placed) == reader.values_of(turned));
  EXPECT_TRUE(reader.is_within(placed, 0, 1700 * 1500 - 1));
  EXPECT_FALSE(reader.is_within(placed, 0, 1700 * 1500 - 2));
}

TEST_F(GpuArrays, AnUploadIsTimedWhetherOrNotTheArrayIsPinned) {
  HostArray<float> memory(5'000'001);
  std::iota(memory.begin(), memory.end(), 0);
  const ArrayView array{.data = memory.data(), .shape = {std::ssize(memory)}, .strides = {4}};
  const auto check = [&] {
    ArrayReader reader;
    const Stopwatch watch;
    const void* const placed = reader.place(array, ElementType::Float32, Processor::gpu()).data;
    EXPECT_GT(reader.link_s(), 0);
    EXPECT_LT(reader.link_s(), watch.seconds());
    EXPECT_TRUE(std::ranges::equal(download(static_cast<const float*>(placed), memory.size()), memory));
  };
  check();
  std::ranges::reverse(memory);
  const cuda::Pin pin(memory);
  check();
}

TEST_F(GpuArrays, Minkowski) {
  const std::vector<float> voxels = random_voxels(33 * 20 * 70);
  ArrayView volume{.data = voxels.data(), .shape = {33, 20, 70}};
  VolumeAnalyser analyser(std::nullopt);
  for (const int count : {1, 1, 40}) {
    std::vector<double> thresholds(count);
    for (int k = 0; k < count; ++k) thresholds[k] = 0.3 + 0.01 * k;
    const auto expected = VolumeAnalyser(Processor::cpu()).run(volume, thresholds);
    const auto found = analyser.run(late_copy(volume), thresholds);
    EXPECT_EQ(found.variant, "cuda-tuned");
    EXPECT_EQ(found.nan_voxels, expected.nan_voxels);
    EXPECT_EQ(found.results.back().surface, expected.results.back().surface);
  }
  volume.gpu = 0;
  EXPECT_INPUT_ERROR(analyser.run(volume, {0.5}), "but is not");
}

TEST_F(GpuArrays, FeaturesAndMatches) {
  const Image<float> image = dead_leaves(200, 300, 1, 1, 0);
  const ArrayView pictures{.data = image.pixels.data(), .shape = {2, 150, 200}};
  FeatureFinder finder(200, 150, 2, Processor::gpu());
  std::ranges::copy(image.pixels, finder.pixels().begin());
  const auto expected = finder.run().at(1);
  const auto batch = finder.run(late_copy(pictures), {.range = {{0, 1}}});
  const auto found = batch.features.at(1);
  ASSERT_EQ(found.size(), expected.size());
  ASSERT_GT(found.size(), 50);
  for (std::size_t k = 0; k < found.size(); ++k) {
    EXPECT_EQ(found[k].x, expected[k].x);
    EXPECT_EQ(found[k].descriptor[3], std::trunc(expected[k].descriptor[3]));
  }

  const ArrayView table =
      checked_view(late_copy({.data = found.data(), .shape = {std::ssize(found), 40}}), "it", 2, 2, "");
  const ArrayView descriptors = sliced(table, 1, 4, 36);
  const auto matches = FeatureMatcher(std::nullopt).run(descriptors, descriptors).matches;
  EXPECT_GT(10 * matches.size(), 9 * found.size());
  for (const auto& match : matches) EXPECT_EQ(match.first, match.second);
}

TEST_F(GpuArrays, PulsarSearch) {
  const Observation beam =
      make_observation({.samples = 1 << 15, .channels = 16, .pulsars = {{37.3, 0.05, 1, 0, 30}}, .seed = 1});
  const ArrayView channels{
      .data = beam.bytes.data(), .type = ElementType::UInt8, .shape = {16, beam.samples}};
  const auto search = [&](const ArrayView& array) {
    const ArrayView spectra = permuted(checked_view(array, "it", 2, 2, ""), {1, 0});
    return PulsarSearcher(Processor::gpu(), {{"dm", "0:60"}})
        .run({spectra, beam.sample_s, beam.channel_mhz})
        .candidates;
  };
  const auto expected = search(channels);
  const auto found = search(late_copy(channels));
  ASSERT_EQ(found.size(), expected.size());
  EXPECT_NEAR(found.at(0).frequency_hz, 37.3, 0.1);
  EXPECT_DOUBLE_EQ(found.at(0).dm, expected.at(0).dm);
}

TEST_F(GpuArrays, Subtraction) {
  const StarField field = make_star_field({640, 512, 1});
  const ArrayView science{.data = field.science.pixels.data(), .shape = {512, 640}};
  const ArrayView reference{.data = field.template_image.pixels.data(), .shape = {512, 640}};
  const std::size_t pixels = field.science.pixels.size();
  auto* const difference = reinterpret_cast<float*>(allocate(pixels * sizeof(float)));
  ImageSubtractor subtractor(640, 512, {simulated_saturation}, {simulated_saturation}, Processor::gpu());
  subtractor.run(late_copy(science), late_copy(reference), {.difference = difference});
  std::vector<float> expected(pixels);
  subtractor.run(science, reference, {.difference = expected.data()});
  EXPECT_THAT(download(difference, pixels), ::testing::Pointwise(::testing::FloatNear(0.02F), expected));

  const auto adapted = TemplateSubtractor({late_copy(reference)}, std::nullopt)
                           .run({late_copy(science)}, {.difference = difference});
  EXPECT_EQ(adapted.variant, "cuda-tuned");
  EXPECT_TRUE(adapted.difference.empty());
  const auto from_host = TemplateSubtractor({reference}, Processor::gpu()).run({science});
  EXPECT_TRUE(std::ranges::equal(download(difference, pixels), from_host.difference));
  // The template is surveyed on the host, and the images come there as none is asked for on the GPU.
  const auto mixed = TemplateSubtractor({reference}, std::nullopt).run({late_copy(science)});
  EXPECT_THAT(mixed.difference, ::testing::Pointwise(::testing::FloatNear(0.02F), from_host.difference));
  EXPECT_NEAR(adapted.kernel_sum, TemplateSubtractor({reference}, Processor::cpu()).run({science}).kernel_sum,
              1e-4);
}

}  // namespace
}  // namespace reprise::test
