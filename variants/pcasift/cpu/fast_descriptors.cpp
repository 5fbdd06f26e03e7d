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
constexpr int rows_at_once = 5;
constexpr int most_reads = rows_at_once * largest_window;
constexpr int piece = round_up(most_reads + 16, 16);
constexpr int patches_at_once = 12;
using Patch = std::array<float, ProjectionRows::pitch>;
constexpr int most_samples = largest_window * largest_window;
using Samples = std::array<float, most_samples + 16>;

// Where some rows of a window read. Loops run in whole vectors, and so a little past each row.
struct Reads {
  alignas(64) std::array<int, piece> corners;
  alignas(64) std::array<float, piece> right_shares;
  alignas(64) std::array<float, piece> lower_shares;
  alignas(64) std::array<float, piece> near;  // 1 or 0. Only a window that leaves the image has these.
};

// std::min's references would keep a loop from vectorising.
HWY_INLINE float least(float first, float second) { return first < second ? first : second; }

template <bool Inside>
HWY_INLINE void locate_row(const Octave octave, const Window window, int j, int start, Reads& reads) {
  const int half = window.side / 2;
  const int padded = round_up(window.side, 8);
#pragma omp simd simdlen(8)
  for (int i = 0; i < padded; ++i) {
    float x = window.x(i - half, j - half);
    float y = window.y(i - half, j - half);
    if constexpr (!Inside) {
      reads.near[start + i] = least(least(x, y) + 1, least(octave.width - x, octave.height - y)) > 0 ? 1 : 0;
      x = least(x > 0 ? x : 0, octave.width - 1);
      y = least(y > 0 ? y : 0, octave.height - 1);
    }
    const auto column = static_cast<int>(Inside ? x : least(x, octave.width - 2));
    const auto row = static_cast<int>(Inside ? y : least(y, octave.height - 2));
    reads.corners[start + i] = row * octave.pitch + column;
    reads.right_shares[start + i] = x - column;
    reads.lower_shares[start + i] = y - row;
  }
}

template <bool Inside>
HWY_INLINE void sample_window(const float* level, const Octave& octave, const Window& window,
                              Samples& samples) {
  thread_local Reads reads{};
  alignas(64) thread_local std::array<std::array<float, 2 * piece>, 2> pairs{};
  const float* const below = level + octave.pitch;
  for (int top = 0; top < window.side; top += rows_at_once) {
    const int rows = std::min(rows_at_once, window.side - top);
    for (int j = 0; j < rows; ++j) locate_row<Inside>(octave, window, top + j, j * window.side, reads);
    for (int k = 0; k < rows * window.side; ++k) {
      std::memcpy(&pairs[0][2 * k], level + reads.corners[k], 2 * sizeof(float));
      std::memcpy(&pairs[1][2 * k], below + reads.corners[k], 2 * sizeof(float));
    }
    for (int k = 0; k < rows * window.side; k += lanes) {
      const auto along = [&](const float* row) HWY_ATTR {
        auto left = hn::Zero(floats);
        auto right = left;
        hn::LoadInterleaved2(floats, row + 2 * k, left, right);
        return hn::MulAdd(hn::Sub(right, left), hn::Load(floats, &reads.right_shares[k]), left);
      };
      const auto upper = along(pairs[0].data());
      const auto value =
          hn::MulAdd(hn::Sub(along(pairs[1].data()), upper), hn::Load(floats, &reads.lower_shares[k]), upper);
      hn::StoreU(Inside ? value : hn::Mul(value, hn::Load(floats, &reads.near[k])), floats,
                 &samples[top * window.side + k]);
    }
  }
}

HWY_INLINE bool is_inside(const Octave& octave, const Window& window) {
  const float reach = (std::abs(window.cosine) + std::abs(window.sine)) * window.side / 2 + 1;
  return std::min({window.centre_x, window.centre_y, octave.width - 1 - window.centre_x,
                   octave.height - 1 - window.centre_y}) > reach;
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
  // Plain arrays, since std::array's members are not compiled for the vectors' instruction set.
  using Vector = hn::Vec<decltype(floats)>;
  Vector sums[3][4];
  REPRISE_UNROLL
  for (int k = 0; k < 12; ++k) sums[k / 4][k % 4] = hn::Zero(floats);
  for (int k = 0; k < ProjectionRows::pitch; k += lanes) {
    const Vector pixels[]{hn::Load(floats, &patches[0][k]), hn::Load(floats, &patches[1][k]),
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
    if (is_inside(octave, window)) {
      sample_window<true>(level, octave, window, samples);
    } else {
      sample_window<false>(level, octave, window, samples);
    }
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
