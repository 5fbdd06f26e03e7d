// Differences of Gaussians exist for three rows at a time. Vectors compare each with its six nearest
// neighbours, and the few that pass are tested in full. Reading the six levels bounds it.
#include <bit>

#include "variants/pcasift/cpu/fast_steps.hpp"
#include "variants/pcasift/model/orientation.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pcasift/cpu/fast_keypoints.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pcasift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);

// The differences of the latest three rows.
struct RecentRows {
  float* values;
  int pitch;

  [[nodiscard]] float* row(int level, int y) const {
    return values + (y % 3 * difference_levels + level) * pitch;
  }
  float operator()(int level, int x, int y) const { return row(level, y)[x]; }

  void add(const float* levels, const Octave& octave, int y) const {
    float* const to = row(0, y);
    for (int x = 0; x < octave.width; x += lanes) {
      const float* const from = levels + octave.at(x, y);
      auto lower = hn::LoadU(floats, from);
      REPRISE_UNROLL
      for (int level = 0; level < difference_levels; ++level) {
        const auto upper = hn::LoadU(floats, from + (level + 1) * octave.plane);
        hn::StoreU(hn::Sub(upper, lower), floats, to + level * pitch + x);
        lower = upper;
      }
    }
  }
};

// A bit for each lane that may hold an extremum.
HWY_INLINE unsigned likely_extrema(const float* centre, const std::array<const float*, 6>& neighbours,
                                   int x) {
  const auto value = hn::LoadU(floats, centre + x);
  auto highest = hn::Set(floats, least_candidate);
  auto lowest = hn::Neg(highest);
  REPRISE_UNROLL
  for (const float* row : neighbours) {
    const auto neighbour = hn::LoadU(floats, row + x);
    highest = hn::Max(highest, neighbour);
    lowest = hn::Min(lowest, neighbour);
  }
  const auto likely = hn::Or(hn::Ge(value, highest), hn::Le(value, lowest));
  if (hn::AllFalse(floats, likely)) return 0;
  std::array<std::uint8_t, 8> bits{};
  hn::StoreMaskBits(floats, likely, bits.data());
  return bits[0] + 256U * bits[1];
}

void settle_band(const float* levels, const Octave& octave, Rows band, std::vector<Sample>& samples) {
  const int first = std::max(band.first, border);
  const int end = std::min(band.end, octave.height - border);
  if (first >= end) return;
  thread_local HostArray<float> memory;
  const int pitch = octave.pitch + 16;
  memory.resize(3 * difference_levels * pitch);
  const RecentRows recent{memory.data(), pitch};
  const DifferenceOfLevels dog{levels, octave};
  recent.add(levels, octave, first - 1);
  recent.add(levels, octave, first);
  for (int y = first; y < end; ++y) {
    recent.add(levels, octave, y + 1);
    for (int level = 1; level <= intervals; ++level) {
      const float* const centre = recent.row(level, y);
      const std::array<const float*, 6> neighbours{
          centre - 1,     centre + 1,    recent.row(level, y - 1), recent.row(level, y + 1),
          centre - pitch, centre + pitch};
      for (int left = 0; left < octave.width - border; left += lanes) {
        for (unsigned bits = likely_extrema(centre, neighbours, left); bits != 0; bits &= bits - 1) {
          const int x = left + std::countr_zero(bits);
          if (!is_inside_border(octave, x, y) || !is_extremum(recent, level, x, y)) continue;
          if (Sample sample{octave.number, level, y, x}; settle(dog, sample)) samples.push_back(sample);
        }
      }
    }
  }
}

std::array<float, angle_bins> histogram_around(const float* levels, const Octave& octave,
                                               const Keypoint& keypoint) {
  constexpr int widest = 48;
  const Neighbourhood around(octave, keypoint);
  const int width = around.right - around.left + 1;
  const int padded = round_up(width, 8);
  std::array<float, widest / 2> falloff{};
  for (int k = 0; k <= 16; ++k) falloff[k] = std::exp(around.falloff * static_cast<float>(k * k));
  std::array<float, widest> across{};
  for (int x = 0; x < width; ++x) across[x] = falloff[std::abs(around.left + x - keypoint.sample.column)];
  // Neighbours tend to share a bin, and would wait for each other in one histogram.
  std::array<float, 4 * angle_bins> parts{};
  std::array<float, widest> votes{};
  std::array<int, widest> bins{};
  for (int y = around.top; y <= around.bottom; ++y) {
    const float* const row = levels + keypoint.sample.level * octave.plane + octave.at(around.left, y);
    const float down = falloff[std::abs(y - keypoint.sample.row)];
    const int pitch = octave.pitch;
#pragma omp simd simdlen(8)
    for (int x = 0; x < padded; ++x) {
      const float rightward = row[x + 1] - row[x - 1];
      const float up = row[x - pitch] - row[x + pitch];
      votes[x] = down * across[x] * std::sqrt(rightward * rightward + up * up);
      bins[x] = 4 * angle_bin_by_slopes(rightward, up) + x % 4;
    }
    for (int x = 0; x < width; ++x) parts[bins[x]] += votes[x];
  }
  std::array<float, angle_bins> histogram{};
  for (int k = 0; k < std::ssize(parts); ++k) histogram[k / 4] += parts[k];
  return histogram;
}

}  // namespace reprise::pcasift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pcasift {

HWY_EXPORT(settle_band);
HWY_EXPORT(histogram_around);

void settle_rows(const float* levels, const Octave& octave, Rows rows, std::vector<Sample>& samples) {
  HWY_DYNAMIC_DISPATCH(settle_band)(levels, octave, rows, samples);
}

void orient_sample(const float* levels, const Octave& octave, const Sample& sample,
                   std::vector<Keypoint>& keypoints) {
  const Keypoint keypoint = keypoint_at(DifferenceOfLevels{levels, octave}, sample);
  add_orientations(keypoint, HWY_DYNAMIC_DISPATCH(histogram_around)(levels, octave, keypoint), keypoints);
}

}  // namespace reprise::pcasift
#endif
