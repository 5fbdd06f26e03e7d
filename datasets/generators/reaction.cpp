#include "datasets/generators/reaction.hpp"

#include <algorithm>
#include <cmath>

#include "datasets/generators/volume_fields.hpp"

namespace reprise {
namespace {

template <class Model>
void advance_row_of(Extent extent, int y, int z, const double* from, double* to) {
  const std::int64_t first = extent.index(0, y, z);
  const Beside along_y = Beside::at(y, extent.y, extent.x);
  const Beside along_z = Beside::at(z, extent.z, extent.plane());
  const auto advance_one = [&](int x, Beside along_x) {
    const auto state = advance_voxel<Model>(from + first + x, extent.voxels(), along_x, along_y, along_z);
    for (int s = 0; s < Model::species; ++s) to[s * extent.voxels() + first + x] = state[s];
  };
  for (const int x : {0, extent.x - 1}) advance_one(x, Beside::at(x, extent.x, 1));
#pragma omp simd
  for (int x = 1; x < extent.x - 1; ++x) advance_one(x, {-1, 1});
}

}  // namespace

HostArray<double> initial_state(Reaction reaction, Extent extent, std::uint64_t seed) {
  HostArray<double> state(species_of(reaction) * extent.voxels(), 0.0);
  if (reaction == Reaction::Diffusion) {
    state[extent.index(extent.x / 2, extent.y / 2, extent.z / 2)] = 1;
    return state;
  }
  const Volume blobs = make_volume(
      {.pattern = VolumePattern::Smooth, .extent = extent, .type = VoxelType::F64, .scale = 6, .seed = seed});
  for (std::int64_t i = 0; i < extent.voxels(); ++i) {
    const bool seeded = blobs.as<double>()[i] > 0.62;
    state[i] = seeded ? 0.25 : 0;
    state[extent.voxels() + i] = seeded ? 0.5 : 1;
  }
  return state;
}

void advance_row(Reaction reaction, Extent extent, int y, int z, const double* from, double* to) {
  (reaction == Reaction::Diffusion ? advance_row_of<Diffusing> : advance_row_of<GrayScott>)(extent, y, z,
                                                                                            from, to);
}

void advance(Reaction reaction, Extent extent, const double* from, double* to, bool parallel) {
#pragma omp parallel for collapse(2) if (parallel)
  for (int z = 0; z < extent.z; ++z) {
    for (int y = 0; y < extent.y; ++y) advance_row(reaction, extent, y, z, from, to);
  }
}

double diffusion_threshold(int steps) { return std::ldexp(1.0, -std::min((9 * steps + 5) / 10, 1000)); }

}  // namespace reprise
