#include "variants/pulsar/model/search_plan.hpp"

#include <fmt/format.h>

#include <bit>

#include "reprise/errors.hpp"

namespace reprise::pulsar {
namespace {

// The largest even number, up to `samples`, with no prime factor over 7.
int fast_length(int samples) {
  std::int64_t best = 2;
  for (std::int64_t sevens = 2; sevens <= samples; sevens *= 7) {
    for (std::int64_t fives = sevens; fives <= samples; fives *= 5) {
      for (std::int64_t length = fives; length <= samples; length *= 3)
        best = std::max(best,
                        length * static_cast<std::int64_t>(std::bit_floor<std::uint64_t>(samples / length)));
    }
  }
  return static_cast<int>(best);
}

std::vector<Bins> ignored_bins(const std::vector<IgnoredLine>& lines, double seconds, int bins) {
  std::vector<Bins> ranges;
  for (const IgnoredLine& line : lines) {
    for (int harmonic = 1; harmonic <= line.harmonics; ++harmonic) {
      const double centre = harmonic * line.hz * seconds;
      const double reach = std::max(1.5, (line.widens ? harmonic : 1) * line.width_hz * seconds / 2);
      if (centre - reach > bins - 1) break;
      ranges.push_back({static_cast<int>(std::max(1.0, std::ceil(centre - reach))),
                        static_cast<int>(std::min<double>(bins, std::floor(centre + reach) + 1))});
    }
  }
  return merged(std::move(ranges));
}

Bins searched_bins(const SearchSettings& settings, double seconds, int bins) {
  const double low = std::floor(settings.low_hz * seconds);
  const double high = std::min(std::ceil(settings.high_hz * seconds), bins - 1.0);
  if (high - std::max(low, 2.0) < 4)
    throw InputError(
        fmt::format("there is nothing to search between flo and fhi, {} to {} Hz; the spectrum covers "
                    "{:.4g} to {:.4g} Hz",
                    settings.low_hz, settings.high_hz, 1 / seconds, bins / seconds));
  return {static_cast<int>(low), static_cast<int>(high) + 1};
}

void require_channels(const Observation& observation, const std::vector<Bins>& listed) {
  for (const Bins range : listed) {
    if (observation.kind != Observation::Kind::Filterbank)
      throw InputError("there are no channels to mask, as this is not a filterbank");
    if (range.end > observation.channels())
      throw InputError(fmt::format("channel {} cannot be masked, as they are numbered 0 to {}", range.end - 1,
                                   observation.channels() - 1));
  }
  if (const std::vector<Bins> all = merged(listed);
      !all.empty() && all.front().count() == observation.channels())
    throw InputError("every channel is masked");
}

}  // namespace

SearchPlan::SearchPlan(const Observation& observation, SearchSettings wanted)
    : settings(std::move(wanted)),
      samples(observation.kind == Observation::Kind::Spectrum ? observation.samples
                                                              : fast_length(observation.samples)),
      seconds(samples * observation.sample_s),
      cleans(observation.kind != Observation::Kind::Spectrum && settings.cleaning.has_work()),
      searched(searched_bins(settings, seconds, bins())),
      dms{observation.dm},
      runs(noise_runs(bins(), settings.presto_levels ? 0 : settings.zmax)),
      ignored(ignored_bins(settings.ignored, seconds, bins())),
      notes(observation.notes) {
  if (settings.zmax > 0 && !is_fractional(settings.algorithm))
    throw InputError("only the algorithm presto searches acceleration, so the others need a zmax of 0");
  require_channels(observation, settings.cleaning.masked_channels);
  if (observation.kind == Observation::Kind::Filterbank) {
    delays_per_dm = pulsar::delays_per_dm(observation);
    dms = trial_dms(observation, settings.dm.value_or(default_dm_range(observation)));
  } else if (settings.dm) {
    notes.emplace_back("the DM range is not used, as this is one series and not a filterbank");
  }
  if (samples < observation.samples)
    notes.push_back(
        fmt::format("the last {} of {} samples are left out, for a length that transforms quickly",
                    observation.samples - samples, observation.samples));

  if (!settings.ignored.empty()) {
    double blanked = 0;
    for (const Bins range : ignored) blanked += range.count();
    notes.push_back(fmt::format(
        "ignoring {:.2g}% of the spectrum (frequencies listed: {}; ranges with their harmonics: {})",
        100 * blanked / bins(), settings.ignored.size(), ignored.size()));
  }

  const int rows = rows_for(settings.zmax);
  const int per_bin = is_fractional(settings.algorithm) ? 2 : 1;
  detection = Detection({.algorithm = rows > 1 ? Algorithm::Plane : settings.algorithm,
                         .shape = {1, rows, per_bin * searched.end},
                         .harmonics = settings.harmonics,
                         .columns_per_bin = per_bin,
                         .range = {per_bin * searched.first, per_bin * (searched.end - 1)}});
  sigma = settings.sigma.value_or(detection.sigma_for(settings.false_alarms / trials()));
  if (!settings.sigma && sigma == 0)
    notes.push_back(fmt::format("the threshold cannot go below 0 sigma, which gives {:.3g} false alarms",
                                false_alarms(0)));
  sums = detection.plan(sigma);
  require_memory(static_cast<double>(trial_bytes()), "lower zmax or fhi");
  templates = Templates(rows / 2, /*unit_gain=*/!settings.presto_levels);
  if (!settings.presto_levels) return;
  for (const Block& block : presto_blocks(bins(), searched.first, templates.reach)) {
    if (block.scaled.first >= searched.end) break;
    block_windows.push_back(block.window);
    block_bins.push_back({block.scaled.first, std::min(block.scaled.end, searched.end)});
  }
}

int SearchPlan::batch_within(std::size_t most) const {
  if (settings.batch > 0) return std::min(settings.batch, trials());
  return pieces(trials(), pieces(trials(), static_cast<int>(std::clamp<std::size_t>(most, 1, 256))));
}

}  // namespace reprise::pulsar
