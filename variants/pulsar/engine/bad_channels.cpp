#include "variants/pulsar/engine/bad_channels.hpp"

#include <algorithm>

namespace reprise::pulsar {
namespace {

constexpr int channel_reach = 4;  // A channel is compared with this many on either side.

// The power of a block of 256 samples of Gaussian noise scatters by 9%. That of sparse bits scatters much
// more.
class OddPower {
 public:
  OddPower(const std::vector<ChannelStatistics>& channels, const std::vector<int>& live) {
    std::vector<float> scatters;
    scatters.reserve(live.size());
    for (const int number : live) scatters.push_back(static_cast<float>(channels[number].scatter));
    margin_ = std::max(0.7F, 7 * median_of(scatters));
  }

  bool operator()(float power) const { return std::abs(power - 1) > margin_; }

 private:
  float margin_;
};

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
  const double by_chance = std::sqrt(3.0 * group_length / samples);
  const double limit = std::max({0.15, 6 * by_chance, 12.0 * median_of(departures)});
  for (std::size_t k = 0; k < live.size(); ++k)
    verdicts[live[k]].is_bad = departures[k] > limit && channels[live[k]].skew < 4;
}

}  // namespace

std::vector<ChannelVerdict> judge_channels(const ChannelSurvey& survey) {
  const std::vector<ChannelStatistics>& channels = survey.channels;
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
    odd_counts.push_back(static_cast<float>(std::ranges::count_if(survey.powers_of(number), is_odd_power)));
  find_odd_colours(channels, live, survey.blocks.samples, verdicts);

  // A bright pulsar makes odd blocks too. But it makes as many in most channels, and each pulse goes on into
  // the neighbouring ones, a little earlier or later.
  const float usual_count = median_of(odd_counts);
  const int blocks = survey.blocks.count;
  const auto goes_on = [&](std::ptrdiff_t k, int block) {
    int seen = 0;
    int asked = 0;
    for (auto j = std::max<std::ptrdiff_t>(k - channel_reach, 0);
         j <= std::min(k + channel_reach, std::ssize(live) - 1); ++j) {
      if (j == k) continue;
      const int sweep = 1 + static_cast<int>(std::abs(j - k)) / 2;
      const auto powers = survey.powers_of(live[j]).begin();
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
      const float power = survey.powers_of(live[k])[block];
      if (!is_odd_power(power) || (!is_unusual && power > 1 && goes_on(k, block))) continue;
      stretches.push_back(survey.blocks.at(block));
      loud += power > 1 ? 1 : 0;
    }
    verdict.is_bad = verdict.is_bad || 3 * loud > blocks;
    verdict.bad_stretches = merged(stretches);
  }
  return verdicts;
}

}  // namespace reprise::pulsar
