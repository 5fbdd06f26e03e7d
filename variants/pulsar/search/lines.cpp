#include "variants/pulsar/search/lines.hpp"

namespace reprise::pulsar {

Lines::Lines(std::vector<Term> lines, int columns_per_bin)
    : lines_(std::move(lines)), columns_per_bin_(columns_per_bin) {
  std::ranges::sort(lines_, {}, &Term::column);
  lines_.erase(std::ranges::unique(lines_, {}, &Term::column).begin(), lines_.end());
}

std::optional<double> Lines::strongest_near(double bin, double reach) const {
  const auto first = std::ranges::lower_bound(lines_, (bin - reach) * columns_per_bin_, {}, &Term::column);
  const auto end = std::ranges::upper_bound(lines_, (bin + reach) * columns_per_bin_, {}, &Term::column);
  if (first >= end) return std::nullopt;
  return std::ranges::max_element(first, end, {}, &Term::power)->column / columns_per_bin_;
}

Comb Lines::follow(double bin) const {
  Comb comb{bin, 1, 0};
  for (int harmonic = 1; harmonic <= comb.last + 8; ++harmonic) {
    if (const auto line = strongest_near(harmonic * comb.bin, 1 + std::min(harmonic * comb.spread, bin / 8)))
      comb = {*line / harmonic, 1.0 / harmonic, harmonic};
  }
  return comb;
}

// If the line is harmonic m, then harmonics 1 to m + 2 should be lines too. One that is absent counts against
// m.
std::optional<double> Lines::fundamental_of(double bin) const {
  constexpr int highest_harmonic = 64;
  constexpr double least_spacing = 8;
  std::optional<double> fundamental;
  double best_score = 2.5;
  for (int order = 1; order <= highest_harmonic && bin / order >= least_spacing; ++order) {
    const double spacing = bin / order;
    double score = 0;
    for (int harmonic = 1; harmonic <= order + 2 && score > -4; ++harmonic) {
      const auto line = strongest_near(harmonic * spacing, 1 + 0.5 * harmonic / order);
      // A neighbour's skirt does not count.
      score += line && line == strongest_near(harmonic * spacing, std::min(spacing / 2, 200.0)) ? 1 : -1.5;
    }
    if (score > best_score) fundamental = spacing;
    best_score = std::max(best_score, score);
  }
  return fundamental;
}

}  // namespace reprise::pulsar
