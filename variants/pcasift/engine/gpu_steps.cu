// The whole batch is one CUDA graph. Groups of images take turns on a few streams, so that transfers and
// small launches hide behind other groups' work. The host never learns a count on the way: the last kernel
// writes the features into pinned memory, and if a list had too little room, the batch is done again with
// more.
#include <deque>

#include "harness/cuda/graph.hpp"
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/engine/pipeline.hpp"
#include "variants/pcasift/gpu/fast_steps.hpp"
#include "variants/pcasift/gpu/pinned_features.hpp"

namespace reprise::pcasift {
namespace {

struct Delivery {
  const int* frame_lines;
  int frames;
  std::int64_t* total;  // Of the groups before this one; the next element gets it with this one.
  bool is_first;
  // These are on the host.
  int* counts;
  Tally* tally;
  Feature* features;
  std::int64_t room;
};

__global__ void deliver_features(ListView list, const Feature* features, Delivery to) {
  const std::int64_t start = to.is_first ? 0 : to.total[0];
  const int count = list.size();
  const std::size_t threads = gridDim.x * blockDim.x;
  if (cuda::thread_index() == 0) {
    to.total[1] = start + count;
    *to.tally = *list.tally;
  }
  for (std::size_t k = cuda::thread_index(); k < static_cast<std::size_t>(to.frames); k += threads)
    to.counts[k] = list.line_starts[to.frame_lines[k + 1]] - list.line_starts[to.frame_lines[k]];
  if (start + count > to.room) return;
  for (std::size_t k = cuda::thread_index(); k < count * (sizeof(Feature) / sizeof(uint4)); k += threads)
    reinterpret_cast<uint4*>(to.features + start)[k] = reinterpret_cast<const uint4*>(features)[k];
}

template <class T>
T* as_seen_by_gpu(T* pinned) {
  void* pointer = nullptr;
  REPRISE_CUDA(cudaHostGetDevicePointer(&pointer, pinned, 0));
  return static_cast<T*>(pointer);
}

std::int64_t pixels_of(const Layout& layout) {
  return layout.frames.back().end() - layout.frames.front().offset;
}

// A stream, and memory for any one of the groups that it takes.
struct Lane {
  Lane(const std::vector<Layout>& layouts, std::size_t number)
      : stream("lane " + std::to_string(number)),
        pixels(pixels_of(std::ranges::max(layouts, {}, pixels_of))),
        gaussians(std::ranges::max(layouts, {}, &Layout::floats).floats * gaussian_levels),
        list(layouts, usual_room(pixels.size())),
        descriptors(list.room()) {}

  cuda::Stream stream;
  cuda::Buffer<float> pixels;
  cuda::Buffer<float> gaussians;
  KeypointList list;
  FastDescriptors descriptors;
};

struct Group {
  Group(Layout images, Lane& own)
      : layout(std::move(images)),
        lane(own),
        octaves(lane.stream.constant_copy(layout.octaves)),
        frame_lines(lane.stream.constant_copy(layout.frame_lines)),
        pyramid(layout, lane.stream),
        extrema(layout, lane.stream),
        textures(layout, lane.gaussians.data(), lane.stream) {}

  [[nodiscard]] ListView list() const { return lane.list.view(layout, octaves.data()); }

  Layout layout;
  Lane& lane;
  cuda::Buffer<Octave> octaves;
  cuda::Buffer<int> frame_lines;
  FastPyramid pyramid;
  FastExtrema extrema;
  LevelTextures textures;
};

class FastGpuSteps final : public Steps {
 public:
  FastGpuSteps(const PcaSift::Input& input, PcaSift::Output& output, const GpuOptions& options)
      : input_(input),
        output_(output),
        input_pin_(input.pixels),
        output_pin_(output.features, usual_room(input.frames.back().end())),
        counts_(input.frames.size()),
        tallies_(counts_.size()),
        pins_{cuda::Pin(counts_), cuda::Pin(tallies_)},
        totals_(counts_.size() + 1) {
    const auto layouts =
        group_frames(input.frames, static_cast<std::int64_t>(1e6 * options.group_megapixels));
    // A large image fills the GPU alone, and a second pyramid might not fit.
    constexpr std::int64_t large_pixels = 1 << 23;
    const bool large = pixels_of(std::ranges::max(layouts, {}, pixels_of)) > large_pixels;
    while (lanes_.size() < std::min<std::size_t>(layouts.size(), large ? 1 : options.streams))
      lanes_.emplace_back(layouts, lanes_.size() + 1);
    for (const Layout& layout : layouts) groups_.emplace_back(layout, lanes_[groups_.size() % lanes_.size()]);
    projection_ = std::make_unique<HalfProjection>(input.projection, origin());
    record();
  }

  bool replay(Stages& stages) override {
    while (true) {
      graph_->launch(origin());
      origin().wait();
      std::size_t total = 0;
      int room = 0;
      for (const Tally& tally : std::span(tallies_).first(groups_.size())) {
        total += tally.keypoints;
        room = std::max(room, tally.room_needed());
      }
      if (room <= lanes_.front().list.room() && total <= output_pin_.room()) {
        output_.features.resize(total);
        break;
      }
      grow(room, total);
      record();
    }
    std::ranges::copy(counts_, output_.counts.begin());
    graph_->report(stages);
    return true;
  }

  [[nodiscard]] int parts() const override { return static_cast<int>(groups_.size()); }
  [[nodiscard]] bool transfers() const override { return true; }

  void upload(int part) override {
    const Group& group = groups_[part];
    const float* const all = input_.pixels_on_gpu != nullptr ? input_.pixels_on_gpu : input_.pixels.data();
    group.lane.stream.copy(group.lane.pixels.data(), all + group.layout.frames[0].offset,
                           pixels_of(group.layout));
  }

  void build_pyramid(int part) override {
    const Group& group = groups_[part];
    const Lane& lane = group.lane;
    group.pyramid.queue(lane.pixels.data(), group.octaves.data(), lane.gaussians.data(), lane.stream);
  }

  void find_keypoints(int part) override {
    const Group& group = groups_[part];
    const Lane& lane = group.lane;
    lane.list.clear(lane.stream);
    group.extrema.queue(lane.gaussians.data(), group.list(), lane.stream);
    lane.list.finish(group.list(), lane.gaussians.data(), lane.stream);
  }

  void describe(int part) override {
    const Group& group = groups_[part];
    group.lane.descriptors.queue(group.list(), group.textures, *projection_, group.lane.stream);
  }

  void download(int part) override {
    const Group& group = groups_[part];
    delivery_.frame_lines = group.frame_lines.data();
    delivery_.frames = static_cast<int>(group.layout.frames.size());
    cuda::launch(deliver_features, {32, 256}, group.lane.stream, group.list(),
                 group.lane.descriptors.features(), delivery_);
    delivery_.is_first = false;
    delivery_.counts += delivery_.frames;
    ++delivery_.total;
    ++delivery_.tally;
  }

 private:
  cuda::Stream& origin() { return lanes_.front().stream; }

  void grow(int room, std::size_t total) {
    if (total > output_pin_.room()) output_pin_.grow_to(total + total / 4);
    for (Lane& lane : lanes_) {
      if (room <= lane.list.room()) continue;
      lane.list.resize(room + room / 2);
      lane.descriptors = FastDescriptors(lane.list.room());
    }
  }

  void record() {
    const Delivery first{.total = totals_.data(),
                         .is_first = true,
                         .counts = as_seen_by_gpu(counts_.data()),
                         .tally = as_seen_by_gpu(tallies_.data()),
                         .features = as_seen_by_gpu(output_.features.data()),
                         .room = static_cast<std::int64_t>(output_pin_.room())};
    graph_ = std::make_unique<cuda::Graph>(origin(), [this, first](cuda::Graph& graph) {
      delivery_ = first;
      for (std::size_t k = 1; k < lanes_.size(); ++k) lanes_[k].stream.wait_for(origin());
      const cuda::Stream* previous = &origin();
      for (int part = 0; part < parts(); ++part) {
        const cuda::Stream& stream = groups_[part].lane.stream;
        run_part(*this, part, [&](const char* name, auto work) {
          // A group's features go after those of the group before, so it waits for that one's delivery.
          if (name == std::string_view(download_stage) && previous != &stream) stream.wait_for(*previous);
          graph.stage(name, stream, work);
        });
        previous = &stream;
      }
      if (previous != &origin()) origin().wait_for(*previous);
    });
  }

  const PcaSift::Input& input_;
  PcaSift::Output& output_;
  Delivery delivery_{};  // For the next group to be recorded.
  cuda::Pin input_pin_;
  PinnedFeatures output_pin_;
  HostArray<int> counts_;
  HostArray<Tally> tallies_;
  std::array<cuda::Pin, 2> pins_;
  cuda::Buffer<std::int64_t> totals_;
  std::deque<Lane> lanes_;
  std::deque<Group> groups_;
  std::unique_ptr<HalfProjection> projection_;
  std::unique_ptr<cuda::Graph> graph_;
};

}  // namespace

std::unique_ptr<Steps> PcaSift::gpu_steps(const Input& input, Output& output, const GpuOptions& options) {
  return std::make_unique<FastGpuSteps>(input, output, options);
}

}  // namespace reprise::pcasift
