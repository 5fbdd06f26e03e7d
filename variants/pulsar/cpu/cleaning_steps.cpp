// Threads take whole channels, or pieces of time. Each pass is bound by turning bytes into floats.
#include "variants/pulsar/cpu/cleaning_steps.hpp"

#include "variants/pulsar/model/team.hpp"

namespace reprise::pulsar {
namespace {

// Calls `work` with the channel's first sample, which is a byte or a float.
template <class Data, class Work>
void with_channel(Data& observation, int number, Work work) {
  const std::size_t first = static_cast<std::size_t>(number) * observation.samples;
  if (observation.bytes.empty()) {
    work(&observation.values[first]);
  } else {
    work(&observation.bytes[first]);
  }
}

}  // namespace

CpuCleaningSteps::CpuCleaningSteps(const Observation& observation, Observation* editable, bool parallel)
    : original_(observation),
      editable_(editable),
      parallel_(parallel && observation.channels() > 1),
      copy_{.kind = observation.kind,
            .samples = observation.samples,
            .sample_s = observation.sample_s,
            .dm = observation.dm,
            .channel_mhz = observation.channel_mhz} {}

Observation& CpuCleaningSteps::to_change() {
  if (editable_ != nullptr) return *editable_;
  if (is_copied_) return copy_;
  // The check of `serial` makes a copy of its own, beside this one.
  if (copy_.bytes.empty() && copy_.values.empty())
    require_memory(
        3.0 * static_cast<double>(original_.bytes.size() + sizeof(float) * original_.values.size()),
        "a benchmark cleans a copy of the observation, so set cleaning=no");
  copy_.bytes.resize(original_.bytes.size());
  copy_.values.resize(original_.values.size());
#pragma omp parallel for if (parallel_)
  for (int number = 0; number < original_.channels(); ++number) {
    const std::size_t first = static_cast<std::size_t>(number) * original_.samples;
    if (original_.bytes.empty()) {
      std::copy_n(&original_.values[first], original_.samples, &copy_.values[first]);
    } else {
      std::copy_n(&original_.bytes[first], original_.samples, &copy_.bytes[first]);
    }
  }
  is_copied_ = true;
  return copy_;
}

ChannelSurvey CpuCleaningSteps::survey(const std::vector<char>& skipped) {
  const Blocks blocks(original_.samples);
  std::vector<ChannelStatistics> channels(original_.channels());
  powers_.resize(channels.size() * blocks.count);
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (int number = 0; number < original_.channels(); ++number) {
    std::vector<BlockStatistics> of_blocks(blocks.count);
    with_channel(current(), number, [&](const auto* row) {
      for (int block = 0; block < blocks.count; ++block) {
        const auto* const first = row + blocks.at(block).first;
        if (skipped[block] == 0)
          of_blocks[block] =
              measure_block(Alone{}, blocks.groups(), [&](int k) { return first + k * group_length; });
      }
    });
    std::vector<int> measured(blocks.count);
    std::vector<float> means(blocks.count);
    std::vector<float> values(blocks.count);
    channels[number] =
        summarise_channel(Alone{}, blocks,
                          {of_blocks.data(), skipped.data(), measured.data(), means.data(), values.data(),
                           &powers_[static_cast<std::size_t>(number) * blocks.count]});
  }
  return {channels, blocks, powers_};
}

std::span<const float> CpuCleaningSteps::sum_channels(const std::vector<float>& weights) {
  if (original_.kind == Observation::Kind::Series) return current().values;
  constexpr int piece = 1 << 12;
  sum_.resize(original_.samples);
#pragma omp parallel for if (parallel_)
  for (int first = 0; first < original_.samples; first += piece) {
    const int end = std::min(first + piece, original_.samples);
    std::fill(sum_.begin() + first, sum_.begin() + end, 0.0F);
    for (int number = 0; number < original_.channels(); ++number) {
      with_channel(current(), number, [&, weight = weights[number]](const auto* row) {
        for (int time = first; time < end; ++time) sum_[time] += weight * static_cast<float>(row[time]);
      });
    }
  }
  return sum_;
}

std::vector<float> CpuCleaningSteps::channel(int number) {
  std::vector<float> samples;
  with_channel(current(), number, [&](const auto* row) { samples.assign(row, row + original_.samples); });
  return samples;
}

void CpuCleaningSteps::bridge(const Stretches& stretches) {
  Observation& observation = to_change();
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (int number = 0; number < observation.channels(); ++number) {
    const Bins own = stretches.of_channel[number];
    with_channel(observation, number, [&]<class T>(T* row) {
      const BrokenChannel<T> broken{row, observation.samples, stretches.all.data() + own.first, own.count()};
      for (int k = 0; k < own.count(); ++k) broken.bridge(Alone{}, k);
    });
  }
}

void CpuCleaningSteps::rescale(const std::vector<Scaling>& scalings) {
  Observation& observation = to_change();
#pragma omp parallel for schedule(dynamic) if (parallel_)
  for (int number = 0; number < observation.channels(); ++number) {
    const Scaling scaling = scalings[number];
    if (scaling.changes_nothing()) continue;
    with_channel(observation, number, [&]<class T>(T* row) {
      for (T& value : std::span(row, observation.samples)) value = scaling.apply(value);
    });
  }
}

}  // namespace reprise::pulsar
