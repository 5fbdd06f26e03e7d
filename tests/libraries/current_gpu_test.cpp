// No call of a library may change the calling thread's current GPU.
#include <cuda.h>
#include <cuda_runtime_api.h>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>
#include <reprise/pulsar.hpp>
#include <reprise/subtraction.hpp>
#include <thread>

#include "harness/cuda/library.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

// The runtime's current device is the device of the driver's current context.
CUcontext current_context() {
  CUcontext context = nullptr;
  EXPECT_EQ(REPRISE_CUDA_LIBRARY("cuda", 1, cuCtxGetCurrent)(&context), CUDA_SUCCESS);
  return context;
}

// Constructs, runs and destroys every class on the last GPU, and lets one run fail.
void expect_libraries_to_keep_the_context() {
  int gpus = 0;
  ASSERT_EQ(cudaGetDeviceCount(&gpus), cudaSuccess);
  const Processor gpu = Processor::gpu(gpus - 1);
  auto* const callers = current_context();
  {
    VolumeAnalyser analyser(20, 20, 20, gpu);
    EXPECT_EQ(current_context(), callers) << "after a constructor";
    analyser.voxels()[4210] = 1;
    EXPECT_EQ(analyser.run(0.5).volume, 1);
    EXPECT_EQ(current_context(), callers) << "after a run";
  }
  EXPECT_EQ(current_context(), callers) << "after a destructor";
  EXPECT_THAT(HarmonicSummer(1024, 1, gpu).run(), ::testing::IsEmpty());
  EXPECT_THAT(FeatureFinder(64, 64, 1, gpu).run()[0], ::testing::IsEmpty());
  EXPECT_INPUT_ERROR(ImageSubtractor(512, 512, {1e4}, {1e4}, gpu).run(), "no usable stars");
  EXPECT_EQ(current_context(), callers) << "after a failed run";
}

TEST(CurrentGpu, StaysUnsetOnAThreadThatHasNone) {
  SKIP_WITHOUT_GPU();
  std::thread([] {
    ASSERT_EQ(current_context(), nullptr);
    expect_libraries_to_keep_the_context();
  }).join();
}

TEST(CurrentGpu, StaysTheOneThatTheCallerSet) {
  SKIP_WITHOUT_GPU();
  ASSERT_EQ(cudaSetDevice(0), cudaSuccess);
  expect_libraries_to_keep_the_context();
  int device = -1;
  EXPECT_EQ(cudaGetDevice(&device), cudaSuccess);
  EXPECT_EQ(device, 0);
}

// A context of the caller's own stands in for another GPU, which most hosts lack.
TEST(CurrentGpu, StaysAContextThatTheCallerCreated) {
  SKIP_WITHOUT_GPU();
  // CUDA 13's header no longer declares this form, but its driver has it.
  const auto create = reinterpret_cast<CUresult (*)(CUcontext*, unsigned, CUdevice)>(
      cuda::library_symbol("cuda", 1, "cuCtxCreate_v2"));
  CUcontext own = nullptr;
  ASSERT_EQ(create(&own, 0, 0), CUDA_SUCCESS);
  expect_libraries_to_keep_the_context();
  EXPECT_EQ(current_context(), own);
  EXPECT_EQ(REPRISE_CUDA_LIBRARY("cuda", 1, cuCtxDestroy_v2)(own), CUDA_SUCCESS);
}

}  // namespace

}  // namespace reprise::test
