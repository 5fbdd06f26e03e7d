#include "variants/pulsar/engine/cleaning.hpp"

#include <omp.h>

#include "datasets/channel_file.hpp"
#include "reprise/errors.hpp"
#include "variants/pulsar/cpu/cleaning_steps.hpp"
#include "variants/pulsar/engine/bad_channels.hpp"
#include "variants/pulsar/engine/bursts.hpp"

namespace reprise::pulsar {
namespace {

int samples_in(const std::vector<Bins>& stretches, Bins range) {
  int count = 0;
  for (auto next = std::ranges::upper_bound(stretches, range.first, {}, &Bins::end);
       next != stretches.end() && next->first < range.end; ++next)
    count += std::min(next->end, range.end) - std::max(next->first, range.first);
  return count;
}

// The search of one channel for bursts takes six bytes a sample. A file's window shows what can be spared.
std::size_t channels_at_once(const Observation& observation) {
  const auto threads = static_cast<std::size_t>(omp_get_max_threads());
  if (!observation.file) return threads;
  return std::clamp<std::size_t>(observation.file->window_bytes() / 6 / observation.samples, 1, threads);
}

class Cleaner {
 public:
  Cleaner(CleaningSteps& steps, const Observation& observation)
      : steps_(steps),
        has_bytes_(observation.has_bytes()),
        at_once_(channels_at_once(observation)),
        samples_(observation.samples),
        channels_(observation.channels()),
        gains_(channels_, 1) {}

  CleaningReport run(const CleaningSettings& settings) {
    for (const Bins range : settings.masked_channels)
      std::fill(gains_.begin() + range.first, gains_.begin() + range.end, 0);
    if (settings.is_automatic) {
      // Each search would be misled by what the one before it takes out. Bursts come before single channels,
      // as a burst makes a bad block in all of them.
      if (channels_ > 1) survey_channels();
      mask_broadband();
      if (channels_ > 1 && !masked_.empty()) survey_channels();
      if (channels_ > 1) mask_single_channels();
    }
    rescale_channels();
    count_masked_samples();
    return std::move(report_);
  }

 private:
  void survey_channels() {
    const Blocks blocks(samples_);
    std::vector<int> masked(blocks.count);
    for (int block = 0; block < blocks.count; ++block) masked[block] = samples_in(masked_, blocks.at(block));
    // A bridge has no noise. A radar blanker may leave one in every block, and then the best must do.
    const int most = std::ranges::min(masked) + blocks.length / 4;
    std::vector<char> skipped(blocks.count);
    std::ranges::transform(masked, skipped.begin(), [&](int count) { return count > most ? 1 : 0; });
    survey_ = steps_.survey(skipped);
    for (int number = 0; number < channels_; ++number) {
      double& variance = survey_.channels[number].variance;
      if (gains_[number] == 0) variance = 0;
      gains_[number] = variance > 0 ? static_cast<float>(1 / std::sqrt(variance)) : 0;
    }
  }

  // The sum of the channels is the series at a DM of 0, where interference from the Earth is strongest.
  void mask_broadband() {
    std::span<const float> sum = steps_.sum_channels(gains_);
    mask_all_channels(find_gaps(sum));
    if (!masked_.empty()) sum = steps_.sum_channels(gains_);
    const Bursts bursts = find_bursts(sum, masked_);
    mask_all_channels(bursts.masked);
    report_.pulses_kept = bursts.kept;
  }

  void mask_all_channels(const std::vector<Bins>& stretches) {
    if (stretches.empty()) return;
    const auto count = static_cast<int>(stretches.size());
    steps_.bridge({stretches, std::vector<Bins>(channels_, {0, count})});
    masked_ = merged(masked_, stretches);
    report_.bursts += count;
    for (const Bins stretch : stretches) report_.masks.push_back({Mask::every_channel, stretch});
  }

  // The bursts of each channel that has been judged to have a fault which pulses could explain.
  std::vector<Bursts> bursts_of_suspects(const std::vector<ChannelVerdict>& verdicts) {
    std::vector<int> suspects;
    for (int number = 0; number < channels_; ++number) {
      if (gains_[number] > 0 && (verdicts[number].is_bad || verdicts[number].bad_stretches.size() > 1))
        suspects.push_back(number);
    }
    std::vector<Bursts> bursts(channels_);
    // Only this thread may call the steps, so it fetches a channel for each thread in turn.
    for (std::size_t first = 0; first < suspects.size(); first += at_once_) {
      std::vector<std::vector<float>> rows(std::min(at_once_, suspects.size() - first));
      for (std::size_t k = 0; k < rows.size(); ++k) rows[k] = steps_.channel(suspects[first + k]);
#pragma omp parallel for
      for (std::size_t k = 0; k < rows.size(); ++k)
        bursts[suspects[first + k]] = find_bursts(rows[k], masked_);
    }
    return bursts;
  }

  // A pulsar that scintillates may be loud in a few channels only, as a radar is. But the radar's pulses
  // reach all of those at once, and the pulsar's are dispersed.
  void keep_dispersed_pulses(std::vector<ChannelVerdict>& verdicts) {
    const std::vector<Bursts> bursts = bursts_of_suspects(verdicts);
    std::vector<int> pulsed;
    for (int number = 0; number < channels_; ++number) {
      if (bursts[number].train.sigmas > 0) pulsed.push_back(number);
    }
    std::vector<int> delayed;
    std::ranges::copy_if(pulsed, std::back_inserter(delayed), [&](int number) {
      return std::ranges::any_of(
          pulsed, [&](int other) { return bursts[number].train.is_delayed_from(bursts[other].train); });
    });
    for (const int number : pulsed) {
      if (std::ranges::none_of(
              delayed, [&](int other) { return bursts[number].train.has_period_of(bursts[other].train); }))
        continue;
      verdicts[number] = {.bad_stretches = bursts[number].masked};
      report_.pulses_kept += bursts[number].kept;
    }
  }

  void mask_single_channels() {
    std::vector<ChannelVerdict> verdicts = judge_channels(survey_);
    keep_dispersed_pulses(verdicts);
    Stretches stretches;
    std::vector<float> live;
    for (int number = 0; number < channels_; ++number) {
      const auto first = static_cast<int>(stretches.all.size());
      if (verdicts[number].is_bad) gains_[number] = 0;
      if (gains_[number] > 0) {
        live.push_back(gains_[number]);
        for (const Bins stretch : verdicts[number].bad_stretches) {
          stretches.all.push_back(stretch);
          report_.masks.push_back({number, stretch});
        }
      }
      stretches.of_channel.push_back({first, static_cast<int>(stretches.all.size())});
    }
    report_.masked_blocks = static_cast<int>(stretches.all.size());
    if (!stretches.all.empty()) steps_.bridge(stretches);
    // Gains within this factor cost under 1% of a signal.
    if (live.empty() || std::ranges::max(live) <= 1.25F * std::ranges::min(live)) return;
    for (int number = 0; number < channels_; ++number) report_.scalings.push_back(levelling(number));
  }

  // A byte then holds 16 deviations below the level and 25 above, and rounding adds 0.2% to the variance. A
  // channel that drifts further than that gets less weight.
  [[nodiscard]] Scaling levelling(int number) const {
    if (gains_[number] == 0) return blank;
    const ChannelStatistics& statistics = survey_.channels[number];
    const double gain = has_bytes_ ? std::min(6.0 * gains_[number], 75 / statistics.drift) : gains_[number];
    return {static_cast<float>(gain), static_cast<float>((has_bytes_ ? 100.5 : 0) - gain * statistics.mean)};
  }

  void rescale_channels() {
    std::vector<Scaling> scalings = report_.scalings;
    scalings.resize(channels_);
    for (int number = 0; number < channels_; ++number) {
      if (gains_[number] > 0) continue;
      scalings[number] = blank;
      report_.masked_channels.push_back(number);
      report_.masks.push_back({number, {0, samples_}});
    }
    if (std::ssize(report_.masked_channels) == channels_)
      throw InputError("every channel is masked, or has no noise");
    if (!std::ranges::all_of(scalings, &Scaling::changes_nothing)) steps_.rescale(scalings);
  }

  void count_masked_samples() {
    double masked = 1.0 * channels_ * samples_in(masked_, {0, samples_});
    for (const Mask& mask : report_.masks) {
      if (mask.channel != Mask::every_channel)
        masked += mask.samples.count() - samples_in(masked_, mask.samples);
    }
    report_.masked_share = masked / channels_ / samples_;
    if (samples_in(masked_, {0, samples_}) > 0.99 * samples_)
      throw InputError("over 99% of the time is gaps and bursts, which leaves nothing to search");
  }

  static constexpr Scaling blank{0, 0};

  CleaningSteps& steps_;
  bool has_bytes_;
  std::size_t at_once_;
  int samples_;
  int channels_;
  std::vector<float> gains_;  // They make each channel's noise 1, and are 0 for a masked channel.
  std::vector<Bins> masked_;  // In all channels.
  ChannelSurvey survey_;
  CleaningReport report_;
};

}  // namespace

CleaningReport clean(CleaningSteps& steps, const Observation& observation, const CleaningSettings& settings) {
  return Cleaner(steps, observation).run(settings);
}

CleaningReport clean(Observation& observation, const CleaningSettings& settings) {
  CpuCleaningSteps steps(observation, &observation, /*parallel=*/true);
  return clean(steps, observation, settings);
}

}  // namespace reprise::pulsar
