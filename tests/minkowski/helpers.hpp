#pragma once

#include "tests/support/variants.hpp"
#include "variants/minkowski/analysis/workload.hpp"
#include "variants/minkowski/diffusion/workload.hpp"

namespace reprise::test {

/// `value_at(x, y, z)` gives each voxel.
template <class ValueAt>
minkowski::Minkowski::Input volume_of(Extent extent, VoxelType type, ValueAt value_at) {
  minkowski::Minkowski::Input input{.type = type, .extent = extent, .thresholds = {{minkowski::Op::Gt, 0}}};
  input.voxels.resize(input.bytes());
  with_voxel_type(type, [&]<class T>(T) {
    T* next = reinterpret_cast<T*>(input.voxels.data());
    for (std::int64_t row = 0; row < extent.rows(); ++row) {
      for (int x = 0; x < extent.x; ++x)
        *next++ =
            static_cast<T>(value_at(x, static_cast<int>(row % extent.y), static_cast<int>(row / extent.y)));
    }
  });
  return input;
}

/// The workload's input at its defaults, but for `settings`.
template <class Workload>
typename Workload::Input generated(Parameters settings, std::uint64_t seed = 1) {
  settings.values.merge(default_values(Workload::info().parameters).values);
  return Workload::load({.parameters = settings, .seed = seed});
}

/// Straight from the definition, with no bitmap. For a whole volume.
inline minkowski::Counts counts_by_definition(const minkowski::Minkowski::Input& input,
                                              minkowski::Threshold threshold) {
  const minkowski::Field field = input.field();
  const Extent extent = input.extent;
  const auto value = [&](int x, int y, int z) -> double {
    return with_voxel_type(field.type, [&]<class T>(T) { return field.value(field.row<T>(y, z), x); });
  };
  const auto inside = [&](int x, int y, int z) {
    return std::min({x, y, z}) >= 0 && x < extent.x && y < extent.y && z < extent.z;
  };
  minkowski::Counts counts;
  for (int z = -1; z < extent.z; ++z) {
    for (int y = -1; y < extent.y; ++y) {
      for (int x = -1; x < extent.x; ++x) {
        if (inside(x, y, z) && std::isnan(value(x, y, z))) ++counts.nans;
        if (input.bounds.border == minkowski::Border::Interior &&
            !(inside(x, y, z) && inside(x + 1, y + 1, z + 1)))
          continue;
        int pattern = 0;
        for (int c = 0; c < 8; ++c) {
          const std::array at{x + c % 2, y + c / 2 % 2, z + c / 4};
          if (inside(at[0], at[1], at[2]) && threshold.admits(value(at[0], at[1], at[2]))) pattern += 1 << c;
        }
        ++counts.patterns[pattern];
      }
    }
  }
  return counts;
}

/// Any type, layout and border, with all six operators. Values repeat in runs, so that some words are
/// uniform.
inline minkowski::Minkowski::Input awkward_volume(int seed) {
  using minkowski::Op;
  std::mt19937 random(seed);
  const int width = std::array{1, 2, 31, 32, 33, 63, 64, 65, 96, 127, 128, 257, 300}[seed % 13];
  minkowski::Minkowski::Input input{.type = static_cast<VoxelType>(seed % 4),
                                    .extent = {width, draw(random, 1, 11), draw(random, 1, 12)},
                                    .fields = seed % 3 == 2 ? draw(random, 2, 4) : 1,
                                    .interleaved = draw(random, 0, 1) == 1,
                                    .bounds = {static_cast<minkowski::Border>(draw(random, 0, 1))},
                                    .spacing = {0.5, 0.8, 1.25}};
  for (const Op op : {Op::Lt, Op::Le, Op::Eq, Op::Ne, Op::Ge, Op::Gt})
    input.thresholds.push_back({op, 1.0 * input.fields});
  input.thresholds.insert(input.thresholds.end(), {{Op::Ge, 0.5}, {Op::Gt, -1}, {Op::Gt, 1e300}});
  input.voxels.resize(input.bytes());
  const int run = seed % 5 < 2 ? 700 : 2;
  with_voxel_type(input.type, [&]<class T>(T value) {
    using Limits = std::numeric_limits<T>;
    const std::array<T, 8> values{0, 1, 1, 2, 0, Limits::max(), Limits::quiet_NaN(), Limits::infinity()};
    for (T& voxel : std::span(reinterpret_cast<T*>(input.voxels.data()), input.bytes() / sizeof(T))) {
      if (random() % run == 0) value = values[random() % values.size()];
      voxel = value;
    }
  });
  return input;
}

}  // namespace reprise::test
