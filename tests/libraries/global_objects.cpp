// A program that keeps the libraries' objects in globals. This file is linked before the libraries, so its
// globals are constructed before theirs and destroyed after theirs. With ON_GPU set, it uses the GPU.
#include <cstdio>
#include <cstdlib>
#include <optional>
#include <reprise/minkowski.hpp>
#include <reprise/pcasift.hpp>

#if REPRISE_HAVE_CUDA
#include "variants/minkowski/device_analysis.hpp"
#endif

namespace {

using reprise::Processor;

const Processor processor = std::getenv("ON_GPU") != nullptr ? Processor::gpu() : Processor::cpu();

// These are filled in main(). They are destroyed last, after any static that the libraries or CUDA have made.
std::optional<reprise::VolumeAnalyser> late_analyser;
#if REPRISE_HAVE_CUDA
std::optional<reprise::minkowski::DeviceAnalysis> late_analysis;
#endif

struct Voxel {
  Voxel() {
    analyser.voxels()[4210] = 1;
    print("before main");
  }
  Voxel(const Voxel&) = delete;
  Voxel& operator=(const Voxel&) = delete;
  ~Voxel() { print("after main"); }

  void print(const char* when) { std::printf("%s %g\n", when, analyser.run(0.5).volume); }

  reprise::VolumeAnalyser analyser{20, 20, 20, processor};
} voxel;

// On a GPU, its constructor records kernels in a graph.
const reprise::FeatureFinder finder(64, 64, 1, processor);

}  // namespace

int main() {
  late_analyser.emplace(20, 20, 20, processor);
#if REPRISE_HAVE_CUDA
  if (processor.is_gpu) late_analysis.emplace(reprise::Extent{20, 20, 20});
#endif
  voxel.print("in main");
}
