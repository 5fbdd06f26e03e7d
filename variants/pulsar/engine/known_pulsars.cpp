#include "variants/pulsar/engine/known_pulsars.hpp"

#include <numbers>
#include <numeric>
#include <ranges>

namespace reprise::pulsar {
namespace {

constexpr int most_multiples = 16;

Bins bins_around(double centre, double reach, int bins) {
  const auto nearest = [&](double bin) { return static_cast<int>(std::clamp<double>(bin + 0.5, 0, bins)); };
  return {nearest(centre - reach), nearest(centre + reach + 1)};
}

auto eighths_around(double centre, double reach) {
  return std::views::iota(std::llround(8 * (centre - reach)), std::llround(8 * (centre + reach)) + 1);
}

}  // namespace

double KnownPulsars::spread_of(const Peak& peak) const {
  return (is_fractional(plan_.sums.algorithm) ? 0.5 : 1.0) / peak.cell.harmonics + std::abs(peak.z()) / 2;
}

void KnownPulsars::add(const Peak& peak) {
  const int summed = peak.cell.harmonics;
  const double spread = spread_of(peak);
  for (int multiple = 1; multiple <= most_multiples; ++multiple) {
    for (const std::int64_t eighth : eighths_around(multiple * peak.bin, multiple * spread))
      multiples_.insert(eighth);
  }

  // The more power is left in the upper half of the harmonics, the further they go on.
  const Stage& stage = plan_.sums.stage_of(summed);
  Comb own{peak.bin, spread, std::vector<float>(summed)};
  for (const Term& term : peak.terms)
    own.powers[std::clamp<int>(static_cast<int>(std::lround(plan_.bin_of(term) / peak.bin)), 1, summed) - 1] =
        term.power;
  const auto upper = std::span(own.powers).subspan(summed / 2);
  const double excess = std::reduce(upper.begin(), upper.end()) - stage.mean / 2;
  const auto last =
      static_cast<int>(summed * std::clamp<double>(6 * excess / std::max(1.0F, stage.threshold - stage.mean),
                                                   2, most_multiples));
  // Harmonics that drift were not seen as lines, so they may be as bright as the last that were summed.
  if (peak.z() != 0) own.powers.resize(last, std::ranges::max(upper));

  const Comb& followed = peak.followed.value_or(Comb{});
  const bool is_better_placed = std::ssize(followed.powers) > summed;
  add_harmonics(own, is_better_placed ? summed : last);
  add_harmonics(followed,
                std::max(is_better_placed ? last : 0, 2 * static_cast<int>(followed.powers.size())));
}

// A harmonic that is no line is under the threshold for one. A line's skirts fall as 1 / (pi distance).
void KnownPulsars::add_harmonics(const Comb& comb, int last) {
  constexpr double margin = 1.3;  // A line between two columns is brighter than either.
  constexpr double faintest = 0.4;
  constexpr double longest_skirt = 200;
  const float no_line = plan_.sums.stages[0].threshold;
  for (int harmonic = 1; harmonic <= last; ++harmonic) {
    const float power = harmonic <= std::ssize(comb.powers) ? comb.powers[harmonic - 1] : 0;
    const double centre = folded(harmonic * comb.bin, plan_.samples);
    const double doubt = 0.5 + harmonic * comb.spread;
    const double skirt = margin * std::sqrt(power) / std::numbers::pi;
    const Bins near =
        bins_around(centre, doubt + std::clamp(skirt / faintest, 0.5, longest_skirt), plan_.bins());
    for (int bin = near.first; bin < near.end; ++bin) {
      const double distance = std::abs(bin - centre) - doubt;
      const double amplitude = distance < 1 ? margin * std::sqrt(std::max(power, no_line)) : skirt / distance;
      amplitudes_[bin] = std::max(amplitudes_[bin], static_cast<float>(amplitude));
    }
  }
}

bool KnownPulsars::has_multiple_at(const Peak& peak) const {
  return std::ranges::any_of(eighths_around(peak.bin, 2 * spread_of(peak)),
                             [&](std::int64_t eighth) { return multiples_.contains(eighth); });
}

float KnownPulsars::unclaimed_power(const Peak& peak) const {
  const Stage& stage = plan_.sums.stage_of(peak.cell.harmonics);
  const float noise = stage.mean / static_cast<float>(stage.harmonics);
  float sum = 0;
  for (const Term& term : peak.terms) {
    // A template gathers power from the whole of its drift.
    const double centre = plan_.bin_of(term);
    const Bins near = bins_around(centre, std::abs(peak.z()) * centre / peak.bin / 2, plan_.bins());
    float claimed = 0;
    for (int bin = near.first; bin < near.end && term.power > noise; ++bin) {
      if (const auto found = amplitudes_.find(bin); found != amplitudes_.end())
        claimed = std::max(claimed, found->second);
    }
    const float left = std::max(0.0F, std::sqrt(term.power) - claimed);
    sum += claimed > 0 ? std::max(noise, left * left) : term.power;
  }
  return sum;
}

}  // namespace reprise::pulsar
