#include "variants/pulsar/search/sift.hpp"

#include <set>
#include <unordered_map>

namespace reprise::pulsar {
namespace {

bool is_better(const Peak& first, const Peak& second) {
  return first.log_chance != second.log_chance ? first.log_chance < second.log_chance
                                               : first.cell < second.cell;
}

double bin_of(const SearchPlan& plan, const Term& term) { return 1.0 * term.column / plan.columns_per_bin(); }

class BinSet {
 public:
  explicit BinSet(int bins) : bits_(bins) {}

  void add(double centre, double reach) {
    std::fill(at(centre - reach + 0.5), at(centre + reach + 1.5), true);
  }
  [[nodiscard]] bool meets(double centre, double reach) {
    const auto end = at(centre + reach + 1.5);
    return std::find(at(centre - reach + 0.5), end, true) != end;
  }

 private:
  std::vector<bool>::iterator at(double bin) {
    return bits_.begin() +
           static_cast<std::ptrdiff_t>(std::clamp(bin, 0.0, static_cast<double>(bits_.size())));
  }

  std::vector<bool> bits_;
};

// The parts of the spectrum that the peaks kept so far account for.
class Claims {
 public:
  explicit Claims(const SearchPlan& plan) : plan_(plan), harmonics_(plan.bins()), multiples_(plan.bins()) {}

  [[nodiscard]] bool has_multiple_at(double bin) { return multiples_.meets(bin, 0); }

  // Brings the peak's claimed terms down to the noise, and says whether any was above it.
  bool discount(Peak& peak) {
    const Stage& stage = plan_.sums.stage_of(peak.cell.harmonics);
    const float noise = stage.mean / static_cast<float>(stage.harmonics);
    bool changed = false;
    float sum = 0;
    for (Term& term : peak.terms) {
      const double bin = bin_of(plan_, term);
      // A template gathers power from the whole of its drift.
      if (term.power > noise && harmonics_.meets(bin, std::abs(peak.z()) * bin / peak.bin / 2)) {
        term.power = noise;
        changed = true;
      }
      sum += term.power;
    }
    peak.cell.power = sum;
    return changed;
  }

  void add(const Peak& peak) {
    constexpr int most_multiples = 16;
    const int summed = peak.cell.harmonics;
    const Stage& stage = plan_.sums.stage_of(summed);
    // Both the doubt in the fundamental and its drift grow with the harmonic.
    const double spread = (is_fractional(plan_.sums.algorithm) ? 0.5 : 1.0) / summed + std::abs(peak.z()) / 2;
    for (int multiple = 1; multiple <= most_multiples; ++multiple)
      multiples_.add(multiple * peak.bin, 1.5 + multiple * spread);

    // A brighter pulsar shows more harmonics than were summed, and each has wider skirts.
    const double brightness = (peak.cell.power - stage.mean) / std::max(1.0F, stage.threshold - stage.mean);
    const auto last = static_cast<int>(summed * std::clamp<double>(2 * brightness, 2, most_multiples));
    add_comb(peak, {peak.bin, spread, last});
    // Harmonics too weak to stand alone go on for about as far again.
    if (peak.followed && peak.followed->last > 1)
      add_comb(peak, {peak.followed->bin, peak.followed->spread, 2 * peak.followed->last});
  }

 private:
  void add_comb(const Peak& peak, const Comb& comb) {
    for (int harmonic = 1; harmonic <= comb.last; ++harmonic) {
      const double skirt =
          std::sqrt(brightest_from(peak, std::min(harmonic, peak.cell.harmonics / 2 + 1))) / 2;
      // A harmonic past the Nyquist frequency is folded back.
      harmonics_.add(std::abs(std::remainder(harmonic * comb.bin, plan_.samples)),
                     1 + std::min(skirt, 200.0) + harmonic * comb.spread);
    }
  }

  [[nodiscard]] double brightest_from(const Peak& peak, int harmonic) const {
    float brightest = 0;
    for (const Term& term : peak.terms) {
      if (term.column >= (harmonic - 0.5) * peak.bin * plan_.columns_per_bin())
        brightest = std::max(brightest, term.power);
    }
    return brightest;
  }

  const SearchPlan& plan_;
  BinSet harmonics_;
  BinSet multiples_;
};

Lines lines_among(const SearchPlan& plan, const std::vector<Peak>& peaks) {
  std::vector<Term> lines;
  for (const Peak& peak : peaks) {
    std::ranges::copy_if(peak.terms, std::back_inserter(lines), [&](const Term& term) {
      return peak.z() == 0 && !peak.followed && term.power > plan.sums.stages[0].threshold;
    });
  }
  return {std::move(lines), plan.columns_per_bin()};
}

class Sieve {
 public:
  // The peaks are in order, the best first.
  Sieve(const SearchPlan& plan, std::vector<Peak>& peaks)
      : plan_(plan), lines_(lines_among(plan, peaks)), claims_(plan) {
    for (Peak& peak : peaks) {
      waiting_.insert(waiting_.end(), &peak);
      by_bin_.try_emplace(std::lround(peak.bin), &peak);
    }
  }

  std::vector<Peak> run() {
    std::vector<Peak> kept;
    while (!waiting_.empty()) {
      Peak& peak = *waiting_.extract(waiting_.begin()).value();
      if (claims_.has_multiple_at(peak.bin)) continue;
      if (claims_.discount(peak)) {
        if (peak.cell.power <= plan_.sums.stage_of(peak.cell.harmonics).threshold) continue;
        peak.log_chance = plan_.detection.log_chance(peak.cell.harmonics, peak.cell.power);
        waiting_.insert(&peak);
        continue;
      }
      kept.push_back(peak.followed ? peak : at_its_fundamental(peak));
      claims_.add(kept.back());
    }
    std::ranges::sort(kept, is_better);
    return kept;
  }

 private:
  struct BetterFirst {
    bool operator()(const Peak* first, const Peak* second) const { return is_better(*first, *second); }
  };

  // Among a bright pulsar's peaks, the highest is often that of whichever harmonic happens to lie on a bin.
  Peak at_its_fundamental(Peak peak) {
    if (peak.z() == 0) {
      const auto fundamental =
          lines_.fundamental_of(bin_of(plan_, std::ranges::max(peak.terms, {}, &Term::power)));
      Peak* best = nullptr;
      for (const double side : {-0.5, 0.5}) {
        if (!fundamental || std::abs(*fundamental - peak.bin) <= 1) break;
        const auto found = by_bin_.find(std::lround(*fundamental + side));
        if (found != by_bin_.end() && waiting_.contains(found->second) &&
            (best == nullptr || is_better(*found->second, *best)))
          best = found->second;
      }
      if (best != nullptr) peak = *best;
    }
    peak.followed = peak.z() == 0 ? lines_.follow(peak.bin) : Comb{};
    return peak;
  }

  const SearchPlan& plan_;
  Lines lines_;
  Claims claims_;
  std::set<Peak*, BetterFirst> waiting_;
  std::unordered_map<std::int64_t, Peak*> by_bin_;
};

}  // namespace

std::vector<Peak> find_peaks(const SearchPlan& plan, std::span<const Candidate> cells) {
  const auto whole_bin_of = [&](const Candidate& cell) {
    return cell.place.cell / (is_fractional(plan.sums.algorithm) ? 2 * cell.harmonics : 1);
  };
  // Within a stage, power alone decides, which spares most of the work of significance.
  std::unordered_map<std::int64_t, Candidate> strongest;
  for (const Candidate& cell : cells) {
    Candidate& kept = strongest[std::int64_t{whole_bin_of(cell)} * most_harmonics + cell.harmonics];
    if (cell.power > kept.power) kept = cell;
  }
  std::unordered_map<int, Peak> best;
  for (const auto& [key, cell] : strongest) {
    const Peak peak{cell, plan.detection.log_chance(cell.harmonics, cell.power)};
    const auto [kept, is_new] = best.try_emplace(whole_bin_of(cell), peak);
    if (!is_new && is_better(peak, kept->second)) kept->second = peak;
  }
  std::vector<Peak> peaks;
  peaks.reserve(best.size());
  for (auto& [bin, peak] : best) peaks.push_back(std::move(peak));
  return peaks;
}

void describe_peak(const SearchPlan& plan, std::span<const Term> terms, Peak& peak) {
  peak.terms.assign(terms.begin(), terms.end());
  if (is_fractional(plan.sums.algorithm)) {
    peak.bin = peak.cell.place.cell / (2.0 * peak.cell.harmonics);
    return;
  }
  // The whole-bin sums say where they took each harmonic. The fundamental is a fit to those places, weighted
  // by the square of the power so that terms of noise count for little.
  double moment = 0;
  double weight = 0;
  for (int harmonic = 1; const Term& term : terms) {
    const double share = 1.0 * term.power * term.power * harmonic;
    moment += share * term.column;
    weight += share * harmonic++;
  }
  peak.bin = moment / weight;
}

void sift(const SearchPlan& plan, std::vector<Peak>& peaks) {
  std::ranges::sort(peaks, is_better);
  if (plan.settings.sift && !peaks.empty()) peaks = Sieve(plan, peaks).run();
}

}  // namespace reprise::pulsar
