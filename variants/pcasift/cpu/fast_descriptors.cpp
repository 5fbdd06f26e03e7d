// A window's addresses and blends are vectors, around plain loads of pixel pairs, which beat gather
// instructions. Those loads bound it. Gradients are never stored: the folded projection takes the patch.
#include <cstring>

#include "variants/pcasift/cpu/fast_steps.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pcasift/cpu/fast_descriptors.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pcasift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);
constexpr int piece = 256;
constexpr int patches_at_once = 12;
using Patch = std::array<float, ProjectionRows::pitch>;
using Samples = std::array<float, round_up(largest_window* largest_window, piece)>;

// Samples `first` to `first + count`, counted row after row. A vector may run past the last.
HWY_INLINE void sample_piece(const float* level, const Octave& octave, const Window& window, int first,
                             int count, float* samples) {
  const hn::RebindToSigned<decltype(floats)> integers;
  alignas(64) std::array<int, piece> corners;  // NOLINT(*-member-init): all are filled before use.
  alignas(64) std::array<std::array<float, piece>, 3> shares;     // NOLINT(*-member-init)
  alignas(64) std::array<std::array<float, 2 * piece>, 2> pairs;  // NOLINT(*-member-init)
  const auto all = [](auto value) HWY_ATTR { return hn::Set(floats, static_cast<float>(value)); };
  const auto whole = [&](auto value)
                         HWY_ATTR { return hn::ConvertTo(floats, hn::ConvertTo(integers, value)); };
  const auto half = all(window.side / 2);
  count = round_up(count, lanes);
  for (int k = 0; k < count; k += lanes) {
    const auto number = hn::Iota(floats, static_cast<float>(first + k));
    const auto j = whole(hn::Mul(hn::Add(number, all(0.5F)), all(1.0F / window.side)));
    const auto u = hn::Sub(hn::NegMulAdd(j, all(window.side), number), half);
    const auto v = hn::Sub(j, half);
    auto x = hn::Add(all(window.centre_x), hn::MulAdd(u, all(window.cosine), hn::Mul(v, all(window.sine))));
    auto y =
        hn::Add(all(window.centre_y), hn::NegMulAdd(u, all(window.sine), hn::Mul(v, all(window.cosine))));
    const auto near = hn::And(hn::Gt(hn::Min(x, y), all(-1)),
                              hn::And(hn::Lt(x, all(octave.width)), hn::Lt(y, all(octave.height))));
    x = hn::Min(hn::Max(x, all(0)), all(octave.width - 1));
    y = hn::Min(hn::Max(y, all(0)), all(octave.height - 1));
    const auto column = hn::Min(hn::ConvertTo(integers, x), hn::Set(integers, octave.width - 2));
    const auto row = hn::Min(hn::ConvertTo(integers, y), hn::Set(integers, octave.height - 2));
    hn::Store(hn::Add(hn::Mul(row, hn::Set(integers, octave.pitch)), column), integers, &corners[k]);
    const auto lower_share = hn::Sub(y, hn::ConvertTo(floats, row));
    hn::Store(hn::Sub(x, hn::ConvertTo(floats, column)), floats, &shares[0][k]);
    hn::Store(hn::IfThenElseZero(near, hn::Sub(all(1), lower_share)), floats, &shares[1][k]);
    hn::Store(hn::IfThenElseZero(near, lower_share), floats, &shares[2][k]);
  }
  const float* const below = level + octave.pitch;
#pragma GCC unroll 4
  for (int k = 0; k < count; ++k) {
    std::memcpy(&pairs[0][2 * k], level + corners[k], 2 * sizeof(float));
    std::memcpy(&pairs[1][2 * k], below + corners[k], 2 * sizeof(float));
  }
#pragma omp simd
  for (int k = 0; k < count; ++k) {
    samples[first + k] = shares[1][k] * blend(pairs[0][2 * k], pairs[0][2 * k + 1], shares[0][k]) +
                         shares[2][k] * blend(pairs[1][2 * k], pairs[1][2 * k + 1], shares[0][k]);
  }
}

HWY_INLINE void shrink(const Samples& samples, int side, Patch& patch) {
  std::array<int, patch_side> firsts{};
  std::array<float, patch_side> shares{};
  for (int k = 0; k < patch_side; ++k) {
    const Shrinking place(k, side);
    firsts[k] = place.first;
    shares[k] = place.share;
  }
  constexpr int pitch = round_up(largest_window, 16);
  std::array<float, patch_side * pitch> rows;  // NOLINT(*-member-init): filled below.
  for (int j = 0; j < patch_side; ++j) {
    for (int x = 0; x < side; x += lanes) {
      const auto upper = hn::LoadU(floats, &samples[firsts[j] * side + x]);
      const auto lower = hn::LoadU(floats, &samples[firsts[j] * side + side + x]);
      hn::StoreU(hn::MulAdd(hn::Sub(lower, upper), hn::Set(floats, shares[j]), upper), floats,
                 &rows[j * pitch + x]);
    }
  }
  for (int i = 0; i < patch_side; ++i) {
    const float* const column = &rows[firsts[i]];
    for (int j = 0; j < patch_side; ++j)
      patch[j * patch_side + i] = blend(column[j * pitch], column[j * pitch + 1], shares[i]);
  }
}

HWY_INLINE float sum_of_gradients(const Patch& patch) {
  const hn::CappedTag<float, 8> eight;
  auto sum = hn::Zero(eight);
  for (int j = 1; j <= gradient_side; ++j) {
    for (int i = 0; i < gradient_side; i += hn::MaxLanes(eight)) {
      const float* const centre = &patch[j * patch_side + 1 + i];
      const auto size =
          hn::Add(hn::AbsDiff(hn::LoadU(eight, centre + 1), hn::LoadU(eight, centre - 1)),
                  hn::AbsDiff(hn::LoadU(eight, centre + patch_side), hn::LoadU(eight, centre - patch_side)));
      sum = hn::Add(sum, hn::IfThenElseZero(hn::FirstN(eight, gradient_side - i), size));
    }
  }
  return hn::GetLane(hn::SumOfLanes(eight, sum));
}

// Three patches by four components, with twelve sums in registers.
HWY_INLINE std::array<std::array<float, 4>, 3> multiply(const Patch* patches, const float* weights) {
  std::array<std::array<hn::Vec<decltype(floats)>, 4>, 3> sums;  // NOLINT(*-member-init)
  for (auto& row : sums) row.fill(hn::Zero(floats));
  for (int k = 0; k < ProjectionRows::pitch; k += lanes) {
    const std::array pixels{hn::Load(floats, &patches[0][k]), hn::Load(floats, &patches[1][k]),
                            hn::Load(floats, &patches[2][k])};
    REPRISE_UNROLL
    for (int d = 0; d < 4; ++d) {
      const auto weight = hn::Load(floats, weights + d * ProjectionRows::pitch + k);
      REPRISE_UNROLL
      for (int p = 0; p < 3; ++p) sums[p][d] = hn::MulAdd(pixels[p], weight, sums[p][d]);
    }
  }
  std::array<std::array<float, 4>, 3> products{};
  REPRISE_UNROLL
  for (int k = 0; k < 12; ++k)
    products[k / 4][k % 4] = hn::GetLane(hn::SumOfLanes(floats, sums[k / 4][k % 4]));
  return products;
}

void describe_few(const float* levels, const Octave& octave, const ProjectionRows& projection,
                  std::span<Feature> features) {
  alignas(64) thread_local std::array<Patch, patches_at_once> patches{};
  alignas(64) thread_local Samples samples{};
  std::array<float, patches_at_once> factors{};
  const int count = static_cast<int>(features.size());
  for (int p = 0; p < count; ++p) {
    const Window window(features[p].keypoint);
    const float* const level = levels + features[p].keypoint.sample.level * octave.plane;
    const int total = window.side * window.side;
    for (int first = 0; first < total; first += piece)
      sample_piece(level, octave, window, first, std::min(piece, total - first), samples.data());
    if (window.side == patch_side) {
      std::copy_n(samples.begin(), patch_pixels, patches[p].begin());
    } else {
      shrink(samples, window.side, patches[p]);
    }
    factors[p] = gradient_factor(sum_of_gradients(patches[p]));
  }
  for (int d = 0; d < descriptor_length; d += 4) {
    for (int first = 0; first < count; first += 3) {
      const auto products = multiply(&patches[first], &projection.weights[d * ProjectionRows::pitch]);
      for (int p = first; p < std::min(first + 3, count); ++p) {
        for (int k = 0; k < 4; ++k)
          features[p].descriptor[d + k] = factors[p] * products[p - first][k] - projection.offset[d + k];
      }
    }
  }
}

}  // namespace reprise::pcasift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pcasift {

HWY_EXPORT(describe_few);

ProjectionRows::ProjectionRows(const Projection& projection) : weights(descriptor_length * pitch, 0.0F) {
  const FoldedProjection folded(projection);
  offset = folded.offset;
  for (int k = 0; k < patch_pixels; ++k) {
    for (int d = 0; d < descriptor_length; ++d) weights[d * pitch + k] = folded.weights[k][d];
  }
}

void describe(const float* levels, const Octave& octave, const ProjectionRows& projection,
              std::span<Feature> features) {
  for (std::size_t first = 0; first < features.size(); first += HWY_NAMESPACE::patches_at_once) {
    HWY_DYNAMIC_DISPATCH(describe_few)
    (levels, octave, projection,
     features.subspan(first, std::min<std::size_t>(HWY_NAMESPACE::patches_at_once, features.size() - first)));
  }
}

}  // namespace reprise::pcasift
#endif
