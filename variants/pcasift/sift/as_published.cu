// Section 3.2 of the paper. The host waits for the GPU twice an image or more, and those waits and the
// launches bound it.
#include <cstring>

#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

constexpr int keypoints_at_once = 1 << 14;
// The Gaussians, the scratch image, the differences and both gradients.
constexpr int all_levels = gaussian_levels + 1 + difference_levels + 2 * intervals;

std::int64_t most_pixels(const std::vector<Frame>& frames) {
  return std::ranges::max(frames, {}, &Frame::pixels).pixels();
}

}  // namespace

PaperPipeline::PaperPipeline(const Setup<PcaSift>& setup, Rung rung)
    : rung_(rung),
      layouts_(group_frames(setup.input.frames, 0)),
      floats_(std::ranges::max(layouts_, {}, &Layout::floats).floats),
      blas_(stream_),
      input_pin_(setup.input.pixels),
      output_pin_(setup.output.features, usual_room(setup.input.pixels.size())),
      mean_(stream_.constant_copy(setup.input.projection.mean)),
      components_(stream_.constant_copy(setup.input.projection.components)),
      pixels_(most_pixels(setup.input.frames)),
      octaves_(most_octaves),
      stacks_(floats_ * all_levels),
      marks_(rung < Rung::GpuKeypoints ? floats_ * intervals : 0),
      list_(layouts_, usual_room(pixels_.size())) {
  float* next = stacks_.data();
  const auto take = [&](int levels) { return std::exchange(next, next + floats_ * levels); };
  gpu_ = {dim3(setup.parameters.integer("block_width"), setup.parameters.integer("block_height")),
          stream_,
          take(gaussian_levels),
          take(1),
          take(difference_levels),
          take(intervals),
          take(intervals)};
}

// For images that do not depend on each other.
template <class Step>
void PaperPipeline::launch_on(const Layout& layout, int first_level, int levels, Step step) const {
  if (rung_ >= Rung::Together) return step(Images{layout.octaves, first_level, levels});
  for (const Octave& octave : layout.octaves) {
    for (int level = first_level; level < first_level + levels; ++level) step(Images{{&octave, 1}, level});
  }
}

void PaperPipeline::build_pyramid(const Layout& layout) const {
  const auto blur = [&](const Images& images) { gpu_.blur(images, rung_ >= Rung::Paper); };
  gpu_.double_input(pixels_.data(), layout.frames[0], layout.octaves[0]);
  for (const Octave& octave : layout.octaves) {
    if (octave.number > 0) gpu_.halve(layout.octaves[octave.number - 1], octave);
    for (int level = octave.number > 0 ? 1 : 0; level <= intervals; ++level) blur({{&octave, 1}, level});
  }
  for (int level = intervals + 1; level < gaussian_levels; ++level) launch_on(layout, level, 1, blur);
  launch_on(layout, 0, difference_levels, [&](const Images& images) { gpu_.subtract(images); });
  launch_on(layout, 1, intervals, [&](const Images& images) { gpu_.differentiate(images); });
}

void PaperPipeline::gather_on_cpu(const Layout& layout) {
  const timeline::Range step("gather_on_cpu");
  const std::size_t count = layout.floats * intervals;
  cuda::clear(marks_.device.data(), count, stream_);
  launch_on(layout, 1, intervals, [&](const Images& images) {
    gpu_.mark_extrema(images, rung_ >= Rung::FourPixels ? 4 : 1, marks_.device.data());
  });
  stream_.download(marks_, count);
  stream_.wait();
  std::vector<Site> sites;
  for (const Octave& octave : layout.octaves) {
    for (int level = 1; level <= intervals; ++level) {
      const std::string_view marks(
          reinterpret_cast<const char*>(&marks_.host[octave.start(level - 1, intervals)]), octave.plane);
      for (auto at = marks.find('\1'); at != std::string_view::npos; at = marks.find('\1', at + 1))
        sites.push_back(
            {octave.number, level, static_cast<int>(at / octave.pitch), static_cast<int>(at % octave.pitch)});
    }
  }
  const Tally tally{static_cast<int>(sites.size()), 0};
  if (tally.sites > list_.room()) list_.resize(2 * tally.sites);
  // A copy from pageable memory has read its source when it returns.
  stream_.copy(view(layout).sites, sites.data(), sites.size());
  stream_.copy(view(layout).tally, &tally, 1);
}

int PaperPipeline::find_keypoints(const Layout& layout) {
  stream_.upload(octaves_, layout.octaves);
  while (true) {
    list_.clear(stream_);
    if (rung_ < Rung::GpuKeypoints) {
      gather_on_cpu(layout);
    } else {
      launch_on(layout, 1, intervals,
                [&](const Images& images) { gpu_.list_extrema(images, 4, view(layout)); });
    }
    const timeline::Range step("refine_and_orient");
    list_.finish(view(layout), StoredStacks{gpu_.differences, gpu_.rightward, gpu_.downward}, stream_);
    Tally tally;
    stream_.copy(&tally, view(layout).tally, 1);
    stream_.wait();
    if (tally.room_needed() <= list_.room()) return tally.keypoints;
    list_.resize(2 * tally.room_needed());
  }
}

void PaperPipeline::lengthen(Features& features, std::size_t more) {
  if (features.size() + more > output_pin_.room()) output_pin_.grow_to(2 * (features.size() + more));
  features.resize(features.size() + more);
}

void PaperPipeline::describe(const Layout& layout, int count, Features& features, Stages& stages) {
  // As in the paper, memory is allocated once the count is known, and only the total includes its release.
  cuda::Buffer<float> vectors;
  cuda::Buffer<Feature> found;
  {
    const auto scope = stages.scope("descriptors", stream_);
    const int at_once = std::min(count, keypoints_at_once);
    vectors = cuda::Buffer<float>(at_once * (gradient_length + patch_pixels));
    found = cuda::Buffer<Feature>(count);
    for (int first = 0; first < count; first += at_once) {
      const int some = std::min(at_once, count - first);
      gpu_.make_gradients(view(layout), first, some, mean_.data(), vectors.data() + at_once * gradient_length,
                          vectors.data(), found.data());
      const timeline::Range step("project");
      blas_.multiply(descriptor_length, some, gradient_length, components_.data()->data(), vectors.data(),
                     found.data()[first].descriptor.data(), sizeof(Feature) / sizeof(float));
    }
  }
  lengthen(features, count);
  {
    const auto scope = stages.scope("download", stream_);
    stream_.copy(features.data() + features.size() - count, found.data(), count);
  }
  stream_.wait();
}

void PaperPipeline::run(const PcaSift::Input& input, int images, PcaSift::Output& output, Stages& stages) {
  output.features.clear();
  for (int k = 0; k < images; ++k) {
    const Layout& layout = layouts_[k];
    output.counts[k] = 0;
    if (layout.octaves.empty()) continue;
    {
      const auto scope = stages.scope("upload", stream_);
      stream_.copy(pixels_.data(), &input.pixels[input.frames[k].offset], input.frames[k].pixels());
    }
    {
      const auto scope = stages.scope("pyramid", stream_);
      build_pyramid(layout);
    }
    {
      const auto scope = stages.scope("keypoints", stream_);
      output.counts[k] = find_keypoints(layout);
    }
    describe(layout, output.counts[k], output.features, stages);
  }
}

void PaperPipeline::append(std::span<const Feature> more, Features& features) {
  lengthen(features, more.size());
  std::ranges::copy(more, features.end() - more.size());
}

}  // namespace reprise::pcasift
