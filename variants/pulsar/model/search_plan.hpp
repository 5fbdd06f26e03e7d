// What a user asks of a search, and all that follows from that and from the observation's shape.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "variants/pulsar/model/cleaning.hpp"
#include "variants/pulsar/model/detection.hpp"
#include "variants/pulsar/model/dispersion.hpp"
#include "variants/pulsar/model/templates.hpp"

namespace reprise::pulsar {

/// Interference at a frequency and its multiples.
struct IgnoredLine {
  double hz = 0;
  double width_hz = 0;
  int harmonics = 1;
  bool widens = false;  ///< Harmonic i is i times as wide.
};

struct SearchSettings {
  Algorithm algorithm = Algorithm::Presto;
  int harmonics = 16;
  int zmax = 0;
  double low_hz = 1;  ///< These two bound the highest harmonic.
  double high_hz = 10000;
  std::optional<double> sigma;
  double false_alarms = 0.1;  ///< Sets the threshold, unless `sigma` does.
  bool presto_levels = false;
  std::optional<DmRange> dm;
  std::vector<IgnoredLine> ignored;
  CleaningSettings cleaning;
  bool sift = true;
  int batch = 0;  ///< Trial DMs at once; 0 leaves it to the variant.
};

/// The rows of a plane: z = -zmax to zmax in steps of 2, with an odd zmax rounded up.
constexpr int rows_for(int zmax) { return 2 * pieces(zmax, 2) + 1; }

struct SearchPlan {
  SearchPlan() = default;
  /// Throws InputError for settings that do not suit each other or the observation.
  SearchPlan(const Observation& observation, SearchSettings wanted);

  [[nodiscard]] int trials() const { return static_cast<int>(dms.size()); }
  [[nodiscard]] int bins() const { return samples / 2; }
  /// Amplitudes from one trial's spectrum to the next.
  [[nodiscard]] std::size_t spectrum_pitch() const { return round_up(bins() + 1, 16); }
  /// Floats from one trial's series to the next.
  [[nodiscard]] std::size_t series_pitch() const { return round_up(samples, 16); }
  /// The floats that a trial needs for its series, and then for its plane.
  [[nodiscard]] std::size_t plane_room() const {
    return std::max<std::size_t>(series_pitch(), sums.shape.cells());
  }
  [[nodiscard]] std::size_t trial_bytes() const {
    return spectrum_pitch() * sizeof(Amplitude) + plane_room() * 5;
  }
  [[nodiscard]] int columns_per_bin() const { return is_fractional(sums.algorithm) ? 2 : 1; }
  [[nodiscard]] double bin_of(const Term& term) const { return 1.0 * term.column / columns_per_bin(); }
  /// Trials at once: those of the settings, or else no more than `most`, and even batches.
  [[nodiscard]] int batch_within(std::size_t most) const;
  /// The mean number of cells of noise at `level` sigma or above, in the whole search.
  [[nodiscard]] double false_alarms(double level) const { return trials() * detection.false_alarms(level); }

  SearchSettings settings;
  int samples = 0;  ///< The first of the observation's, in a number that transforms quickly.
  double seconds = 0;
  bool cleans = false;
  Bins searched;
  std::vector<double> dms;
  std::vector<double> delays_per_dm;
  std::vector<Bins> runs;
  std::vector<Bins> block_windows;  ///< These two are empty unless the levels are PRESTO's.
  std::vector<Bins> block_bins;
  std::vector<Bins> ignored;  ///< The ranges are sorted, and do not overlap.
  Templates templates;
  Detection detection;
  double sigma = 0;
  SumPlan sums;  ///< For one trial.
  std::vector<std::string> notes;
};

}  // namespace reprise::pulsar
