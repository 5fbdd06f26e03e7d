// Two simulations on a lattice, a voxel at a time. Built without fused multiply-adds, they give the same bits
// on every CPU and GPU.
#pragma once

#include <array>

#include "datasets/volume.hpp"

namespace reprise {

/// One substance, of which a voxel keeps half and gives the rest to its six neighbours.
struct Diffusing {
  static constexpr int species = 1;
  using State = std::array<double, species>;

  /// `around` is the sum of the six neighbours.
  REPRISE_HOST_DEVICE static State next(State own, State around) {
    return {0.5 * own[0] + (1.0 / 12) * around[0]};
  }
};

/// Gray and Scott's reaction, in which v feeds on u. Blobs of v grow, join and split.
struct GrayScott {
  static constexpr int species = 2;  ///< v, then u.
  using State = std::array<double, species>;

  REPRISE_HOST_DEVICE static State next(State own, State around) {
    constexpr double feed = 0.04;
    constexpr double kill = 0.06;
    const double v = own[0];
    const double u = own[1];
    const double reaction = u * v * v;
    return {v + 0.06 * (around[0] - 6 * v) + reaction - (feed + kill) * v,
            u + 0.12 * (around[1] - 6 * u) - reaction + feed * (1 - u)};
  }
};

/// Offsets to a voxel's neighbours along one axis. At a face the voxel stands in, so nothing flows out.
struct Beside {
  std::int64_t before = 0;
  std::int64_t after = 0;

  REPRISE_HOST_DEVICE static Beside at(int position, int side, std::int64_t stride) {
    return {position > 0 ? -stride : 0, position + 1 < side ? stride : 0};
  }
};

/// The next state of one voxel. Each species has `voxels` values of its own.
template <class Model>
REPRISE_HOST_DEVICE typename Model::State advance_voxel(const double* voxel, std::int64_t voxels, Beside x,
                                                        Beside y, Beside z) {
  typename Model::State own{};
  typename Model::State around{};
  for (int s = 0; s < Model::species; ++s, voxel += voxels) {
    own[s] = *voxel;
    around[s] = voxel[x.before] + voxel[x.after] + voxel[y.before] + voxel[y.after] + voxel[z.before] +
                voxel[z.after];
  }
  return Model::next(own, around);
}

enum class Reaction : char { Diffusion, GrayScott };

constexpr int species_of(Reaction reaction) {
  return reaction == Reaction::Diffusion ? Diffusing::species : GrayScott::species;
}

/// Diffusion starts from a mass of 1 at the centre, and Gray-Scott from blobs that the seed places.
HostArray<double> initial_state(Reaction reaction, Extent extent, std::uint64_t seed);

/// One step of one row. `from` and `to` are whole lattices.
void advance_row(Reaction reaction, Extent extent, int y, int z, const double* from, double* to);

/// One step of the whole lattice, on one thread or all.
void advance(Reaction reaction, Extent extent, const double* from, double* to, bool parallel);

/// The level above which the poster's object lies, in a diffusion of `steps`: 2^(-0.9 steps).
double diffusion_threshold(int steps);

}  // namespace reprise
