#include "variants/pulsar/engine/bad_channels.hpp"

#include <algorithm>
#include <array>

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

// The power of a block of 256 samples of Gaussian noise scatters by 9%. That of sparse bits scatters much
// more.
class OddPower {
 public:
  OddPower(const std::vector<ChannelStatistics>& channels, const std::vector<int>& live) {
    std::vector<float> scatters;
    for (const int number : live) {
      std::vector<float> distances{0};
      for (const float power : channels[number].powers) {
        if (power > 0) distances.push_back(std::abs(power - 1));
      }
      scatters.push_back(1.48F * median_of(distances));
    }
    margin_ = std::max(0.7F, 7 * median_of(scatters));
  }

  bool operator()(float power) const { return std::abs(power - 1) > margin_; }

 private:
  float margin_;
};

int masked_in(const std::vector<Bins>& masked, Bins block) {
  int count = 0;
  for (auto next = std::ranges::upper_bound(masked, block.first, {}, &Bins::end);
       next != masked.end() && next->first < block.end; ++next)
    count += std::min(next->end, block.end) - std::max(next->first, block.first);
  return count;
}

// Receivers' noise is seldom white, but it is alike in neighbouring channels. A tone, or a level that
// wanders, is not. Nor is a pulsar that scintillates, but its pulses give it away.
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
  for (std::size_t k = 0; k < live.size(); ++k)
    verdicts[live[k]].is_bad = departures[k] > limit && channels[live[k]].skew < 4;
}

}  // namespace

template <class T>
ChannelStatistics measure_channel(std::span<const T> samples, const std::vector<Bins>& masked) {
  const int length = block_length(static_cast<int>(samples.size()));
  const auto blocks = static_cast<int>(samples.size() / length);
  const double sums_in_block = 1.0 * length / summed_samples;
  ChannelStatistics statistics{.powers = std::vector<float>(blocks, 1)};
  std::vector<int> measured;  // The next three have an element for each of these blocks.
  std::vector<float> means;
  std::vector<float> variances;
  std::vector<float> of_sums;
  double skews = 0;
  for (int block = 0; block < blocks; ++block) {
    if (4 * masked_in(masked, {block * length, (block + 1) * length}) > length) continue;
    const T* first = &samples[block * length];
    const auto origin = static_cast<float>(*first);
    double squares = 0;
    std::array<double, 3> moments{};  // Of the means of 16 samples.
    for (int start = 0; start < length; start += summed_samples) {
      float part = 0;
      float part_squares = 0;
#pragma omp simd reduction(+ : part, part_squares)
      for (int k = start; k < start + summed_samples; ++k) {
        const float value = static_cast<float>(first[k]) - origin;
        part += value;
        part_squares += value * value;
      }
      squares += part_squares;
      const double mean = part / summed_samples;
      moments = {moments[0] + mean, moments[1] + mean * mean, moments[2] + mean * mean * mean};
    }
    if (squares == 0) {
      statistics.powers[block] = 0;
      continue;
    }
    const double mean = moments[0] / sums_in_block;
    const double spread = std::max(moments[1] / sums_in_block - mean * mean, 1e-30);
    measured.push_back(block);
    means.push_back(static_cast<float>(origin + mean));
    variances.push_back(static_cast<float>(squares / length - mean * mean));
    of_sums.push_back(static_cast<float>(summed_samples * spread));
    skews += std::clamp(
        (moments[2] / sums_in_block - 3 * mean * spread - mean * mean * mean) / (spread * std::sqrt(spread)),
        -4.0, 4.0);
  }
  if (measured.empty()) return {};
  statistics.mean = median_of(means);
  statistics.variance = median_of(variances);
  if (!(statistics.variance > 0)) return {};
  statistics.colour = std::max(median_of(of_sums) / statistics.variance, 1e-6);
  statistics.skew = skews / std::sqrt(static_cast<double>(measured.size()) * 6 / sums_in_block);
  constexpr std::size_t level_reach = 8;
  for (std::size_t k = 0; k < measured.size(); ++k) {
    const std::size_t first = k - std::min(k, level_reach);
    const float level =
        median_of(std::span(means).subspan(first, std::min(k + level_reach + 1, measured.size()) - first));
    statistics.drift = std::max(statistics.drift, std::abs(level - statistics.mean));
    variances[k] += (means[k] - level) * (means[k] - level);
  }
  const float typical = median_of(variances);
  for (std::size_t k = 0; k < measured.size(); ++k) statistics.powers[measured[k]] = variances[k] / typical;
  return statistics;
}

template ChannelStatistics measure_channel(std::span<const std::uint8_t>, const std::vector<Bins>&);
template ChannelStatistics measure_channel(std::span<const float>, const std::vector<Bins>&);

std::vector<ChannelVerdict> judge_channels(const std::vector<ChannelStatistics>& channels, int samples) {
  std::vector<ChannelVerdict> verdicts(channels.size(), {.is_bad = true});
  std::vector<int> live;
  std::vector<float> odd_counts;
  for (int number = 0; number < std::ssize(channels); ++number) {
    if (channels[number].variance == 0) continue;
    verdicts[number].is_bad = false;
    live.push_back(number);
  }
  if (live.empty()) return verdicts;
  const OddPower is_odd_power(channels, live);
  odd_counts.reserve(live.size());
  for (const int number : live)
    odd_counts.push_back(static_cast<float>(std::ranges::count_if(channels[number].powers, is_odd_power)));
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
    int loud = 0;
    for (int block = 0; block < blocks; ++block) {
      const float power = channels[live[k]].powers[block];
      if (!is_odd_power(power) || (!is_unusual && power > 1 && goes_on(k, block))) continue;
      stretches.push_back(block_of(block, samples));
      loud += power > 1 ? 1 : 0;
    }
    verdict.is_bad = verdict.is_bad || 3 * loud > blocks;
    verdict.bad_stretches = merged(stretches);
  }
  return verdicts;
}

}  // namespace reprise::pulsar
