// The two changes that the cleaning makes to samples. T is a byte or a float, and team.hpp explains `Team`.
#pragma once

#include <type_traits>

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

struct Scaling {
  float scale = 1;
  float offset = 0;

  [[nodiscard]] constexpr bool changes_nothing() const { return scale == 1 && offset == 0; }

  /// A byte is rounded down.
  template <class T>
  [[nodiscard]] constexpr T apply(T value) const {
    const float scaled = static_cast<float>(value) * scale + offset;
    return static_cast<T>(std::is_same_v<T, float> ? scaled : std::min(std::max(scaled, 0.0F), 255.0F));
  }
};

/// One channel, and the stretches of it that are to be bridged.
template <class T>
struct BrokenChannel {
  T* row;
  int samples;
  const Bins* stretches;
  int count;

  /// Replaces stretch `k` by a straight line between the means of the samples on its two sides. It reads none
  /// of the stretches, so they can be bridged in any order.
  template <class Team>
  REPRISE_HOST_DEVICE void bridge(Team team, int k) const {
    const auto [sum_before, before] = sum_beside(team, k, -1);
    const auto [sum_after, after] = sum_beside(team, k, 1);
    const double both = (sum_before + sum_after) / std::max(before + after, 1);
    const double start = before >= 64 ? sum_before / before : both;
    const double slope = ((after >= 64 ? sum_after / after : both) - start) / stretches[k].count();
    // Bytes are rounded so that their running sum is right, which keeps the level of data with few bits.
    const auto rounded_sum = [&](int length) {
      return std::floor(length * (start + slope * length / 2) + 0.5);
    };
    for (int j = team.rank(); j < stretches[k].count(); j += team.size()) {
      row[stretches[k].first + j] = static_cast<T>(
          std::is_same_v<T, float> ? start + slope * (j + 0.5)
                                   : std::min(std::max(rounded_sum(j + 1) - rounded_sum(j), 0.0), 255.0));
    }
  }

  /// The sum and the number of the nearest samples that are in no stretch, before (`step` -1) or after (1).
  template <class Team>
  [[nodiscard]] REPRISE_HOST_DEVICE std::pair<double, int> sum_beside(Team team, int k, int step) const {
    const int wanted = 2 * std::min(std::max(128, stretches[k].count()), samples / 2);
    double sum = 0;
    int taken = 0;
    for (; k >= 0 && k < count && taken < wanted; k += step) {
      const bool is_outermost = k + step < 0 || k + step == count;
      const Bins clear = step < 0 ? Bins{is_outermost ? 0 : stretches[k - 1].end, stretches[k].first}
                                  : Bins{stretches[k].end, is_outermost ? samples : stretches[k + 1].first};
      const int length = std::min(clear.count(), wanted - taken);
      const T* const first = row + (step < 0 ? clear.end - length : clear.first);
      for (int j = team.rank(); j < length; j += team.size()) sum += first[j];
      taken += length;
    }
    return {team.sum(sum), taken};
  }
};

}  // namespace reprise::pulsar
