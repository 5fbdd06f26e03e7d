#include "variants/pulsar/engine/refinement.hpp"

#include <boost/math/tools/minima.hpp>

#include "variants/pulsar/engine/folding.hpp"
#include "variants/pulsar/model/significance.hpp"

namespace reprise::pulsar {
namespace {

// The place of the highest of a few even steps across `reach` either side, made exact by Brent's method.
template <class Function>
double highest_near(double centre, double reach, int steps, Function function) {
  double best = centre;
  double highest = function(centre);
  for (int k = -steps; k <= steps; ++k) {
    if (const double place = centre + reach * k / steps, value = function(place); value > highest) {
      highest = value;
      best = place;
    }
  }
  const double step = reach / steps;
  const auto [offset, lowest] = boost::math::tools::brent_find_minima(
      [&](double x) { return -function(best + (x - 2) * step); }, 1.0, 3.0, 12);
  return -lowest > highest ? best + (offset - 2) * step : best;
}

struct TermSum {
  int count = 0;
  double power = 0;
  double greatest = 0;

  void add(std::optional<double> term) {
    if (!term) return;
    ++count;
    power += *term;
    greatest = std::max(greatest, *term);
  }
  [[nodiscard]] double excess() const { return power - count; }
  [[nodiscard]] double log_chance() const {
    return count > 0 ? log_tail(Algorithm::Presto, count, power) : 0;
  }
};

// A fundamental, in bins, and its drift.
class Harmonics {
 public:
  Harmonics(FineSpectrum& spectrum, const SearchPlan& plan, const Finding& finding)
      : bin(finding.frequency_hz * plan.seconds),
        z(finding.z),
        spectrum_(spectrum),
        has_drift_(plan.settings.zmax > 0),
        count_(static_cast<int>(finding.harmonics)) {}

  // The first `count` harmonics of another source say nothing about this one.
  void avoid(double other_bin, double skirt, int count) {
    others_.push_back({other_bin, std::min(skirt, other_bin / 4), count});
  }

  void find_fundamental() {
    tune();
    // A line that is nearly all of the series is no high harmonic, though its rounding may fill a comb.
    const double lowest = std::max(spectrum_.share_at(bin) >= nearly_all ? bin / 4.5 : 0, 4.0);
    for (int round = 0; round < 4 && (go_up() || go_down(lowest)); ++round) tune();
    if (go_to_lone_tone()) tune();
  }

  // The number of harmonics whose sum is the most significant.
  int best_count(int most) {
    TermSum sum;
    int best = 1;
    double best_chance = 0;
    for (int harmonic = 1; harmonic <= most; ++harmonic) {
      sum.add(term(harmonic * bin, harmonic * z));
      if (const double chance = sum.log_chance(); chance < best_chance - 1) {
        best_chance = chance;
        best = harmonic;
      }
    }
    return best;
  }

  std::vector<Harmonic> seen() {
    std::vector<Harmonic> all(count_);
    for (int harmonic = 1; harmonic <= count_; ++harmonic) {
      if (const std::optional<double> power = term(harmonic * bin, harmonic * z))
        all[harmonic - 1] = {*power, *power * spectrum_.level(harmonic * bin)};
    }
    return all;
  }

  double bin;
  double z;

 private:
  struct OtherSource {
    double bin;
    double skirt;
    int harmonics;
  };

  std::optional<double> term(double at, double drift) {
    const auto covers = [&](const OtherSource& other) {
      return at < (other.harmonics + 0.5) * other.bin && at > other.bin / 2 &&
             std::abs(std::remainder(at, other.bin)) < other.skirt;
    };
    return std::ranges::any_of(others_, covers) ? std::nullopt : spectrum_.power(at, drift);
  }

  // A drifting signal's harmonics are dear to read, as each covers as many bins as it drifts.
  [[nodiscard]] int most_terms() const {
    return std::clamp(static_cast<int>(std::sqrt(4000 / (std::abs(z) + 1e-9))), 2, 256);
  }

  double power(double at, double drift) {
    TermSum sum;
    for (int harmonic = 1; harmonic <= count_; ++harmonic) sum.add(term(harmonic * at, harmonic * drift));
    return sum.excess();
  }

  // Each round places the harmonics well enough to read twice as many.
  void tune() {
    for (int round = 0, before = 0; round < 9 && count_ > before; ++round) {
      for (int pass = 0; pass < (has_drift_ ? 2 : 1); ++pass) {
        bin = highest_near(bin, 0.75 / count_, 3, [&](double at) { return power(at, z); });
        if (has_drift_) z = highest_near(z, 2.0 / count_, 2, [&](double drift) { return power(bin, drift); });
      }
      before = count_;
      count_ = std::max(count_, best_count(std::min(2 * count_, most_terms())));
    }
  }

  // The first terms of `fundamental`, apart: those whose numbers are multiples of `ratio`, and the others.
  std::array<TermSum, 2> split(double fundamental, int ratio, int count) {
    std::array<TermSum, 2> sums;
    for (int harmonic = 1; harmonic <= count; ++harmonic)
      sums[harmonic % ratio == 0 ? 0 : 1].add(term(harmonic * fundamental, harmonic * z * fundamental / bin));
    return sums;
  }

  // Pulses that vary in height or jitter put power between their harmonics, in a pattern that repeats from
  // one harmonic to the next. So a whole comb of places can be high by one chance. This is the scatter of
  // such combs beyond that of noise, from some that lie between the terms of `pitch` times the frequency over
  // `ratio`.
  double scatter_of_combs(int pitch, int ratio, int teeth) {
    constexpr int combs = 24;
    double sum = 0;
    double squares = 0;
    for (int comb = 0; comb < combs; ++comb) {
      const double offset = (comb % ((ratio + 1) / 2) + 0.2 + 0.6 * (comb + 0.5) / combs) / ratio;
      TermSum terms;
      for (int k = 0; k < teeth; ++k) terms.add(term((k + offset) * pitch * bin, (k + offset) * pitch * z));
      const double mean = terms.count > 0 ? terms.power / terms.count : 1;
      sum += mean;
      squares += mean * mean;
    }
    return std::sqrt(std::max(squares / combs - std::pow(sum / combs, 2) - 1.3 / teeth, 0.0));
  }

  // Whether varying pulses at `pitch` times the frequency could give this mean excess to the terms between
  // their harmonics.
  bool could_be_combs(int pitch, int ratio, int teeth, double excess) {
    const int chances = ratio / 2;  // The pattern is symmetric.
    const double scatter = 1.5 * scatter_of_combs(pitch, ratio, teeth);
    return scatter > 0 && log_tail(Algorithm::Presto, chances, chances * (1 + excess / scatter)) > -9;
  }

  // How surely the terms between the multiples hold a signal. One line alone may be another source's, and a
  // bright line's skirts put a little power everywhere.
  double evidence_for(int ratio) {
    const int count = std::min(ratio * std::max(count_, 2), 256);
    auto [multiples, others] = split(bin / ratio, ratio, count);
    if (others.count >= 3) others = {others.count - 1, others.power - others.greatest};
    const double excess = others.excess() / std::max(others.count, 1);
    if (excess < 0.8 || multiples.excess() <= 0 || excess < 0.02 * multiples.excess() / multiples.count)
      return 0;
    return could_be_combs(1, ratio, count / ratio, excess) ? 0 : -others.log_chance();
  }

  void move_to(double ratio, int count) {
    bin *= ratio;
    z *= ratio;
    count_ = std::clamp(count, 1, most_terms());
  }

  // In red noise, or near the Nyquist frequency, a fraction of the frequency can give the best sum.
  bool go_up() {
    for (int ratio = std::min(count_, most_harmonics); ratio > 1; --ratio) {
      const auto sums = split(bin, ratio, count_);
      const auto& [multiples, others] = sums;
      if (others.count == 0 || multiples.excess() <= 3 * others.excess()) continue;
      if (others.log_chance() > std::log(0.003) || others.excess() < 0.005 * multiples.excess() ||
          could_be_combs(ratio, ratio, count_ / ratio, others.excess() / others.count)) {
        move_to(ratio, count_ / ratio);
        return true;
      }
    }
    return false;
  }

  // Normalising makes a clean tone look no brighter than the lines that its rounding gives, so a fraction of
  // its frequency can give the best sum. The raw powers show it.
  bool go_to_lone_tone() {
    const std::vector<Harmonic> all = seen();
    const auto tone = std::ranges::max_element(all, {}, &Harmonic::raw_power);
    double total = 0;
    for (const Harmonic& harmonic : all) total += harmonic.raw_power;
    if (tone == all.begin() || tone->raw_power <= 0.995 * total) return false;
    move_to(static_cast<double>(tone - all.begin() + 1), 1);
    return true;
  }

  // A slow or narrow pulse has more harmonics than are summed, so a multiple of its frequency can give the
  // best sum.
  bool go_down(double lowest_bin) {
    int best = 1;
    double most_evidence = 11;
    for (int ratio = 2; ratio <= (z == 0 ? 64 : 4) && bin / ratio >= lowest_bin; ++ratio) {
      const double evidence = evidence_for(ratio);
      if (evidence <= most_evidence) continue;
      most_evidence = evidence;
      best = ratio;
    }
    if (best > 1) move_to(1.0 / best, count_ * best);
    return best > 1;
  }

  FineSpectrum& spectrum_;
  std::vector<OtherSource> others_;
  bool has_drift_;
  int count_;
};

void refine_dm(const PulsarSearch::Input& input, FineSpectrum& spectrum, Finding& finding) {
  const SearchPlan& plan = input.plan;
  const std::vector<double> weights = harmonic_weights(spectrum, plan, finding);
  const ChannelFolds folds(input, finding);
  const auto next = std::clamp<std::ptrdiff_t>(
      std::ranges::lower_bound(plan.dms, finding.dm) - plan.dms.begin(), 1, plan.trials() - 1);
  const double reach = std::max(plan.dms[next] - plan.dms[next - 1],
                                folds.dm_of_one_turn() / static_cast<double>(weights.size()));
  const auto power = [&](double at) { return folds.power(at, weights); };
  double dm = highest_near(finding.dm, reach, 16, power);
  // A bright signal raises the level of noise at its own DM, so the sums can favour a sidelobe far from it.
  const double half_range = (plan.dms.back() - plan.dms.front()) / 2;
  const double steps =
      std::ceil(3 * half_range * static_cast<double>(weights.size()) / folds.dm_of_one_turn());
  if (finding.sigma > 20 &&
      steps * input.observation.channels() * static_cast<double>(weights.size() + 8) < 5e7) {
    const double anywhere =
        highest_near(plan.dms.front() + half_range, half_range, static_cast<int>(steps), power);
    if (power(anywhere) > 1.02 * power(dm)) dm = anywhere;
  }
  finding.dm = std::clamp(dm, plan.dms.front(), plan.dms.back());
}

}  // namespace

std::vector<double> harmonic_weights(FineSpectrum& spectrum, const SearchPlan& plan, const Finding& finding) {
  Harmonics harmonics(spectrum, plan, finding);
  std::vector<double> weights(harmonics.best_count(most_harmonics));
  for (int harmonic = 1; double& weight : weights) {
    const double bin = harmonic++ * harmonics.bin;
    weight = spectrum.power(bin, 0) ? 1 / spectrum.level(bin) : 0;
  }
  return weights;
}

FineSpectrum& Refiner::spectrum_at(double dm) {
  return std::exchange(dm_of_spectrum_, dm) == dm && spectrum_ ? *spectrum_ : spectrum_.emplace(input_, dm);
}

std::optional<Finding> Refiner::brightest_line(double dm) {
  const SearchPlan& plan = input_.plan;
  FineSpectrum& spectrum = spectrum_at(dm);
  const int nearest = spectrum.brightest_bin();
  if (!meets({plan.searched}, {nearest - 1, nearest + 2})) return std::nullopt;
  const auto power_at = [&](double at) { return spectrum.power(at, 0).value_or(0); };
  const double bin = highest_near(nearest, 0.5, 1, power_at);
  const double power = power_at(bin);
  if (power <= plan.sums.stages[0].threshold) return std::nullopt;
  return Finding{.frequency_hz = bin / plan.seconds,
                 .dm = dm,
                 .power = power,
                 .sigma = plan.detection.sigma(1, power),
                 .harmonics = 1};
}

bool Refiner::refine(Finding& finding, const std::vector<Finding>& better) {
  const SearchPlan& plan = input_.plan;
  const auto is_known = [&] {
    return std::ranges::any_of(better, [&](const Finding& other) {
      const double multiple = std::max(std::round(finding.frequency_hz / other.frequency_hz), 1.0);
      const double bins_off = std::abs(finding.frequency_hz - multiple * other.frequency_hz) * plan.seconds;
      return multiple <= 16.0 * static_cast<double>(other.harmonics) &&
             bins_off < 0.35 + multiple * std::abs(other.z) / 2;
    });
  };
  if (is_known()) return false;
  FineSpectrum& spectrum = spectrum_at(finding.dm);
  Harmonics harmonics(spectrum, plan, finding);
  for (const Finding& other : better) {
    // A pulsar that has been subtracted has no skirts left.
    const bool is_gone = std::ranges::count(plan.settings.ignored, other.frequency_hz, &IgnoredLine::hz) > 0;
    if (!is_gone)
      harmonics.avoid(other.frequency_hz * plan.seconds, skirt_of(other),
                      8 * static_cast<int>(other.harmonics));
  }
  harmonics.find_fundamental();
  finding.frequency_hz = harmonics.bin / plan.seconds;
  finding.z = harmonics.z;
  harmonics_seen_ = harmonics.seen();
  // None can be read at the very end of the spectrum, so the search's own power stands in.
  if (std::ranges::max(harmonics_seen_, {}, &Harmonic::power).power == 0)
    harmonics_seen_.front() = {finding.power, finding.power * spectrum.level(harmonics.bin)};
  if (is_known()) return false;
  if (plan.trials() > 1) refine_dm(input_, spectrum, finding);
  return true;
}

}  // namespace reprise::pulsar
