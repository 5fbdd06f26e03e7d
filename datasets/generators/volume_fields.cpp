#include "datasets/generators/volume_fields.hpp"

#include <algorithm>
#include <cmath>
#include <limits>
#include <numbers>
#include <span>
#include <vector>

#include "datasets/generators/reaction.hpp"
#include "datasets/random.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t first_purpose = 200;

// These lengths are fractions of the volume's shortest side.
constexpr double ball_radius = 0.4;
constexpr double cavity_radius = 0.2;
constexpr double ring_radius = 0.3;
constexpr double tube_radius = 0.12;

int shortest_side(Extent extent) { return std::min({extent.x, extent.y, extent.z}); }
int diffusion_steps(Extent extent) {
  return std::clamp(std::min(shortest_side(extent), 256) * 150 / 256, 1, 150);
}

double top_of(VoxelType type) {
  return with_voxel_type(
      type, []<class T>(T) { return std::is_integral_v<T> ? std::numeric_limits<T>::max() + 1.0 : 1.0; });
}

// `make_row(y, z, values)` gives values from 0 to under 1.
template <class MakeRow>
Volume by_rows(const VolumeSpec& spec, MakeRow make_row) {
  Volume volume(spec.extent, spec.type);
  const double top = top_of(spec.type);
#pragma omp parallel
  {
    std::vector<double> values(spec.extent.x);
#pragma omp for
    for (std::int64_t row = 0; row < spec.extent.rows(); ++row) {
      make_row(static_cast<int>(row % spec.extent.y), static_cast<int>(row / spec.extent.y),
               std::span(values));
      with_voxel_type(spec.type, [&]<class T>(T) {
        std::ranges::transform(values, volume.as<T>() + row * spec.extent.x,
                               [=](double value) { return static_cast<T>(top * value); });
      });
    }
  }
  return volume;
}

Volume make_noise(const VolumeSpec& spec) {
  return by_rows(spec, [&](int y, int z, std::span<double> values) {
    Random random(spec.seed, first_purpose + spec.number, spec.extent.index(0, y, z));
    for (double& value : values) value = random.uniform();
  });
}

Volume make_smooth(const VolumeSpec& spec) {
  const int scale = spec.scale;
  const Volume knots =
      make_noise({.extent = {spec.extent.x / scale + 4, spec.extent.y / scale + 4, spec.extent.z / scale + 4},
                  .type = VoxelType::F64,
                  .seed = spec.seed,
                  .number = spec.number});
  // The cubic B-spline's weights, for each place between two knots.
  std::vector<std::array<double, 4>> weights;
  for (int place = 0; place < scale; ++place) {
    const double t = (place + 0.5) / scale;
    const double s = 1 - t;
    weights.push_back(
        {s * s * s / 6, (4 - 3 * t * t * (1 + s)) / 6, (4 - 3 * s * s * (1 + t)) / 6, t * t * t / 6});
  }
  return by_rows(spec, [&](int y, int z, std::span<double> values) {
    std::vector<double> line(knots.extent.x);
    for (int k = 0; k < 16; ++k) {
      const double weight = weights[y % scale][k % 4] * weights[z % scale][k / 4];
      const double* row = knots.as<double>() + knots.extent.index(0, y / scale + k % 4, z / scale + k / 4);
      for (int i = 0; i < knots.extent.x; ++i) line[i] += weight * row[i];
    }
    for (int x = 0, i = 0; x < spec.extent.x; ++i) {
      for (int place = 0; place < scale && x < spec.extent.x; ++place) {
        const auto& w = weights[place];
        values[x++] = w[0] * line[i] + w[1] * line[i + 1] + w[2] * line[i + 2] + w[3] * line[i + 3];
      }
    }
  });
}

Volume make_diffusion(const VolumeSpec& spec) {
  if (top_of(spec.type) > 1)
    throw InputError(
        "the diffusion field spans too many powers of ten for integers; its type must be f32 or f64");
  HostArray<double> state = initial_state(Reaction::Diffusion, spec.extent, spec.seed);
  HostArray<double> next(state.size());
  for (int step = 0; step < diffusion_steps(spec.extent); ++step, state.swap(next))
    advance(Reaction::Diffusion, spec.extent, state.data(), next.data(), /*parallel=*/true);
  return by_rows(spec, [&](int y, int z, std::span<double> values) {
    std::copy_n(&state[spec.extent.index(0, y, z)], values.size(), values.begin());
  });
}

// The value rises through one half across the surface. The seed moves the centre by up to half a voxel.
Volume make_shape(const VolumeSpec& spec) {
  Random random(spec.seed, first_purpose, 0);
  const auto middle = [&](int side) { return side / 2.0 - random.uniform(); };
  const std::array centre{middle(spec.extent.x), middle(spec.extent.y), middle(spec.extent.z)};
  const double side = shortest_side(spec.extent);
  const auto length = [](double a, double b) { return std::sqrt(a * a + b * b); };
  return by_rows(spec, [&](int y, int z, std::span<double> values) {
    for (int x = 0; x < spec.extent.x; ++x) {
      const double from_axis = length(x - centre[0], y - centre[1]);
      const double radius = length(from_axis, z - centre[2]);
      double depth = ball_radius * side - radius;
      if (spec.pattern == VolumePattern::Shell) depth = std::min(depth, radius - cavity_radius * side);
      if (spec.pattern == VolumePattern::Torus)
        depth = tube_radius * side - length(from_axis - ring_radius * side, z - centre[2]);
      values[x] = std::clamp(0.5 + depth / 8, 0.0, 0.999);
    }
  });
}

}  // namespace

Volume make_volume(const VolumeSpec& spec) {
  if (spec.pattern == VolumePattern::Smooth) return make_smooth(spec);
  if (spec.pattern == VolumePattern::Noise) return make_noise(spec);
  return spec.pattern == VolumePattern::Diffusion ? make_diffusion(spec) : make_shape(spec);
}

double natural_threshold(const VolumeSpec& spec) {
  if (spec.pattern == VolumePattern::Diffusion) return diffusion_threshold(diffusion_steps(spec.extent));
  const double top = top_of(spec.type);
  return top > 1 ? (top - 1) / 2 : 0.5;
}

std::optional<ExactShape> exact_shape(const VolumeSpec& spec) {
  using std::numbers::pi;
  const double side = shortest_side(spec.extent);
  const double outer = ball_radius * side;
  const double inner = spec.pattern == VolumePattern::Shell ? cavity_radius * side : 0;
  if (spec.pattern == VolumePattern::Ball || spec.pattern == VolumePattern::Shell) {
    return ExactShape{4 * pi * (outer * outer * outer - inner * inner * inner) / 3,
                      4 * pi * (outer * outer + inner * inner), 4 * pi * (outer - inner), inner > 0 ? 2 : 1};
  }
  if (spec.pattern != VolumePattern::Torus) return std::nullopt;
  const double curvature = 2 * pi * pi * ring_radius * side;
  const double tube = tube_radius * side;
  return ExactShape{curvature * tube * tube, 2 * curvature * tube, curvature, 0};
}

}  // namespace reprise
