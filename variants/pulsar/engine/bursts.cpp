#include "variants/pulsar/engine/bursts.hpp"

#include <algorithm>
#include <map>

namespace reprise::pulsar {
namespace {

constexpr float burst_sigmas = 6;
constexpr int boxes_in_level = 64;

struct Burst {
  Bins samples;
  float sigmas = 0;  // At the width where it stands out most. A dropout's is negative.
  double centre = 0;
  int width = 0;
};

// The series as means of `width` samples, with the level and the noise of those.
class Boxes {
 public:
  Boxes(std::span<const float> means, int width, const std::vector<Bins>& gaps)
      : means_(means), width_(width) {
    // A level from single samples would be dear, and no better than one from every few.
    const std::size_t step = std::max(16 / width, 1);
    span_ = boxes_in_level * step;
    levels_.resize(std::max<std::size_t>(means.size() / span_, 1));
#pragma omp parallel for
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      std::vector<float> some;
      for (std::size_t box = k * span_; box < std::min((k + 1) * span_, means.size()); box += step)
        some.push_back(means[box]);
      levels_[k] = median_of(some);
    }
    std::vector<float> distances;
    for (std::size_t box = 0; box < means.size(); box += (means.size() / 8192) | 1U) {
      const auto first = static_cast<int>(box) * width;
      if (!meets(gaps, {first, first + width})) distances.push_back(std::abs(excess(box)));
    }
    if (std::ssize(distances) < boxes_in_level) return;
    // Counts of a few photons have far longer tails than their median distance implies, so the wider measure
    // stands.
    const float typical = 1.4826F * median_of(distances);
    const auto tail = distances.begin() + std::ssize(distances) * 9 / 10;
    std::ranges::nth_element(distances, tail);
    noise_ = typical > 0 ? std::clamp(*tail / 1.645F, typical, 1.5F * typical) : 0;
  }

  // Each burst takes in its skirts, down to two deviations.
  void add_bursts(std::vector<Burst>& bursts) const {
    if (noise_ == 0) return;
    // Noise reaches this about once. Bursts that are too faint to mask still show whether the others have a
    // period.
    const float least =
        noise_ * std::clamp(std::sqrt(2 * std::log(static_cast<float>(means_.size()))), 3.5F, burst_sigmas);
    std::size_t next_free = 0;
    for (std::size_t k = 0; k < levels_.size(); ++k) {
      const std::size_t end = k + 1 == levels_.size() ? means_.size() : (k + 1) * span_;
      const auto [lowest, highest] = std::minmax({levels_[k], levels_[k - std::min<std::size_t>(k, 1)],
                                                  levels_[std::min(k + 1, levels_.size() - 1)]});
      const float low = highest - least;
      const float high = lowest + least;
      int suspects = 0;  // Counting first vectorises, and most spans have none.
      for (std::size_t box = k * span_; box < end; ++box)
        suspects += means_[box] < low || means_[box] > high ? 1 : 0;
      for (std::size_t box = k * span_; suspects > 0 && box < end; ++box) {
        if (box < next_free || std::abs(excess(box)) <= least) continue;
        const Burst burst = burst_at(box);
        next_free = burst.samples.end / width_;
        if (stands_alone(burst)) bursts.push_back(burst);
      }
    }
  }

 private:
  // Above a line through the levels, so that a slope in red noise makes no steps.
  [[nodiscard]] float excess(std::size_t box) const {
    const double place = std::clamp((static_cast<double>(box) + 0.5) / static_cast<double>(span_) - 0.5, 0.0,
                                    static_cast<double>(levels_.size() - 1));
    const auto k = static_cast<std::size_t>(place);
    return means_[box] - std::lerp(levels_[k], levels_[std::min(k + 1, levels_.size() - 1)],
                                   static_cast<float>(place - static_cast<double>(k)));
  }

  [[nodiscard]] bool stands_alone(const Burst& burst) const {
    const std::size_t first = burst.samples.first / width_;
    const std::size_t end = burst.samples.end / width_;
    if (32 * (end - first) > means_.size()) return false;
    const auto own = means_.subspan(first, end - first);
    const float peak = burst.sigmas > 0 ? std::ranges::max(own) : std::ranges::min(own);
    const std::size_t side = std::max<std::size_t>(end - first, 8);
    const auto stands_over = [&](std::span<const float> boxes) {
      return boxes.empty() || (peak - median_of(boxes)) / (burst.sigmas * noise_) > 0.6F;
    };
    return stands_over(means_.first(first).last(std::min(side, first))) &&
           stands_over(means_.subspan(end, std::min(side, means_.size() - end)));
  }

  [[nodiscard]] Burst burst_at(std::size_t box) const {
    const float sign = excess(box) > 0 ? 1 : -1;
    const auto is_in = [&](std::size_t other) { return sign * excess(other) > 2 * noise_; };
    std::size_t first = box;
    std::size_t end = box + 1;
    while (first > 0 && is_in(first - 1)) --first;
    while (end < means_.size() && is_in(end)) ++end;
    double sum = 0;
    double moment = 0;
    float highest = 0;
    for (std::size_t other = first; other < end; ++other) {
      sum += excess(other);
      moment += excess(other) * (static_cast<double>(other) + 0.5) * width_;
      highest = std::max(highest, sign * excess(other));
    }
    return {{static_cast<int>(first) * width_, static_cast<int>(end) * width_},
            sign * highest / noise_,
            moment / sum,
            width_};
  }

  std::span<const float> means_;
  int width_;
  std::size_t span_ = 0;
  std::vector<float> levels_;
  float noise_ = 0;
};

// One burst shows at several widths. The width at which it stands out most gives its extent and its centre,
// and any narrower sighting outside that extent stays a burst of its own.
std::vector<Burst> distinct(std::vector<Burst> sightings) {
  std::ranges::stable_sort(sightings, std::greater{},
                           [](const Burst& burst) { return std::abs(burst.sigmas); });
  std::map<int, Burst> by_start;
  for (const Burst& sighting : sightings) {
    const auto next = by_start.lower_bound(sighting.samples.end);
    if (next == by_start.begin() || std::prev(next)->second.samples.end <= sighting.samples.first) {
      by_start.emplace(sighting.samples.first, sighting);
    } else if (Burst& known = std::prev(next)->second;
               sighting.width < known.width && known.samples.first <= sighting.samples.first) {
      known.samples.end = std::max(known.samples.end, sighting.samples.end);
    }
  }
  std::vector<Burst> bursts;
  bursts.reserve(by_start.size());
  for (const auto& [start, burst] : by_start) bursts.push_back(burst);
  return bursts;
}

// The bursts that lie on a regular grid, if chance would not put so many there. Each pair of them is tried as
// the ends of a whole number of periods. `jitter` is how far a pulse may stray, in periods.
PulseTrain on_a_grid(std::span<const Burst> bursts, double jitter) {
  constexpr int most_periods = 150;
  const auto count = static_cast<int>(bursts.size());
  std::vector<float> lengths;
  for (const Burst& burst : bursts) lengths.push_back(static_cast<float>(burst.samples.count()));
  const double least_tolerance = std::max(1.0, 0.3 * median_of(lengths));
  const int ends = std::min(3, count / 2);
  double best = std::log(0.005);
  PulseTrain train;
  std::vector<char> chosen;
  std::vector<char> hits(count);
  for (int pair = 0; pair < ends * ends; ++pair) {
    const int skipped = pair / ends + pair % ends;
    const double origin = bursts[pair / ends].centre;
    const double span = bursts[count - 1 - pair % ends].centre - origin;
    for (int periods = 2; periods <= most_periods && span / periods > 3 * least_tolerance; ++periods) {
      const double period = span / periods;
      const double tolerance = std::max(least_tolerance, jitter * period);
      std::ranges::transform(bursts, hits.begin(), [&](const Burst& burst) {
        // std::remainder would be most of the cost of cleaning a file with many spikes.
        const double turns = std::abs(burst.centre - origin) / period;
        const double phase = turns - static_cast<int>(turns);
        return std::min(phase, 1 - phase) * period <= tolerance ? 1 : 0;
      });
      // The binomial chance of so many, leaving out the two that set the grid.
      const auto others = static_cast<double>(std::ranges::count(hits, 1) - 2);
      const double share = 2 * tolerance / period;
      if (others <= share * count || periods <= others) continue;
      double log_chance = others * std::log(share) + (count - 2 - others) * std::log1p(-share);
      for (int k = 0; k < others; ++k) log_chance += std::log((count - 2.0 - k) / (k + 1));
      // Each end that is skipped, and each period with no burst, is one more way for chance to fit.
      log_chance += 2 * std::log(periods / (others + 1)) + 2 * skipped;
      if (log_chance < best) {
        best = log_chance;
        chosen = hits;
        train = {.period = period, .centre = origin, .length = median_of(lengths)};
      }
    }
  }
  std::vector<float> heights;
  for (std::size_t k = 0; k < chosen.size(); ++k) {
    if (chosen[k] != 0) heights.push_back(bursts[k].sigmas);
  }
  std::ranges::sort(heights);
  if (!heights.empty()) train.sigmas = heights[heights.size() * 3 / 4];
  return train;
}

// The brightest bursts that repeat with a period. Short windows allow for an orbit.
PulseTrain brightest_train(const std::vector<Burst>& bursts, float least_sigmas) {
  constexpr std::size_t window = 32;
  constexpr std::size_t most_windows = 8;
  std::vector<Burst> rises;
  std::ranges::copy_if(bursts, std::back_inserter(rises),
                       [&](const Burst& burst) { return burst.sigmas > least_sigmas; });
  PulseTrain brightest;
  for (std::size_t first = 0; first + 4 <= rises.size();
       first += std::max(window, rises.size() / most_windows)) {
    const auto part = std::span(rises).subspan(first, std::min(window, rises.size() - first));
    PulseTrain train = on_a_grid(part, 0);
    if (train.sigmas == 0) train = on_a_grid(part, 0.05);
    if (train.sigmas > brightest.sigmas) brightest = train;
  }
  return brightest;
}

// Noise breaks off at a gap, whereas simulated pulses with no noise fade into a constant baseline. Nothing in
// such a series is interference. Its start is enough to tell.
bool has_no_noise(std::span<const float> series) {
  series = series.first(std::min<std::size_t>(series.size(), 1 << 16));
  double sum_of_steps = 0;
  std::vector<double> steps_from_rest;
  for (std::size_t k = 3; k < series.size(); ++k) {
    const double step = std::abs(1.0 * series[k] - series[k - 1]);
    sum_of_steps += step;
    if (step > 0 && series[k - 1] == series[k - 2] && series[k - 1] == series[k - 3])
      steps_from_rest.push_back(step);
  }
  // Whole counts also rest, and one wild sample must not make their steps look small.
  return steps_from_rest.size() >= 3 &&
         std::ranges::max(steps_from_rest) <
             std::min(0.5, 1e-3 * sum_of_steps / static_cast<double>(series.size()));
}

}  // namespace

bool PulseTrain::has_period_of(const PulseTrain& other) const {
  return std::abs(other.period / period - 1) < 0.01;
}

bool PulseTrain::is_delayed_from(const PulseTrain& other) const {
  const double lag = other.centre - centre;
  const double doubt = std::abs((other.period - period) * lag) / period;
  return has_period_of(other) && std::abs(std::remainder(lag, period)) > 2 + length / 4 + doubt;
}

std::vector<Bins> find_gaps(std::span<const float> series) {
  // In noise, the lengths of runs fall off geometrically, at a rate that the short ones show. Counts of
  // photons have long runs of 0, and a series with no noise at all has runs of only a few lengths.
  constexpr int shortest = 4;
  int repeats = 0;  // Counting first vectorises, and real values seldom repeat at all.
  for (std::size_t k = 2; k < series.size(); ++k)
    repeats += static_cast<int>(series[k] == series[k - 1]) & static_cast<int>(series[k] == series[k - 2]);
  if (repeats == 0 || has_no_noise(series)) return {};
  std::vector<Bins> runs;
  double changes = 0;
  double short_runs = 0;
  for (int first = 0, end = 1; first < std::ssize(series); first = end++, ++changes) {
    while (end < std::ssize(series) && series[end] == series[first]) ++end;
    if (end - first >= shortest) runs.push_back({first, end});
    short_runs += end - first > 1 && end - first < shortest ? 1 : 0;
  }
  if (runs.empty()) return {};
  std::vector<float> lengths;
  lengths.reserve(runs.size());
  for (const Bins run : runs) lengths.push_back(static_cast<float>(run.count()));
  // Lost packets can be common too. But between them is noise that goes on changing, and seldom repeats.
  const auto count = static_cast<double>(runs.size());
  const bool are_common = count > changes / 100 && (short_runs > count || changes < 8 * count);
  const double longest_by_chance = are_common ? 30 * (median_of(lengths) - shortest + 1) : 8;
  std::erase_if(runs, [&](Bins run) { return run.count() < longest_by_chance; });
  return merged(runs);
}

Bursts find_bursts(std::span<const float> series, const std::vector<Bins>& gaps) {
  if (has_no_noise(series)) return {};
  constexpr int widening = 4;
  std::vector<Burst> sightings;
  std::vector<float> wider;
  std::span<const float> means = series;
  for (int width = 1; means.size() >= 2 * boxes_in_level; width *= widening) {
    Boxes(means, width, gaps).add_bursts(sightings);
    std::vector<float> next(means.size() / widening);
    for (std::size_t k = 0; k < next.size(); ++k)
      next[k] = (means[widening * k] + means[widening * k + 1] + means[widening * k + 2] +
                 means[widening * k + 3]) /
                widening;
    wider = std::move(next);
    means = wider;
  }
  const std::vector<Burst> bursts = distinct(std::move(sightings));
  Bursts found{.train = std::ranges::max(brightest_train(bursts, 0), brightest_train(bursts, burst_sigmas),
                                         {}, &PulseTrain::sigmas)};
  // A pulsar's pulses vary in height, but interference that is far above them all is still masked.
  const float highest_pulse = 4 * found.train.sigmas;
  for (const Burst& burst : bursts) {
    // A wide box that falls between two pulses is no dropout.
    if (std::abs(burst.sigmas) < burst_sigmas ||
        (highest_pulse > 0 && burst.sigmas < 0 && burst.width > widening))
      continue;
    if (burst.sigmas > 0 && burst.sigmas < highest_pulse) {
      ++found.kept;
    } else {
      found.masked.push_back(burst.samples);
    }
  }
  found.masked = merged(found.masked);
  return found;
}

}  // namespace reprise::pulsar
