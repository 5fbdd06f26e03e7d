#include "variants/pulsar/model/dispersion.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"

namespace reprise::pulsar {

std::vector<double> delays_per_dm(const Observation& filterbank) {
  const double top_mhz = std::ranges::max(filterbank.channel_mhz);
  std::vector<double> delays = filterbank.channel_mhz;
  std::ranges::transform(delays, delays.begin(),
                         [&](double mhz) { return dispersion_delay(mhz, top_mhz) / filterbank.sample_s; });
  return delays;
}

void sum_delayed_channels(const ChannelWindow& window, const std::vector<double>& per_dm, double dm,
                          Bins times, float* series) {
  if (window.first == 0) std::fill(series + times.first, series + times.end, 0.0F);
  for (int number = window.first; number < window.end; ++number) {
    const int delay = delay_at(dm, per_dm[number]);
    const int wraps_at = std::clamp(window.samples - delay, times.first, times.end);
    window.with_channel(number, [&](const auto* channel) {
      for (int time = times.first; time < wraps_at; ++time)
        series[time] += static_cast<float>(channel[time + delay]);
      for (int time = wraps_at; time < times.end; ++time)
        series[time] += static_cast<float>(channel[time + delay - window.samples]);
    });
  }
}

DmRange default_dm_range(const Observation& filterbank) {
  return {.high = std::min(1000.0, filterbank.samples / 4.0 / std::ranges::max(delays_per_dm(filterbank)))};
}

std::vector<double> trial_dms(const Observation& filterbank, const DmRange& range) {
  const double across_band = std::ranges::max(delays_per_dm(filterbank));
  if (range.low > range.high)
    throw InputError(fmt::format("the DM range {} to {} runs backwards", range.low, range.high));
  if (range.high * across_band > filterbank.samples / 2.0)
    throw InputError(
        fmt::format("at DM {} the delay across the band is over half the observation; DM {:.4g} is the most",
                    range.high, filterbank.samples / 2.0 / across_band * (1 - 1e-3)));
  std::vector<double> dms{range.low};
  while (dms.back() < range.high) {
    if (std::ssize(dms) == most_trials)
      throw InputError(fmt::format("DM {} to {} takes more than {} trials; narrow it or give a larger step",
                                   range.low, range.high, most_trials));
    const double within_channel = dms.back() * across_band / (filterbank.channels() - 1);
    const double next = range.step > 0 ? range.low + range.step * static_cast<double>(dms.size())
                                       : dms.back() + 2 * std::hypot(1, within_channel) / across_band;
    dms.push_back(next > range.high * (1 - 1e-12) ? range.high : next);
  }
  return dms;
}

}  // namespace reprise::pulsar
