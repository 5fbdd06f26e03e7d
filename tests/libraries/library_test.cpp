// The public classes, as a program of its own uses them.
#include <omp.h>

#include <cmath>
#include <future>
#include <random>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>
#include <reprise/pulsar.hpp>
#include <reprise/subtraction.hpp>

#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

TEST(Libraries, RefuseWhatTheyCannotTake) {
  EXPECT_INPUT_ERROR(HarmonicSummer(1024, 1, {}, {{"harmonic", "8"}}), "did you mean 'harmonics'?");
  EXPECT_INPUT_ERROR(HarmonicSummer(-1, 1), "-1 bins");
  EXPECT_INPUT_ERROR(VolumeAnalyser(0, 1, 1), "the volume");
  EXPECT_INPUT_ERROR(ImageSubtractor(512, 512, {}, {}), "saturation");
  EXPECT_INPUT_ERROR(ImageSubtractor(8, 8, {1e4}, {1e4}), "8 x 8");
  EXPECT_INPUT_ERROR(find_pulsars(std::vector<float>(4096, NAN), 1e-3), "the series");
  FeatureFinder finder(64, 64);
  EXPECT_EQ(std::ranges::count(finder.pixels(), 0), 64 * 64);
  finder.pixels()[7] = 255;
  EXPECT_INPUT_ERROR(finder.run(), "pixel 7 is 255");
}

// The frequency of the best candidate in noise with a pulse every 40 samples.
double best_frequency(int samples, Processor processor) {
  std::mt19937 random(samples);
  std::normal_distribution<float> noise;
  std::vector<float> series(samples);
  for (int k = 0; k < samples; ++k) series[k] = noise(random) + (k % 40 < 2 ? 3.F : 0.F);
  return find_pulsars(series, 1e-3, processor).at(0).frequency_hz;
}

// Every length needs a new plan, so the threads spend much of their time in the transform's planner.
void search_on_threads(Processor processor, int searches) {
  constexpr int threads = 8;
  std::vector<std::future<void>> done;
  done.reserve(threads);
  for (int thread = 0; thread < threads; ++thread) {
    done.push_back(std::async(std::launch::async, [=] {
      omp_set_num_threads(1);
      for (int k = 0; k < searches; ++k)
        EXPECT_NEAR(best_frequency(4000 + 120 * (k * threads + thread), processor), 25, 0.2);
    }));
  }
  for (auto& thread : done) thread.get();
}

TEST(Libraries, SearchOnManyThreadsAtOnce) { search_on_threads(Processor::cpu(), 40); }

TEST(Libraries, SearchOnManyThreadsAtOnceOnTheGpu) {
  SKIP_WITHOUT_GPU();
  search_on_threads(Processor::gpu(), 3);
}

TEST(Libraries, SayThatAMissingGpuIsUnavailable) {
  EXPECT_THROW(VolumeAnalyser(8, 8, 8, Processor::gpu(255)), Unavailable);
}

using GlobalObjects = InFolder;

// glibc then overwrites what is freed, so that a use of a destroyed static crashes.
constexpr const char* scribbling = "GLIBC_TUNABLES=glibc.malloc.perturb=165:glibc.malloc.tcache_count=0";

TEST_F(GlobalObjects, WorkBeforeAndAfterMain) {
  const Outcome outcome = finish(start({scribbling, built("global-objects")}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, "before main 1\nin main 1\nafter main 1\n");
}

TEST_F(GlobalObjects, WorkBeforeAndAfterMainOnTheGpu) {
  SKIP_WITHOUT_GPU();
  const Outcome outcome = finish(start({scribbling, "ON_GPU=1", built("global-objects")}));
  EXPECT_EQ(outcome.status, 0);
  EXPECT_EQ(outcome.err, "");
  EXPECT_EQ(outcome.out, "before main 1\nin main 1\nafter main 1\n");
}

}  // namespace

}  // namespace reprise::test
