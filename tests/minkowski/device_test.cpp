// The header that simulations use, and the command on a GPU that is short of memory.
#include "harness/cuda/stream.hpp"
#include "tests/minkowski/helpers.hpp"
#include "variants/minkowski/device_analysis.hpp"
#include "variants/minkowski/gpu/overlapped.hpp"
#include "variants/minkowski/tool/measure_file.hpp"

namespace reprise::test {
namespace {

using namespace minkowski;

TEST(DeviceAnalysis, TakesAViewOfTheCallersMemoryOnTheCallersStream) {
  SKIP_WITHOUT_GPU();
  const auto value_at = [](int x, int y, int z) { return (x * y + z * z) % 5; };
  const auto whole = volume_of({70, 12, 9}, VoxelType::F32, value_at);
  const auto inner = volume_of({68, 10, 7}, VoxelType::F32,
                               [&](int x, int y, int z) { return value_at(x + 1, y + 1, z + 1); });
  const cuda::Stream stream;
  const cuda::Buffer<std::byte> voxels(whole.bytes());
  stream.upload(voxels, whole.voxels);
  DeviceAnalysis analysis(whole.extent);
  EXPECT_INPUT_ERROR(static_cast<void>(analysis.counts()), "queue()");
  analysis.queue(whole.field(voxels.data()), {Op::Ge, 2}, stream);
  EXPECT_TRUE(analysis.counts() == counts_by_definition(whole, {Op::Ge, 2}));

  Field without_halo = whole.field(voxels.data() + sizeof(float) * whole.extent.index(1, 1, 1));
  without_halo.extent = inner.extent;
  analysis.queue(without_halo, {Op::Lt, 3}, stream);
  cuda::clear(voxels.data(), voxels.size(), stream);
  EXPECT_TRUE(analysis.counts() == counts_by_definition(inner, {Op::Lt, 3}));
  EXPECT_INPUT_ERROR(DeviceAnalysis({4, 4, 4}).queue(without_halo, {}, stream), "larger");
}

TEST(OverlappedKernels, CountEachCellOnceWhereverTheSlabsEnd) {
  SKIP_WITHOUT_GPU();
  const auto value_at = [](int x, int y, int z) {
    return (x + 3 * y + z) % 23 == 0 ? std::nan("") : (x * y + z * z) % 5;
  };
  const cuda::Stream stream;
  OverlappedKernels kernels(/*least_voxels=*/0);
  for (const int planes : {1, 32, 33, 97, 131}) {
    for (const Border border : {Border::Padded, Border::Interior}) {
      for (const int step : {1, 2}) {  // With 2, every other voxel of a wider array, which goes row by row.
        auto wanted = volume_of({37, 5, planes}, VoxelType::F32, value_at);
        wanted.bounds.border = border;
        const auto stored = volume_of({37 * step, 5, planes}, VoxelType::F32,
                                      [&](int x, int y, int z) { return value_at(x / step, y, z); });
        const cuda::Buffer<std::byte> voxels(stored.bytes());
        const cuda::Buffer<std::uint32_t> words(Bitmap::words_for(wanted.extent));
        cuda::Mirror<Counts> counts(1);
        stream.upload(voxels, stored.voxels);
        Field field = stored.field(voxels.data());
        field.extent = wanted.extent;
        field.stride_x = step;
        cuda::clear(counts.device.data(), 1, stream);
        const Bitmap bitmap =
            kernels.pack(field, {Op::Ge, 2}, wanted.bounds, words.data(), counts.device.data(), stream);
        kernels.count(bitmap, Cells(field.extent, wanted.bounds), counts.device.data(), stream);
        stream.download(counts, 1);
        stream.wait();
        EXPECT_TRUE(counts.host[0] == counts_by_definition(wanted, {Op::Ge, 2}))
            << planes << ", step " << step;
      }
    }
  }
}

using SimulationExample = InFolder;

TEST_F(SimulationExample, SeesItsBubblesJoin) {
  SKIP_WITHOUT_GPU();
  EXPECT_THAT(reprise("", {}, "simulation").out,
              ::testing::ContainsRegex("radius 20: [^\n]* number 2\nradius 30: [^\n]* number 1\n"));
}

struct Ones final : VolumeReader {
  void read(int planes, std::byte* voxels) override {
    std::fill_n(voxels, planes * extent.plane(), std::byte{1});
  }
};

TEST(Slabs, GetThinnerOnAGpuThatIsShortOfMemory) {
  SKIP_WITHOUT_GPU();
  gpu::select(0);
  Ones reader;
  reader.extent = {4096, 2048, 40};
  const FileRequest request{.thresholds = {{Op::Gt, 0}},
                            .backend = BackendChoice(tuned_backend<Minkowski>(Processor::gpu()))};
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  const cuda::Buffer<std::byte> ballast(free - (128 << 20), cuda::Contents::Constant);
  EXPECT_EQ(measure_file(reader, request).analyses.functionals[0].volume, reader.extent.voxels());
}

}  // namespace
}  // namespace reprise::test
