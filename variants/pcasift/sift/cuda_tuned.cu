// The whole batch is one CUDA graph. Groups of images take turns on a few streams, so that transfers and
// small launches hide behind other groups' work. The host never learns a count on the way: the last kernel
// writes the features into pinned memory, and if a list had too little room, the batch is done again with
// more.
#include <deque>

#include "harness/cuda/graph.hpp"
#include "harness/cuda/launch.cuh"
#include "variants/pcasift/gpu/fast_steps.hpp"
#include "variants/pcasift/gpu/pinned_features.hpp"
#include "variants/pcasift/sift/workload.hpp"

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
  for (std::size_t k = cuda::thread_index(); k < to.frames; k += threads)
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
  Group(const Layout& images, Lane& own)
      : layout(images),
        lane(own),
        octaves(lane.stream.constant_copy(layout.octaves)),
        frame_lines(lane.stream.constant_copy(layout.frame_lines)),
        pyramid(layout, lane.stream),
        extrema(layout, lane.stream),
        textures(layout, lane.gaussians.data(), lane.stream) {}

  Layout layout;
  Lane& lane;
  cuda::Buffer<Octave> octaves;
  cuda::Buffer<int> frame_lines;
  FastPyramid pyramid;
  FastExtrema extrema;
  LevelTextures textures;
};

class Tuned : public Variant<PcaSift> {
 public:
  explicit Tuned(const Setup<PcaSift>& setup)
      : input_pin_(setup.input.pixels),
        output_pin_(setup.output.features, usual_room(setup.input.pixels.size())),
        counts_(setup.input.frames.size()),
        tallies_(counts_.size()),
        pins_{cuda::Pin(counts_), cuda::Pin(tallies_)},
        totals_(counts_.size() + 1) {
    const auto layouts =
        group_frames(setup.input.frames, static_cast<std::int64_t>(1e6 * setup.parameters.real("group")));
    // A large image fills the GPU alone, and a second pyramid might not fit.
    constexpr std::int64_t large_pixels = 1 << 23;
    const bool large = pixels_of(std::ranges::max(layouts, {}, pixels_of)) > large_pixels;
    while (lanes_.size() <
           std::min<std::size_t>(layouts.size(), large ? 1 : setup.parameters.integer("streams")))
      lanes_.emplace_back(layouts, lanes_.size() + 1);
    for (const Layout& layout : layouts) groups_.emplace_back(layout, lanes_[groups_.size() % lanes_.size()]);
    projection_.emplace(setup.input.projection, origin());
    record(setup.input, setup.output);
  }

  void run(const Input& input, Output& output, Stages& stages) override {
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
        output.features.resize(total);
        break;
      }
      grow(room, total);
      record(input, output);
    }
    std::ranges::copy(counts_, output.counts.begin());
    graph_->report(stages);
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

  void record(const Input& input, Output& output) {
    const Delivery first{.total = totals_.data(),
                         .is_first = true,
                         .counts = as_seen_by_gpu(counts_.data()),
                         .tally = as_seen_by_gpu(tallies_.data()),
                         .features = as_seen_by_gpu(output.features.data()),
                         .room = static_cast<std::int64_t>(output_pin_.room())};
    graph_ = std::make_unique<cuda::Graph>(origin(), [this, &input, first](cuda::Graph& graph) {
      Delivery delivery = first;
      for (std::size_t k = 1; k < lanes_.size(); ++k) lanes_[k].stream.follow(origin());
      const cuda::Stream* previous = &origin();
      for (const Group& group : groups_) {
        delivery.frame_lines = group.frame_lines.data();
        delivery.frames = static_cast<int>(group.layout.frames.size());
        queue(group, input, *std::exchange(previous, &group.lane.stream), delivery, graph);
        delivery.is_first = false;
        delivery.counts += delivery.frames;
        ++delivery.total;
        ++delivery.tally;
      }
      if (previous != &origin()) origin().follow(*previous);
    });
  }

  void queue(const Group& group, const Input& input, const cuda::Stream& previous, const Delivery& delivery,
             cuda::Graph& graph) const {
    const Lane& lane = group.lane;
    const cuda::Stream& stream = lane.stream;
    const ListView list = lane.list.view(group.layout, group.octaves.data());
    graph.stage("upload", stream, [&] {
      stream.copy(lane.pixels.data(), &input.pixels[group.layout.frames[0].offset], pixels_of(group.layout));
    });
    graph.stage("pyramid", stream, [&] {
      group.pyramid.queue(lane.pixels.data(), list.octaves, lane.gaussians.data(), stream);
    });
    graph.stage("keypoints", stream, [&] {
      lane.list.clear(stream);
      group.extrema.queue(lane.gaussians.data(), list, stream);
      lane.list.finish(list, lane.gaussians.data(), stream);
    });
    graph.stage("descriptors", stream,
                [&] { lane.descriptors.queue(list, group.textures, *projection_, stream); });
    if (&previous != &stream) stream.follow(previous);
    graph.stage("download", stream, [&] {
      cuda::launch(deliver_features, {32, 256}, stream, list, lane.descriptors.features(), delivery);
    });
  }

  cuda::Pin input_pin_;
  PinnedFeatures output_pin_;
  HostArray<int> counts_;
  HostArray<Tally> tallies_;
  std::array<cuda::Pin, 2> pins_;
  cuda::Buffer<std::int64_t> totals_;
  std::deque<Lane> lanes_;
  std::deque<Group> groups_;
  std::optional<HalfProjection> projection_;
  std::unique_ptr<cuda::Graph> graph_;
};

const RegisterVariant<PcaSift, Tuned> registration{{
    .name = "cuda-tuned",
    .description =
        "one graph for the batch: fused blurs, textures for the patches, and a 16-bit folded projection",
    .needs = Needs::Gpu,
    .parameters = {{"group", "millions of pixels that one launch takes, unless an image has more", 2.0,
                    Numbers::Real, 0, 1000},
                   {"streams", "on which groups take turns", 3.0, Numbers::Whole, 1, 8}},
}};

}  // namespace
}  // namespace reprise::pcasift
