// The level of noise along a spectrum. Noise powers are exponential, so the median of a run of them over ln 2
// estimates their mean, and ignores bright lines.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <numbers>
#include <span>
#include <vector>

#include "support/host_device.hpp"

namespace reprise::pulsar {

struct alignas(8) Amplitude {
  float real;
  float imaginary;

  [[nodiscard]] constexpr float power() const { return real * real + imaginary * imaginary; }
};

struct Bins {
  int first = 0;
  int end = 0;

  [[nodiscard]] constexpr int count() const { return end - first; }
  [[nodiscard]] constexpr int centre() const { return first + count() / 2; }
};

/// The upper of the two middle values. There must be at least one.
float median_of(std::span<const float> values);

/// The union of two lists of stretches, in order, with those that touch joined.
std::vector<Bins> merged(std::vector<Bins> stretches, const std::vector<Bins>& more = {});

/// Whether any of the stretches, which are in order and apart, shares a place with `range`.
inline bool meets(const std::vector<Bins>& stretches, Bins range) {
  const auto next = std::ranges::upper_bound(stretches, range.first, {}, &Bins::end);
  return next != stretches.end() && next->first < range.end;
}

/// PRESTO's runs from bin 1, of 6 ln(bin) bins each. A signal that drifts by up to `drift` bins would fill
/// one and pass for noise, so where red noise allows they are four times that. The last also takes what is
/// left over.
std::vector<Bins> noise_runs(int bins, int drift = 0);

/// PRESTO's second step: the powers of the bins `scaled` are divided by the level of those in `window`.
struct Block {
  Bins scaled;
  Bins window;
};
constexpr int longest_block = 4096;

/// `low_bin` is where the search starts, and `reach` the half-width of the widest template.
std::vector<Block> presto_blocks(int bins, int low_bin, int reach);

constexpr float level_of_median(float median) { return median * std::numbers::log2e_v<float>; }
constexpr float gain_of_median(float median) { return median > 0 ? 1 / level_of_median(median) : 0; }

/// The median of non-negative floats, by bisection on their bits, which are in the same order. `keys` has
/// count_below(k), least_from(k) and greatest_below(k). Returns the two middle keys.
template <class Keys>
REPRISE_HOST_DEVICE std::pair<int, int> middle_keys(const Keys& keys, int count) {
  const int rank = count / 2;
  int low = keys.least_from(0);
  int high = keys.greatest_below(INT32_MAX) + 1;
  int below_low = 0;
  while (below_low < rank && high - low > 1) {
    const int middle = low + (high - low) / 2;
    const int below = keys.count_below(middle);
    high = below > rank ? middle : high;
    low = below > rank ? low : middle;
    below_low = below > rank ? below_low : below;
  }
  const int upper = keys.least_from(low);
  return {count % 2 == 0 && below_low == rank ? keys.greatest_below(low) : upper, upper};
}

/// A run's level as smooth_level takes it: its logarithm, less the bias of a median.
REPRISE_HOST_DEVICE inline float log_level(float median, Bins run) {
  return std::log(level_of_median(median)) + 0.32F / static_cast<float>(run.count());
}

/// One run's level is uncertain by a sixth, which makes false alarms many times as common as they should be.
/// So it is averaged with up to 64 runs on either side, for as long as each doubling of the window agrees
/// with the narrower ones. Red noise and humps of interference stop it early.
REPRISE_HOST_DEVICE inline float averaged_level(const float* log_levels, const Bins* runs, int count,
                                                int run) {
  constexpr int widest = 64;
  constexpr float agreement = 4 * std::numbers::log2e_v<float>;  // Four deviations of a median of one power.
  float total = log_levels[run];
  float level = total;
  float low = -INFINITY;
  float high = INFINITY;
  const int most = std::min({widest, run, count - 1 - run});
  for (int reach = 0; reach < most;) {
    const float margin =
        agreement / std::sqrt(static_cast<float>(runs[run + reach].end - runs[run - reach].first));
    low = std::max(low, level - margin);
    high = std::min(high, level + margin);
    for (const int next = std::min(std::max(1, 2 * reach), most); reach < next; ++reach)
      total += log_levels[run - reach - 1] + log_levels[run + reach + 1];
    const float wider = total / static_cast<float>(2 * reach + 1);
    if (wider <= low || wider >= high) break;
    level = wider;
  }
  return std::exp(level);
}

/// The first runs are short and have few neighbours. Noise is white or red, so a later level is their floor.
REPRISE_HOST_DEVICE inline float smooth_level(const float* log_levels, const Bins* runs, int count, int run) {
  const int settled = std::min(32, count / 2);
  const float level = averaged_level(log_levels, runs, count, run);
  return run < settled ? std::max(level, averaged_level(log_levels, runs, count, settled)) : level;
}

/// The level from one run's centre to the next: a straight line, but flat at the spectrum's ends.
class Ramp {
 public:
  constexpr Ramp(const float* levels, const Bins* runs, int count, int run)
      : bins{run == 0 ? 1 : runs[run].centre(), run + 1 == count ? runs[run].end : runs[run + 1].centre()},
        centre_(runs[run].centre()),
        level_(levels[run]) {
    if (run + 1 == count) return;
    const float next = levels[run + 1];
    if (level_ > 0 && next > 0) {
      slope_ = 2 * (next - level_) / static_cast<float>(runs[run + 1].end - runs[run].first);
    } else {
      level_ += next;  // Beside bins that were blanked.
    }
  }

  /// Makes noise of mean power 1.
  REPRISE_HOST_DEVICE void normalise(Amplitude& amplitude, int bin) const {
    const float level = level_ + slope_ * static_cast<float>(std::max(bin - centre_, 0));
    const float scale = level > 0 ? 1 / std::sqrt(level) : 0;
    amplitude.real *= scale;
    amplitude.imaginary *= scale;
  }

  Bins bins;

 private:
  int centre_;
  float level_;
  float slope_ = 0;
};

/// Clears bin 0, whose power would leak into its neighbours, and the `ignored` bins of a normalised spectrum.
/// A bright line has skirts, so each range is widened until three bins in a row are down to the noise.
constexpr void clear_unwanted(Amplitude* spectrum, int bins, const Bins* ignored, int count) {
  spectrum[0] = {0, 0};
  const auto edge = [&](int from, int step) {
    int last_bright = from - step;
    for (int bin = from; bin > 0 && bin < bins && (bin - last_bright) * step <= 3; bin += step)
      last_bright = spectrum[bin].power() > 4 ? bin : last_bright;
    return last_bright;
  };
  for (int range = 0; range < count; ++range) {
    const int last = edge(ignored[range].end, 1);
    for (int bin = edge(ignored[range].first - 1, -1); bin <= last; ++bin) spectrum[bin] = {0, 0};
  }
}

}  // namespace reprise::pulsar
