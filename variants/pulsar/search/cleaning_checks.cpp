#include "variants/pulsar/search/cleaning_checks.hpp"

#include <fmt/format.h>

namespace reprise::pulsar {
namespace {

Check count_unequal_masks(const std::vector<Mask>& reference, const std::vector<Mask>& masks) {
  const auto key = [](const Mask& mask) {
    return std::tuple(mask.channel, mask.samples.first, mask.samples.end);
  };
  const auto sorted = [&](std::vector<Mask> list) {
    std::ranges::sort(list, {}, key);
    return list;
  };
  std::vector<Mask> unpaired;
  std::ranges::set_symmetric_difference(sorted(reference), sorted(masks), std::back_inserter(unpaired), {},
                                        key, key);
  Check check{"masks_unequal", static_cast<double>(unpaired.size()), 0,
              "every variant measures the samples with the same roundings"};
  if (unpaired.empty()) return check;
  const auto [channel, samples] = unpaired.front();
  check.where =
      fmt::format("samples {} to {} of {}", samples.first, samples.end - 1,
                  channel == Mask::every_channel ? "all channels" : fmt::format("channel {}", channel));
  return check;
}

}  // namespace

Checks compare_cleanings(const CleaningReport& reference, const CleaningReport& report) {
  const std::size_t channels = std::max(reference.scalings.size(), report.scalings.size());
  const auto scaling_of = [](const CleaningReport& one, std::size_t channel) {
    return channel < one.scalings.size() ? one.scalings[channel] : Scaling{};
  };
  ErrorTally scalings(std::max<std::size_t>(channels, 1));
  for (std::size_t channel = 0; channel < channels; ++channel) {
    const Scaling expected = scaling_of(reference, channel);
    const Scaling actual = scaling_of(report, channel);
    scalings.add(channel, expected.scale, actual.scale, expected.scale);
    scalings.add(channel, expected.offset, actual.offset, 1 + std::abs(expected.offset));
  }
  return {count_unequal_masks(reference.masks, report.masks),
          scalings.worst("channel_scalings", 1e-5,
                         "relative: sums of real values are added in different orders")};
}

Check count_unreported_changes(const Observation& given, const Observation& cleaned,
                               const CleaningReport& report) {
  std::vector<std::vector<Bins>> masked(given.channels());
  std::vector<Bins> everywhere;
  for (const Mask& mask : report.masks)
    (mask.channel == Mask::every_channel ? everywhere : masked.at(mask.channel)).push_back(mask.samples);
  Check check{"changes_unreported", 0, 0, "a sample outside the masks is only scaled with its channel"};
  for (int channel = 0; channel < given.channels(); ++channel) {
    const Scaling scaling = report.scalings.empty() ? Scaling{} : report.scalings.at(channel);
    const std::size_t row = static_cast<std::size_t>(channel) * given.samples;
    const auto count_in = [&](const auto& before, const auto& after, double rounding, Bins clear) {
      for (std::size_t k = row + clear.first; k < row + clear.end; ++k) {
        const double product = 1.0 * scaling.scale * before[k];
        const double expected =
            rounding > 0 ? std::clamp(product + scaling.offset, 0.0, 255.0) : product + scaling.offset;
        const double allowed = rounding + 1e-6 * (std::abs(product) + std::abs(scaling.offset));
        check.value += std::abs(after[k] - expected) <= allowed ? 0 : 1;
      }
    };
    int first = 0;
    masked[channel].push_back({given.samples, given.samples});
    for (const Bins stretch : merged(masked[channel], everywhere)) {
      if (given.bytes.empty()) {
        count_in(given.values, cleaned.values, 0, {first, stretch.first});
      } else {
        count_in(given.bytes, cleaned.bytes, scaling.changes_nothing() ? 0 : 1, {first, stretch.first});
      }
      first = stretch.end;
    }
  }
  return check;
}

}  // namespace reprise::pulsar
