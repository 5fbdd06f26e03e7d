// Each pattern's part in each direction is a small integer. Those are summed exactly, and weighted last, so
// that rounding does not grow with the volume, and what cancels gives exactly 0.
#include "variants/minkowski/model/functionals.hpp"

#include <Eigen/Geometry>
#include <algorithm>
#include <bit>
#include <numbers>

#include "reprise/errors.hpp"

namespace reprise::minkowski {
namespace {

using Vector = Eigen::Vector3d;

constexpr int score_unit = 24;  // Section scores are in 24ths.

struct Parts {
  std::int64_t corners = 0;
  std::int64_t euler_6_eighths = 0;
  std::int64_t euler_26_eighths = 0;
  // For each mask, the pairs of corners that have the surface between them.
  std::array<std::int64_t, 8> crossings{};
  std::array<std::int64_t, 8> scores{};  // For each mask, the Euler number of the plane sections.
};

constexpr int is_set(unsigned pattern, unsigned corner) { return static_cast<int>((pattern >> corner) & 1U); }

// Vertices, less edges, plus faces, less the cube; each is shared by 8, 4, 2 or 1 cells.
constexpr int euler_6_eighths(unsigned pattern) {
  int eighths = 0;
  for (unsigned axes = 0; axes < 8; ++axes) {
    for (unsigned corner = 0; corner < 8; ++corner) {
      bool whole = (corner & axes) == 0;
      for (unsigned step = 0; step < 8; ++step) whole = whole && is_set(pattern, corner | (step & axes)) != 0;
      if (whole) eighths += (std::popcount(axes) % 2 == 0 ? 1 : -1) * (1 << std::popcount(axes));
    }
  }
  return eighths;
}

// A rectangle's part of the Euler number of an 8-connected section, in quarters. Its sides run from `corner`
// along the masks `a` and `b`.
constexpr int rectangle_score(unsigned pattern, unsigned corner, unsigned a, unsigned b) {
  const int diagonal = is_set(pattern, corner) + is_set(pattern, corner ^ a ^ b);
  const int set = diagonal + is_set(pattern, corner ^ a) + is_set(pattern, corner ^ b);
  if (set == 2) return diagonal == 1 ? 0 : -2;
  return set % 2 == 0 ? 0 : 2 - set;
}

constexpr int section_score(unsigned pattern, unsigned mask) {
  if (mask == 7) {
    int sixths = 0;
    for (unsigned c = 0; c < 8; ++c) {
      const int set = is_set(pattern, c ^ 1U) + is_set(pattern, c ^ 2U) + is_set(pattern, c ^ 4U);
      sixths += set % 3 == 0 ? 0 : 3 - 2 * set;
    }
    return sixths * score_unit / 6;
  }
  const auto lowest = [](unsigned axes) { return 1U << std::countr_zero(axes); };
  const unsigned others = 7U ^ mask;
  const bool is_axis = std::has_single_bit(mask);
  const unsigned a = is_axis ? lowest(others) : mask;
  const unsigned b = is_axis ? others ^ a : others;
  const int quarters = rectangle_score(pattern, 0, a, b) + rectangle_score(pattern, lowest(mask), a, b);
  return quarters * score_unit / (is_axis ? 8 : 4);  // Two cells share a face.
}

const std::array<Parts, pattern_count>& parts_of_patterns() {
  static const auto table = [] {
    std::array<Parts, pattern_count> parts{};
    for (unsigned p = 0; p < pattern_count; ++p) {
      parts[p] = {std::popcount(p), euler_6_eighths(p), euler_6_eighths(255 - p)};
      for (unsigned mask = 1; mask < 8; ++mask) {
        for (unsigned c = 0; c < 8; ++c)
          parts[p].crossings[mask] += is_set(p, c) > is_set(p, c ^ mask) ? 1 : 0;
        parts[p].scores[mask] = section_score(p, mask);
      }
    }
    return parts;
  }();
  return table;
}

Vector step_of(unsigned mask, const Spacing& spacing) {
  return {is_set(mask, 0) * spacing[0], is_set(mask, 1) * spacing[1], is_set(mask, 2) * spacing[2]};
}

// Signed, on the unit sphere.
double triangle_area(const Vector& p, const Vector& q, const Vector& r) {
  return 2 * std::atan2(p.dot(q.cross(r)), 1 + p.dot(q) + q.dot(r) + r.dot(p));
}

// How many cells share a pair of corners, and how many octants share its direction.
int sharers(unsigned mask) { return 8 >> std::popcount(mask); }

}  // namespace

// Six triangles tile an octant. Each gives a vertex the part between it, its sides' midpoints and the
// circumcentre.
PerMask direction_weights(const Spacing& spacing) {
  constexpr std::array<unsigned, 6> ring{1, 3, 2, 6, 4, 5};
  PerMask weights{};
  for (std::size_t k = 0; k < ring.size(); ++k) {
    const std::array masks{ring[k], ring[(k + 1) % ring.size()], 7U};
    const auto vertex = [&](int n) -> Vector { return step_of(masks[n % 3], spacing).normalized(); };
    const Vector centre = (vertex(1) - vertex(0)).cross(vertex(2) - vertex(0)).normalized();
    for (int n = 0; n < 3; ++n) {
      const double area = triangle_area(vertex(n), (vertex(n) + vertex(n + 1)).normalized(), centre) +
                          triangle_area(vertex(n), centre, (vertex(n) + vertex(n + 2)).normalized());
      weights[masks[n]] += area * sharers(masks[n]) / (2 * std::numbers::pi);
    }
  }
  return weights;
}

Measures::Measures(const Spacing& spacing) : voxel_volume_(spacing[0] * spacing[1] * spacing[2]) {
  const auto [least, most] = std::ranges::minmax(spacing);
  if (least < 1e-30 || most > 1e30 || most > 1e6 * least || std::isnan(voxel_volume_))
    throw InputError("the spacing must be from 1e-30 to 1e30, with no side over a million times another");
  const PerMask weights = direction_weights(spacing);
  const Spacing inverse{1 / spacing[0], 1 / spacing[1], 1 / spacing[2]};
  for (unsigned mask = 1; mask < 8; ++mask) {
    per_crossing_[mask] = 2 * voxel_volume_ * weights[mask] / (sharers(mask) * step_of(mask, spacing).norm());
    per_section_score_[mask] =
        2 * std::numbers::pi * weights[mask] / (score_unit * step_of(mask, inverse).norm());
  }
}

Functionals Measures::of(const Counts& counts) const {
  const auto& table = parts_of_patterns();
  Parts sum;
  for (int p = 1; p < pattern_count; ++p) {
    const auto count = static_cast<std::int64_t>(counts.patterns[p]);
    if (count == 0) continue;
    sum.corners += count * table[p].corners;
    sum.euler_6_eighths += count * table[p].euler_6_eighths;
    sum.euler_26_eighths += count * table[p].euler_26_eighths;
    for (int mask = 1; mask < 8; ++mask) {
      sum.crossings[mask] += count * table[p].crossings[mask];
      sum.scores[mask] += count * table[p].scores[mask];
    }
  }
  Functionals result{.volume = voxel_volume_ * static_cast<double>(sum.corners) / 8,
                     .euler_6 = static_cast<double>(sum.euler_6_eighths) / 8,
                     .euler_26 = static_cast<double>(sum.euler_26_eighths) / 8};
  for (int mask = 1; mask < 8; ++mask) {
    result.surface += per_crossing_[mask] * static_cast<double>(sum.crossings[mask]);
    result.mean_curvature += per_section_score_[mask] * static_cast<double>(sum.scores[mask]);
  }
  return result;
}

}  // namespace reprise::minkowski
