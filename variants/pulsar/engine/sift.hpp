// From the cells over the threshold to one candidate for each pulsar.
#pragma once

#include <span>

#include "variants/pulsar/engine/lines.hpp"
#include "variants/pulsar/model/search_plan.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

struct Peak {
  Candidate cell;  ///< Its series is the trial's number.
  double log_chance = 0;
  std::vector<Term> terms;
  double bin = 0;  ///< The Fourier bin of the fundamental.
  /// The harmonics that stand out by themselves, once sift() has looked for them.
  std::optional<Comb> followed;

  [[nodiscard]] double z() const { return 2.0 * cell.place.row / cell.harmonics; }
};

/// Of one trial's cells, the most significant for each whole bin of the fundamental.
std::vector<Peak> find_peaks(const SearchPlan& plan, std::span<const Candidate> cells);

/// Gives a peak its terms, and with them its fundamental.
void describe_peak(const SearchPlan& plan, std::span<const Term> terms, Peak& peak);

/// Puts the best first and, if the plan sifts, drops the echoes. A peak's terms lose what a better one's
/// harmonics can account for. It is an echo if that puts it under the threshold, or if its fundamental is a
/// multiple of the better one's. That covers every ratio of frequencies, where a table of ratios leaves some.
void sift(const SearchPlan& plan, std::vector<Peak>& peaks);

}  // namespace reprise::pulsar
