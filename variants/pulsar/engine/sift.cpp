#include "variants/pulsar/engine/sift.hpp"

#include <set>
#include <unordered_map>

#include "variants/pulsar/engine/known_pulsars.hpp"
#include "variants/pulsar/model/significance.hpp"

namespace reprise::pulsar {
namespace {

bool is_better(const Peak& first, const Peak& second) {
  return first.log_chance != second.log_chance ? first.log_chance < second.log_chance
                                               : first.cell < second.cell;
}

Lines lines_among(const SearchPlan& plan, const std::vector<Peak>& peaks) {
  std::vector<Term> lines;
  for (const Peak& peak : peaks) {
    std::ranges::copy_if(peak.terms, std::back_inserter(lines), [&](const Term& term) {
      return peak.z() == 0 && !peak.followed && term.power > plan.sums.stages[0].threshold;
    });
  }
  return {std::move(lines), plan.columns_per_bin(), plan.samples};
}

class Sieve {
 public:
  // The peaks are in order, the best first.
  Sieve(const SearchPlan& plan, std::vector<Peak>& peaks)
      : plan_(plan), lines_(lines_among(plan, peaks)), known_(plan) {
    for (Peak& peak : peaks) {
      waiting_.insert(waiting_.end(), &peak);
      by_bin_.try_emplace(std::lround(peak.bin), &peak);
    }
    // Interference that is bright at its last blanked harmonics goes on past them.
    for (const IgnoredLine& line : plan.settings.ignored) {
      if (line.harmonics < most_harmonics) continue;
      const Comb comb = lines_.follow(
          {line.hz * plan.seconds, line.width_hz * plan.seconds / 2, std::vector<float>(line.harmonics)});
      if (std::ssize(comb.powers) > line.harmonics) known_.add(comb);
    }
  }

  std::vector<Peak> run() {
    std::vector<Peak> kept;
    while (!waiting_.empty()) {
      Peak& peak = *waiting_.extract(waiting_.begin()).value();
      if (known_.has_multiple_at(peak)) continue;
      if (const float power = known_.unclaimed_power(peak); power < peak.cell.power) {
        peak.cell.power = power;
        if (peak.cell.power <= plan_.sums.stage_of(peak.cell.harmonics).threshold) continue;
        peak.log_chance = plan_.detection.log_chance(peak.cell.harmonics, peak.cell.power);
        waiting_.insert(&peak);
        continue;
      }
      kept.push_back(peak.followed ? peak : at_its_fundamental(peak));
      known_.add(kept.back());
    }
    std::ranges::sort(kept, is_better);
    return kept;
  }

 private:
  struct BetterFirst {
    bool operator()(const Peak* first, const Peak* second) const { return is_better(*first, *second); }
  };

  // Whether the terms that are no harmonics of `fundamental` are noise, or nothing beside the rest. They are
  // neither where an interpulse has only weakened the odd harmonics.
  [[nodiscard]] bool loses_nothing(const Peak& peak, double fundamental) const {
    const Stage& stage = plan_.sums.stage_of(peak.cell.harmonics);
    int count = 0;
    double lost = 0;
    for (const Term& term : peak.terms) {
      if (std::abs(std::remainder(plan_.bin_of(term), fundamental)) <=
          1 + plan_.bin_of(term) / fundamental / 2)
        continue;
      ++count;
      lost += term.power;
    }
    return lost < 0.01 * peak.cell.power ||
           log_tail(Algorithm::Presto, count, lost * stage.harmonics / stage.mean) > std::log(0.01);
  }

  // The best waiting peak whose fundamental is within a bin of this one; null if there is none.
  [[nodiscard]] Peak* waiting_at(double bin) const {
    Peak* best = nullptr;
    for (const double side : {-0.5, 0.5}) {
      const auto found = by_bin_.find(std::lround(bin + side));
      if (found != by_bin_.end() && waiting_.contains(found->second) &&
          (best == nullptr || is_better(*found->second, *best)))
        best = found->second;
    }
    return best;
  }

  // Among a bright pulsar's peaks, the highest is often that of whichever harmonic happens to lie on a bin.
  // Near the Nyquist frequency it can be that of a subharmonic, whose sum has room for more of the harmonics.
  [[nodiscard]] double true_fundamental(const Peak& peak) const {
    const auto shown =
        peak.z() == 0 ? lines_.fundamental_of(plan_.bin_of(std::ranges::max(peak.terms, {}, &Term::power)))
                      : std::nullopt;
    if (shown && loses_nothing(peak, *shown)) return *shown;
    for (int multiple = peak.cell.harmonics; multiple > 1; --multiple) {
      if (waiting_at(multiple * peak.bin) != nullptr && loses_nothing(peak, multiple * peak.bin))
        return multiple * peak.bin;
    }
    return peak.bin;
  }

  [[nodiscard]] Peak at_its_fundamental(const Peak& peak) const {
    const double fundamental = true_fundamental(peak);
    const Peak* const better = std::abs(fundamental - peak.bin) > 1 ? waiting_at(fundamental) : nullptr;
    Peak chosen = better != nullptr ? *better : peak;
    chosen.followed = chosen.z() == 0 ? lines_.follow({fundamental, 1, {}}) : Comb{};
    return chosen;
  }

  const SearchPlan& plan_;
  Lines lines_;
  KnownPulsars known_;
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
