#include "variants/pulsar/engine/cleaning.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <span>

#include "reprise/errors.hpp"
#include "variants/pulsar/engine/bad_channels.hpp"
#include "variants/pulsar/engine/bursts.hpp"

namespace reprise::pulsar {
namespace {

// T is a byte or a float.
template <class T>
class Cleaner {
 public:
  Cleaner(HostArray<T>& values, int samples, CleaningReport& report)
      : values_(values),
        samples_(samples),
        channels_(static_cast<int>(values.size() / samples)),
        report_(report),
        gains_(channels_, 1),
        masked_(channels_) {}

  void run(const CleaningSettings& settings) {
    for (const Bins range : settings.masked_channels) {
      if (range.end > channels_)
        throw InputError(fmt::format("channel {} cannot be masked, as they are numbered 0 to {}",
                                     range.end - 1, channels_ - 1));
      std::fill(gains_.begin() + range.first, gains_.begin() + range.end, 0);
    }
    if (settings.is_automatic) {
      // Each search would be misled by what the one before it takes out. Bursts come before single channels,
      // as a burst makes a bad block in all of them.
      if (channels_ > 1) weigh_channels(measure());
      mask_all_channels(find_gaps(sum_of_channels()));
      const Bursts bursts = find_bursts(sum_of_channels(), masked_[0]);
      mask_all_channels(bursts.masked);
      report_.pulses_kept = bursts.kept;
      if (channels_ > 1) mask_single_channels();
    }
    blank_channels();
  }

 private:
  [[nodiscard]] std::span<T> channel(int number) const {
    return {&values_[static_cast<std::size_t>(number) * samples_], static_cast<std::size_t>(samples_)};
  }

  // Bytes are rounded so that their running sum is right, which keeps the level of data with few bits.
  static T stored(double value, double& owed) {
    if constexpr (std::is_same_v<T, float>) return static_cast<float>(value);
    const double rounded = std::clamp(std::floor(value + owed + 0.5), 0.0, 255.0);
    owed = std::clamp(owed + value - rounded, -1.0, 1.0);
    return static_cast<T>(rounded);
  }

  [[nodiscard]] std::vector<ChannelStatistics> measure() const {
    std::vector<ChannelStatistics> statistics(channels_);
#pragma omp parallel for schedule(dynamic)
    for (int number = 0; number < channels_; ++number)
      statistics[number] = measure_channel<T>(channel(number), masked_[number]);
    return statistics;
  }

  void weigh_channels(const std::vector<ChannelStatistics>& statistics) {
    for (int number = 0; number < channels_; ++number) {
      const double variance = statistics[number].variance;
      gains_[number] = gains_[number] > 0 && variance > 0 ? 1 / std::sqrt(variance) : 0;
    }
  }

  // The series at a DM of 0, where interference from the Earth is strongest.
  std::span<const float> sum_of_channels() {
    if constexpr (std::is_same_v<T, float>) {
      if (channels_ == 1) return channel(0);
    }
    if (!sum_.empty()) return sum_;
    sum_.resize(samples_, 0);
    constexpr int piece = 1 << 12;
#pragma omp parallel for
    for (int first = 0; first < samples_; first += piece) {
      for (int number = 0; number < channels_; ++number) {
        const auto gain = static_cast<float>(gains_[number]);
        const T* row = channel(number).data();
        for (int time = first; time < std::min(first + piece, samples_); ++time)
          sum_[time] += gain * static_cast<float>(row[time]);
      }
    }
    return sum_;
  }

  // Replaces each stretch by a straight line between the means of the samples on its two sides.
  void bridge(int number, const std::vector<Bins>& stretches) {
    const std::span<T> row = channel(number);
    const auto mean_beside = [&](std::ptrdiff_t k, int step) {
      const int wanted = std::max(256, 2 * stretches[k].count());
      double sum = 0;
      int count = 0;
      for (; k >= 0 && k < std::ssize(stretches) && count < wanted; k += step) {
        const bool is_outermost = k + step < 0 || k + step == std::ssize(stretches);
        const Bins clear = step < 0
                               ? Bins{is_outermost ? 0 : stretches[k - 1].end, stretches[k].first}
                               : Bins{stretches[k].end, is_outermost ? samples_ : stretches[k + 1].first};
        for (int j = 0; j < clear.count() && count < wanted; ++j, ++count)
          sum += row[step < 0 ? clear.end - 1 - j : clear.first + j];
      }
      return std::pair(sum, count);
    };
    for (std::ptrdiff_t k = 0; k < std::ssize(stretches); ++k) {
      const auto [sum_before, before] = mean_beside(k, -1);
      const auto [sum_after, after] = mean_beside(k, 1);
      const double both = (sum_before + sum_after) / std::max(before + after, 1);
      const double start = before >= 64 ? sum_before / before : both;
      const double end = after >= 64 ? sum_after / after : both;
      double owed = 0;
      for (int j = 0; j < stretches[k].count(); ++j)
        row[stretches[k].first + j] = stored(std::lerp(start, end, (j + 0.5) / stretches[k].count()), owed);
    }
    masked_[number] = merged(masked_[number], stretches);
  }

  void mask_all_channels(const std::vector<Bins>& stretches) {
    if (stretches.empty()) return;
    report_.bursts += static_cast<int>(stretches.size());
#pragma omp parallel for if (channels_ > 1)
    for (int number = 0; number < channels_; ++number) bridge(number, stretches);
    sum_.clear();
  }

  // A pulsar that scintillates may be loud in a few channels only, as a radar is. But the radar's pulses
  // reach all of those at once, and the pulsar's are dispersed.
  void keep_dispersed_pulses(const std::vector<ChannelStatistics>& statistics,
                             std::vector<ChannelVerdict>& verdicts) {
    std::vector<Bursts> bursts(channels_);
#pragma omp parallel for schedule(dynamic)
    for (int number = 0; number < channels_; ++number) {
      if (statistics[number].variance > 0 &&
          (verdicts[number].is_bad || verdicts[number].bad_stretches.size() > 1))
        bursts[number] =
            find_bursts(std::vector<float>(channel(number).begin(), channel(number).end()), masked_[number]);
    }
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
    std::vector<ChannelStatistics> statistics = measure();
    for (int number = 0; number < channels_; ++number) {
      if (gains_[number] == 0) statistics[number].variance = 0;
    }
    std::vector<ChannelVerdict> verdicts = judge_channels(statistics, samples_);
    keep_dispersed_pulses(statistics, verdicts);
    weigh_channels(statistics);
    std::vector<double> live;
    for (int number = 0; number < channels_; ++number) {
      if (verdicts[number].is_bad) gains_[number] = 0;
      if (gains_[number] == 0) continue;
      live.push_back(gains_[number]);
      report_.masked_blocks += static_cast<int>(verdicts[number].bad_stretches.size());
    }
    // Gains within this factor cost under 1% of a signal.
    report_.levelled = !live.empty() && std::ranges::max(live) > 1.25 * std::ranges::min(live);
#pragma omp parallel for schedule(dynamic)
    for (int number = 0; number < channels_; ++number) {
      if (gains_[number] == 0) continue;
      bridge(number, verdicts[number].bad_stretches);
      if (report_.levelled) level(number, statistics[number]);
    }
  }

  // A byte then holds 16 deviations below the level and 25 above, and rounding adds 0.2% to the variance. A
  // channel that drifts further than that gets less weight.
  void level(int number, const ChannelStatistics& statistics) {
    constexpr bool is_byte = !std::is_same_v<T, float>;
    const double gain = is_byte ? std::min(6 * gains_[number], 75 / statistics.drift) : gains_[number];
    const auto scale = static_cast<float>(gain);
    const auto offset = static_cast<float>((is_byte ? 100.5 : 0) - gain * statistics.mean);
    for (T& value : channel(number)) {
      const float scaled = static_cast<float>(value) * scale + offset;
      value = static_cast<T>(is_byte ? std::clamp(scaled, 0.0F, 255.0F) : scaled);
    }
  }

  void blank_channels() {
    double masked = 0;
    for (int number = 0; number < channels_; ++number) {
      if (gains_[number] == 0) {
        std::ranges::fill(channel(number), 0);
        masked_[number] = {{0, samples_}};
        report_.masked_channels.push_back(number);
      }
      for (const Bins stretch : masked_[number]) masked += stretch.count();
    }
    if (std::ssize(report_.masked_channels) == channels_)
      throw InputError("every channel is masked, or has no noise");
    report_.masked_share = masked / static_cast<double>(values_.size());
  }

  HostArray<T>& values_;
  int samples_;
  int channels_;
  CleaningReport& report_;
  std::vector<double> gains_;  // They make each channel's noise 1, and are 0 for a masked channel.
  std::vector<std::vector<Bins>> masked_;
  HostArray<float> sum_;
};

}  // namespace

std::string CleaningReport::describe() const {
  std::vector<std::string> parts;
  if (masked_share > 0) {
    parts.push_back(
        fmt::format("{:.3g}% of the data is masked (whole channels: {}; stretches of one channel: {}; "
                    "bursts, dropouts and gaps: {})",
                    100 * masked_share, masked_channels.size(), masked_blocks, bursts));
  }
  if (levelled) parts.emplace_back("the channels are levelled to equal noise");
  if (pulses_kept > 0)
    parts.push_back(
        fmt::format("{} bursts are kept, as there are periodic pulses of their height", pulses_kept));
  return fmt::to_string(fmt::join(parts, "; "));
}

CleaningReport clean(Observation& observation, const CleaningSettings& settings) {
  CleaningReport report;
  if (observation.kind != Observation::Kind::Filterbank && !settings.masked_channels.empty())
    throw InputError("there are no channels to mask, as this is not a filterbank");
  if (observation.kind == Observation::Kind::Spectrum) return report;
  if (observation.bytes.empty()) {
    Cleaner(observation.values, observation.samples, report).run(settings);
  } else {
    Cleaner(observation.bytes, observation.samples, report).run(settings);
  }
  return report;
}

}  // namespace reprise::pulsar
