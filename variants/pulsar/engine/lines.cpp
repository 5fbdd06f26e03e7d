#include "variants/pulsar/engine/lines.hpp"

namespace reprise::pulsar {

Lines::Lines(std::vector<Term> lines, int columns_per_bin, int samples)
    : lines_(std::move(lines)), columns_per_bin_(columns_per_bin), samples_(samples) {
  std::ranges::sort(lines_, {}, &Term::column);
  lines_.erase(std::ranges::unique(lines_, {}, &Term::column).begin(), lines_.end());
}

const Term* Lines::strongest_near(double bin, double reach) const {
  bin = folded(bin, samples_);
  const auto first = std::ranges::lower_bound(lines_, (bin - reach) * columns_per_bin_, {}, &Term::column);
  const auto end = std::ranges::upper_bound(lines_, (bin + reach) * columns_per_bin_, {}, &Term::column);
  return first < end ? &*std::ranges::max_element(first, end, {}, &Term::power) : nullptr;
}

Comb Lines::follow(Comb comb) const {
  const double last_bin =
      std::max(4.0 * samples_, 256 * comb.bin);  // A folded comb can meet the same lines for ever.
  for (auto harmonic = std::ssize(comb.powers) + 1; harmonic <= std::ssize(comb.powers) + 8; ++harmonic) {
    const auto order = static_cast<double>(harmonic);
    const double expected = order * comb.bin;
    const Term* const line = strongest_near(expected, 1 + std::min(order * comb.spread, comb.bin / 8));
    if (line == nullptr || expected > last_bin) continue;
    const double offset = std::remainder(expected, samples_);
    comb.bin += (std::copysign(line->column / columns_per_bin_, offset) - offset) / order;
    comb.spread = 1 / order;
    comb.powers.resize(harmonic - 1);
    comb.powers.push_back(line->power);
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
      const Term* const line = strongest_near(harmonic * spacing, 1 + 0.5 * harmonic / order);
      // A neighbour's skirt does not count.
      score += line != nullptr && line == strongest_near(harmonic * spacing, std::min(spacing / 2, 200.0))
                   ? 1
                   : -1.5;
    }
    if (score > best_score) fundamental = spacing;
    best_score = std::max(best_score, score);
  }
  return fundamental;
}

}  // namespace reprise::pulsar
