#include "variants/pulsar/engine/bad_channels.hpp"

#include <algorithm>

namespace reprise::pulsar {
namespace {

constexpr int summed_samples = 16;
constexpr int channel_reach = 4;  // A channel is compared with this many on either side.

int block_length(int samples) {
  return std::clamp(samples / 1024 / summed_samples * summed_samples, 256, 4096);
}

// The last block takes what is left over.
Bins block_of(int block, int samples) {
  const int length = block_length(samples);
  return {block * length, block + 1 == samples / length ? samples : (block + 1) * length};
}

// The power of a block of 256 samples of noise scatters by 9%.
bool is_odd_power(float power) { return power > 1.7F || power < 0.3F; }

// Receivers' noise is seldom white, but it is alike in neighbouring channels. A tone, or a level that
// wanders, is not.
void find_odd_colours(const std::vector<ChannelStatistics>& channels, const std::vector<int>& live,
                      int samples, std::vector<ChannelVerdict>& verdicts) {
  if (std::ssize(live) <= channel_reach) return;
  std::vector<float> departures;
  for (std::ptrdiff_t k = 0; k < std::ssize(live); ++k) {
    std::vector<float> near;
    for (auto j = std::max<std::ptrdiff_t>(k - channel_reach, 0);
         j <= std::min(k + channel_reach, std::ssize(live) - 1); ++j)
      near.push_back(static_cast<float>(channels[live[j]].colour));
    departures.push_back(std::abs(std::log(static_cast<float>(channels[live[k]].colour) / median_of(near))));
  }
  const double by_chance = std::sqrt(3.0 * summed_samples / samples);
  const double limit = std::max({0.15, 6 * by_chance, 12.0 * median_of(departures)});
  for (std::size_t k = 0; k < live.size(); ++k) verdicts[live[k]].is_bad = departures[k] > limit;
}

}  // namespace

template <class T>
ChannelStatistics measure_channel(std::span<const T> samples) {
  const int length = block_length(static_cast<int>(samples.size()));
  const std::size_t blocks = samples.size() / length;
  std::vector<float> means(blocks);
  std::vector<float> variances(blocks);
  std::vector<float> of_sums(blocks);
  for (std::size_t block = 0; block < blocks; ++block) {
    const T* first = &samples[block * length];
    const auto origin = static_cast<float>(*first);
    double sum = 0;
    double squares = 0;
    double squared_sums = 0;
    for (int start = 0; start < length; start += summed_samples) {
      float part = 0;
      float part_squares = 0;
#pragma omp simd reduction(+ : part, part_squares)
      for (int k = start; k < start + summed_samples; ++k) {
        const float value = static_cast<float>(first[k]) - origin;
        part += value;
        part_squares += value * value;
      }
      sum += part;
      squares += part_squares;
      squared_sums += double{part} * part;
    }
    means[block] = static_cast<float>(origin + sum / length);
    variances[block] = static_cast<float>((squares - sum * sum / length) / length);
    of_sums[block] =
        static_cast<float>((squared_sums / summed_samples - sum * sum / length) / length * summed_samples);
  }
  ChannelStatistics statistics{.mean = median_of(means), .variance = median_of(variances)};
  if (!(statistics.variance > 0)) return {};
  statistics.colour = std::max(median_of(of_sums) / statistics.variance, 1e-6);
  constexpr std::size_t level_reach = 8;
  for (std::size_t block = 0; block < blocks; ++block) {
    const std::size_t first = block - std::min(block, level_reach);
    const float level =
        median_of(std::span(means).subspan(first, std::min(block + level_reach + 1, blocks) - first));
    statistics.drift = std::max(statistics.drift, std::abs(level - statistics.mean));
    statistics.powers.push_back(variances[block] + (means[block] - level) * (means[block] - level));
  }
  const float typical = median_of(statistics.powers);
  for (float& power : statistics.powers) power /= typical;
  return statistics;
}

template ChannelStatistics measure_channel(std::span<const std::uint8_t>);
template ChannelStatistics measure_channel(std::span<const float>);

std::vector<ChannelVerdict> judge_channels(const std::vector<ChannelStatistics>& channels, int samples) {
  std::vector<ChannelVerdict> verdicts(channels.size(), {.is_bad = true});
  std::vector<int> live;
  std::vector<float> odd_counts;
  for (int number = 0; number < std::ssize(channels); ++number) {
    if (channels[number].variance == 0) continue;
    verdicts[number].is_bad = false;
    live.push_back(number);
    odd_counts.push_back(static_cast<float>(std::ranges::count_if(channels[number].powers, is_odd_power)));
  }
  if (live.empty()) return verdicts;
  find_odd_colours(channels, live, samples, verdicts);

  // A bright pulsar makes odd blocks too. But it makes as many in most channels, and each pulse goes on into
  // the neighbouring ones, a little earlier or later.
  const float usual_count = median_of(odd_counts);
  const auto blocks = static_cast<int>(channels[live[0]].powers.size());
  const auto goes_on = [&](std::ptrdiff_t k, int block) {
    int seen = 0;
    int asked = 0;
    for (auto j = std::max<std::ptrdiff_t>(k - channel_reach, 0);
         j <= std::min(k + channel_reach, std::ssize(live) - 1); ++j) {
      if (j == k) continue;
      const int sweep = 1 + static_cast<int>(std::abs(j - k)) / 2;
      const auto powers = channels[live[j]].powers.begin();
      ++asked;
      seen += *std::max_element(powers + std::max(block - sweep, 0),
                                powers + std::min(block + sweep + 1, blocks)) > 1.35F
                  ? 1
                  : 0;
    }
    return 4 * seen >= 3 * asked;
  };
  for (std::ptrdiff_t k = 0; k < std::ssize(live); ++k) {
    ChannelVerdict& verdict = verdicts[live[k]];
    const bool is_unusual = odd_counts[k] > 3 * usual_count;
    std::vector<Bins> stretches;
    for (int block = 0; block < blocks; ++block) {
      const float power = channels[live[k]].powers[block];
      if (is_odd_power(power) && (is_unusual || power < 1 || !goes_on(k, block)))
        stretches.push_back(block_of(block, samples));
    }
    verdict.is_bad = verdict.is_bad || 3 * std::ssize(stretches) > blocks;
    verdict.bad_stretches = merged(stretches);
  }
  return verdicts;
}

}  // namespace reprise::pulsar
