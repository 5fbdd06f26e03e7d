#include "variants/pulsar/engine/samples_on_gpu.hpp"

#include <numeric>

namespace reprise::pulsar {

std::vector<int> channel_delays(const SearchPlan& plan, double dm) {
  std::vector<int> delays(std::max<std::size_t>(plan.delays_per_dm.size(), 1));
  std::ranges::transform(plan.delays_per_dm, delays.begin(),
                         [&](double per_dm) { return delay_at(dm, per_dm); });
  return delays;
}

ChannelsOnGpu channels_on_gpu(const Observation& observation) {
  return {observation.bytes_on_gpu.get(), observation.values_on_gpu.get(), observation.channels(),
          observation.samples};
}

std::vector<SampleSums> sum_channels(const Workspace& gpu, const ChannelsOnGpu& channels,
                                     const std::vector<ChannelLevels>& levels) {
  constexpr int enough_threads = 1 << 15;
  const int parts = std::min(pieces(enough_threads, channels.count), pieces(channels.samples, 256));
  const auto sent = gpu.send(levels);
  std::vector<SampleSums> sums(channels.count);
  for (std::size_t k = 0; const SampleSums& part : gpu.map(GridSize{parts, channels.count},
                                                           SumPartOfChannel{channels, sent.get(), parts})) {
    SampleSums& own = sums[k++ / parts];
    own = {own.offsets + part.offsets, own.distances + part.distances, std::max(own.highest, part.highest),
           own.missing + part.missing};
  }
  return sums;
}

void centre_on_gpu(const Workspace& gpu, Observation& observation, const std::string& source) {
  const ChannelsOnGpu channels = channels_on_gpu(observation);
  // Bytes need only be seen to vary.
  const int step = observation.has_bytes() ? pieces(channels.samples, 64)
                                           : static_cast<int>(believable_step(channels.samples));
  const int each = pieces(channels.samples, step);
  const std::vector<float> some = gpu.map(GridSize{each, channels.count}, ReadAtSteps{channels, step});
  std::vector<ChannelLevels> levels(channels.count);
  bool is_seen_to_vary = false;
#pragma omp parallel for reduction(|| : is_seen_to_vary)
  for (std::size_t channel = 0; channel < levels.size(); ++channel) {
    const std::span own = std::span(some).subspan(channel * each, each);
    ChannelLevels& level = levels[channel];
    if (!observation.has_bytes()) level.limit = largest_believable(own);
    const auto first = std::ranges::find_if(own, [&](float value) { return level.has(value); });
    level.centre = first == own.end() ? 0 : *first;
    is_seen_to_vary = is_seen_to_vary || std::ranges::count(own, level.centre) < each;
  }
  if (observation.has_bytes() && is_seen_to_vary) return;

  std::size_t missing = 0;
  double spread = 0;
  for (auto level = levels.begin(); const SampleSums& sums : sum_channels(gpu, channels, levels)) {
    missing += sums.missing;
    spread += sums.distances / channels.samples;
    level->centre =
        static_cast<float>(level->centre + sums.offsets / std::max(channels.samples - sums.missing, 1));
    ++level;
  }
  const float scale = scale_for_centring(observation, missing, spread, source);
  if (observation.has_bytes()) return;
  const auto sent = gpu.send(levels);
  gpu.each(channels.index(channels.count, 0),
           CentreSample{channels.values, static_cast<std::size_t>(channels.samples), sent.get(), scale});
}

template <class Bin>
GpuFolder::GpuFolder(const PulsarSearch::Input& input, const std::vector<int>& delays,
                     std::span<const Bin> bin_of, int first_time, int bins, bool wraps)
    : gpu_(input.workspace), bins_(bins), delays_(gpu_.send(delays)) {
  std::vector<int> starts(bins + 1);
  for (const Bin bin : bin_of) ++starts[bin + 1];
  std::partial_sum(starts.begin(), starts.end(), starts.begin());
  starts_ = gpu_.send(starts);
  HostArray<int> times(bin_of.size());
  for (int time = first_time; const Bin bin : bin_of) times[starts[bin]++] = time++;
  times_ = gpu_.send(times);
  rule_ = {channels_on_gpu(input.observation), 0, delays_.get(), times_.get(), starts_.get(), wraps};
}

template GpuFolder::GpuFolder(const PulsarSearch::Input&, const std::vector<int>&,
                              std::span<const std::uint8_t>, int, int, bool);
template GpuFolder::GpuFolder(const PulsarSearch::Input&, const std::vector<int>&,
                              std::span<const std::uint16_t>, int, int, bool);

std::vector<PhaseBin> GpuFolder::fold(int first_channel, int count) const {
  SumPhaseBin rule = rule_;
  rule.first_channel = first_channel;
  return gpu_.map(GridSize{bins_, count}, rule);
}

}  // namespace reprise::pulsar
