// Threads take whole channels, or pieces of time. Each pass is bound by turning bytes into floats.
#include "variants/pulsar/cpu/cleaning_steps.hpp"

#include "variants/pulsar/model/team.hpp"

namespace reprise::pulsar {
namespace {

// Calls `work(number, row)` for each channel of a window, with a pointer to its first sample.
template <class Window, class Work>
void for_each_channel(const Window& window, bool parallel, Work work) {
#pragma omp parallel for schedule(dynamic) if (parallel)
  for (int number = window.first; number < window.end; ++number)
    window.with_channel(number, [&](auto* row) { work(number, row); });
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
  const auto survey_channel = [&](int number, const auto* row) {
    std::vector<BlockStatistics> of_blocks(blocks.count);
    for (int block = 0; block < blocks.count; ++block) {
      const auto* const first = row + blocks.at(block).first;
      if (skipped[block] == 0)
        of_blocks[block] =
            measure_block(Alone{}, blocks.groups(), [&](int k) { return first + k * group_length; });
    }
    std::vector<int> measured(blocks.count);
    std::vector<float> means(blocks.count);
    std::vector<float> values(blocks.count);
    channels[number] =
        summarise_channel(Alone{}, blocks,
                          {of_blocks.data(), skipped.data(), measured.data(), means.data(), values.data(),
                           &powers_[static_cast<std::size_t>(number) * blocks.count]});
  };
  current().read_windows(
      [&](const ChannelWindow& window) { for_each_channel(window, parallel_, survey_channel); });
  return {channels, blocks, powers_};
}

std::span<const float> CpuCleaningSteps::sum_channels(const std::vector<float>& weights) {
  if (original_.kind == Observation::Kind::Series) return current().values;
  constexpr int piece = 1 << 12;
  sum_.resize(original_.samples);
  current().read_windows([&](const ChannelWindow& window) {
#pragma omp parallel for if (parallel_)
    for (int first = 0; first < original_.samples; first += piece) {
      const int end = std::min(first + piece, original_.samples);
      if (window.first == 0) std::fill(sum_.begin() + first, sum_.begin() + end, 0.0F);
      for (int number = window.first; number < window.end; ++number) {
        window.with_channel(number, [&, weight = weights[number]](const auto* row) {
          for (int time = first; time < end; ++time) sum_[time] += weight * static_cast<float>(row[time]);
        });
      }
    }
  });
  return sum_;
}

std::vector<float> CpuCleaningSteps::channel(int number) { return current().copy_of_channel(number); }

void CpuCleaningSteps::bridge(const Stretches& stretches) {
  to_change().edit_windows([&](const EditableWindow& window) {
    for_each_channel(window, parallel_, [&]<class T>(int number, T* row) {
      const Bins own = stretches.of_channel[number];
      const BrokenChannel<T> broken{row, window.samples, stretches.all.data() + own.first, own.count()};
      for (int k = 0; k < own.count(); ++k) broken.bridge(Alone{}, k);
    });
  });
}

void CpuCleaningSteps::rescale(const std::vector<Scaling>& scalings) {
  to_change().edit_windows([&](const EditableWindow& window) {
    for_each_channel(window, parallel_, [&]<class T>(int number, T* row) {
      const Scaling scaling = scalings[number];
      if (scaling.changes_nothing()) return;
      for (T& value : std::span(row, window.samples)) value = scaling.apply(value);
    });
  });
}

}  // namespace reprise::pulsar
