// Section 3.2 of the paper. The host waits for the GPU twice an image or more, and those waits and the
// launches bound it.
#include "variants/pcasift/sift/paper_steps.hpp"

#include <utility>

namespace reprise::pcasift {
namespace {

constexpr int keypoints_at_once = 1 << 14;
// The Gaussians, the scratch image, the differences and both gradients.
constexpr int all_levels = gaussian_levels + 1 + difference_levels + 2 * intervals;

std::int64_t most_pixels(const std::vector<Frame>& frames) {
  return std::ranges::max(frames, {}, &Frame::pixels).pixels();
}

}  // namespace

PaperSteps::PaperSteps(const Setup<PcaSift>& setup, Rung rung)
    : input_(setup.input),
      output_(setup.output),
      rung_(rung),
      keypoints_per_product_(rung < Rung::Batched ? setup.parameters.integer("keypoints_per_product")
                                                  : keypoints_at_once),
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
  take_images(static_cast<int>(layouts_.size()));
}

void PaperSteps::take_images(int count) {
  images_.clear();
  for (int image = 0; image < count; ++image) {
    if (!layouts_[image].octaves.empty()) images_.push_back(image);
  }
}

void PaperSteps::upload(int part) {
  const Frame& frame = input_.frames[images_[part]];
  stream_.copy(pixels_.data(), &input_.pixels[frame.offset], frame.pixels());
}

// Launches `step` on pyramid images that do not depend on each other: together, or one at a time.
template <class Step>
void PaperSteps::launch_on(const Layout& layout, int first_level, int levels, Step step) const {
  if (rung_ >= Rung::Together) {
    step(Images{layout.octaves, first_level, levels});
    return;
  }
  for (const Octave& octave : layout.octaves) {
    for (int level = first_level; level < first_level + levels; ++level) step(Images{{&octave, 1}, level});
  }
}

void PaperSteps::build_pyramid(int part) {
  const Layout& layout = layouts_[images_[part]];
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

void PaperSteps::gather_on_cpu(const Layout& layout) {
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

int PaperSteps::list_keypoints(const Layout& layout) {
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

void PaperSteps::lengthen(std::size_t more) {
  Features& features = output_.features;
  if (features.size() + more > output_pin_.room()) output_pin_.grow_to(2 * (features.size() + more));
  features.resize(features.size() + more);
}

// As in the paper, memory is allocated once the count is known, and only the total includes its release.
void PaperSteps::describe(int part) {
  const int count = output_.counts[images_[part]];
  const int at_once = std::min(count, keypoints_at_once);
  vectors_ = cuda::Buffer<float>(at_once * (gradient_length + patch_pixels));
  found_ = cuda::Buffer<Feature>(count);
  for (int first = 0; first < count; first += at_once) {
    const int some = std::min(at_once, count - first);
    gpu_.make_gradients(view(layouts_[images_[part]]), first, some, mean_.data(),
                        vectors_.data() + at_once * gradient_length, vectors_.data(), found_.data());
    const timeline::Range step("project");
    for (int k = 0; k < some; k += keypoints_per_product_) {
      blas_.multiply(descriptor_length, std::min(keypoints_per_product_, some - k), gradient_length,
                     components_.data()->data(), vectors_.data() + k * gradient_length,
                     found_.data()[first + k].descriptor.data(), sizeof(Feature) / sizeof(float));
    }
  }
  lengthen(count);
}

void PaperSteps::download(int /*part*/) {
  stream_.copy(output_.features.data() + output_.features.size() - found_.size(), found_.data(),
               found_.size());
}

void PaperSteps::finish(int /*part*/) {
  stream_.wait();
  found_ = {};
  vectors_ = {};
}

void PaperSteps::append(std::span<const Feature> more) {
  lengthen(more.size());
  std::ranges::copy(more, output_.features.end() - std::ssize(more));
}

std::unique_ptr<Steps> paper_steps(const Setup<PcaSift>& setup, Rung rung) {
  return std::make_unique<PaperSteps>(setup, rung);
}

}  // namespace reprise::pcasift
