#include "datasets/formats/volume/channels.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reprise/errors.hpp"

namespace reprise {

std::int64_t chosen_index(const Path& source, const char* what, double count, int chosen) {
  if (chosen > count)
    throw InputError(fmt::format("{}: has no {} {}; the last is {}", source.string(), what, chosen, count));
  if (chosen == 0 && count > 1)
    throw InputError(
        fmt::format("{0}: has several {1}s; choose one from 1 to {2} with `reprise minkowski --{1}`",
                    source.string(), what, count));
  return std::max(chosen - 1, 0);
}

Channels colour_channels(double count) {
  return count == 4 ? Channels{4, true, Channels::Alpha::Straight} : Channels{3, true};
}

ChannelReducer::ChannelReducer(Path source, Channels channels, VoxelType type, double opaque, int chosen)
    : source_(std::move(source)), channels_(channels), type_(type), opaque_(opaque), chosen_(chosen) {
  if (chosen > 0) chosen_index(source_, "channel", channels.count, chosen);
}

template <class T>
bool ChannelReducer::reduce_as(const T* samples, std::int64_t pixels, T* voxels) const {
  const int compared =
      channels_.rgb || channels_.alpha != Channels::Alpha::None ? channels_.colours() : channels_.count;
  const double tolerance = channels_.lossy ? 8 : 0;
  bool faded = false;
  for (std::int64_t k = 0; k < pixels; ++k, samples += channels_.count) {
    if (chosen_ > 0) {
      voxels[k] = samples[chosen_ - 1];
      continue;
    }
    T value = samples[channels_.rgb ? 1 : 0];
    const double opacity =
        channels_.alpha == Channels::Alpha::Straight ? samples[channels_.colours()] / opaque_ : 1;
    for (int other = 0; other < compared && opacity > 0; ++other) {
      if (std::abs(1.0 * samples[other] - value) > tolerance)
        throw InputError(fmt::format(
            "{}: {}; choose one from 1 to {} with `reprise minkowski --channel`", source_.string(),
            channels_.rgb ? "is in colour, and its channels differ" : "has several channels", compared));
    }
    if (opacity < 1 && value != 0) {
      const double scaled = value * std::max(opacity, 0.0);
      value = static_cast<T>(std::is_integral_v<T> ? std::round(scaled) : scaled);
      faded = true;
    }
    voxels[k] = value;
  }
  return faded;
}

bool ChannelReducer::reduce(const std::byte* samples, std::int64_t pixels, std::byte* voxels) const {
  return with_voxel_type(type_, [&]<class T>(T) {
    return reduce_as(reinterpret_cast<const T*>(samples), pixels, reinterpret_cast<T*>(voxels));
  });
}

}  // namespace reprise
