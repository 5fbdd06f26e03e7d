// A Workspace on a GPU. Its only kernel is CUB's compaction, which is bound by reading the flags. The small
// copies are bound by their latency.
#include <thrust/iterator/counting_iterator.h>

#include <atomic>
#include <bit>
#include <cub/device/device_select.cuh>
#include <map>
#include <optional>

#include "harness/cuda/staging.hpp"
#include "harness/device/gpu_queue.hpp"
#include "harness/device/on_device.hpp"
#include "reprise/errors.hpp"
#include "support/activity.hpp"
#include "support/host_device.hpp"

namespace reprise::gpu {
namespace {

// There are few sizes, so that a block which one pass has finished with usually serves another.
std::size_t block_size(std::size_t bytes) {
  constexpr std::size_t finest = std::size_t{256} << 10U;
  constexpr std::size_t coarsest = std::size_t{32} << 20U;
  return round_up(bytes, std::clamp(std::bit_ceil(bytes) / 8, finest, coarsest));
}

class Transfers {
 public:
  explicit Transfers(const cuda::Stream& stream) : stream_(stream) {}

  // A short list waits in the pinned buffer until the stream comes to it, so the host need not wait.
  void upload(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes <= pinned_.size()) {
      std::byte* const room = take_room(bytes);
      std::copy_n(from, bytes, room);
      stream_.copy(to, room, bytes);
    } else if (!copy_directly(to, from, from, bytes)) {
      staging().upload({to, bytes, bytes, 1}, from);
    }
  }

  void download(std::byte* to, const std::byte* from, std::size_t bytes) {
    if (bytes <= pinned_.size()) {
      std::byte* const room = take_room(bytes);
      stream_.copy(room, from, bytes);
      wait();
      std::copy_n(room, bytes, to);
    } else if (!copy_directly(to, from, to, bytes)) {
      staging().download({const_cast<std::byte*>(from), bytes, bytes, 1}, to);  // It does not write there.
    }
  }

  void wait() {
    stream_.wait();
    used_ = 0;
  }

 private:
  std::byte* take_room(std::size_t bytes) {
    if (used_ + bytes > pinned_.size()) wait();
    return &pinned_[std::exchange(used_, used_ + round_up<std::size_t>(bytes, 256))];
  }

  // A batch keeps its large arrays pinned.
  bool copy_directly(std::byte* to, const std::byte* from, const void* on_host, std::size_t bytes) {
    if (!cuda::pin_if_cached(on_host)) return false;
    stream_.copy(to, from, bytes);
    wait();
    return true;
  }

  cuda::Staging& staging() { return staging_ ? *staging_ : staging_.emplace(stream_); }

  const cuda::Stream& stream_;
  HostArray<std::byte> pinned_ = HostArray<std::byte>(std::size_t{4} << 20U);
  cuda::Pin pin_{pinned_};
  std::size_t used_ = 0;
  std::optional<cuda::Staging> staging_;
};

struct Resources {
  Resources() = default;
  Resources(const Resources&) = delete;
  Resources& operator=(const Resources&) = delete;
  ~Resources() {
    REPRISE_CUDA_RELEASE(cudaStreamSynchronize(stream));
  }  // Its work may use the other members.

  cuda::Stream stream{"passes"};
  Transfers transfers{stream};
  std::vector<cuda::Buffer<std::byte>> blocks;
};

class CudaQueue final : public Queue, public std::enable_shared_from_this<CudaQueue> {
 public:
  explicit CudaQueue(int number) : resources_(number, [] { return std::make_unique<Resources>(); }) {}

  [[nodiscard]] int number() const override { return resources_.number(); }

  // The stream does its work in order, so a block can serve again as soon as the host has let go of it.
  std::shared_ptr<void> allocate(std::size_t bytes) override {
    const std::size_t size = block_size(bytes);
    const auto idle = idle_.extract(size);
    void* const block = idle ? idle.mapped() : with([&](Resources& own) { return new_block(own, size); });
    return {block, [queue = shared_from_this(), size](void* data) { queue->idle_.emplace(size, data); }};
  }

  std::shared_ptr<const void> lasting_copy(const void* from, std::size_t bytes) override {
    static std::array<std::atomic<std::size_t>, 256> held_by_gpu;
    std::atomic<std::size_t>& held = held_by_gpu.at(number());
    std::size_t free = 0;
    std::size_t total = 0;
    with([&](Resources& /*own*/) { REPRISE_CUDA(cudaMemGetInfo(&free, &total)); });
    if (held + bytes > free / 8) return nullptr;
    using Bytes = cuda::Buffer<std::byte>;
    auto buffer = std::make_shared<OnDevice<Bytes>>(
        number(), [&] { return std::make_unique<Bytes>(bytes, cuda::Contents::Constant); });
    void* const data = buffer->with([](const Bytes& own) { return own.data(); });
    upload(data, from, bytes);
    wait();
    held += bytes;
    return {data, [buffer, bytes, &held](const void* /*data*/) mutable {
              buffer.reset();
              held -= bytes;
            }};
  }

  void start(const Work& work) override {
    with([&](Resources& own) { work.on_gpu(own.stream.get()); });
  }

  void copy(void* to, const void* from, std::size_t bytes) override {
    with([&](Resources& own) {
      own.stream.copy(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
    });
  }

  void clear(void* data, std::size_t bytes) override {
    with([&](Resources& own) { cuda::clear(static_cast<std::byte*>(data), bytes, own.stream); });
  }

  void upload(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    with([&](Resources& own) {
      own.transfers.upload(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
    });
  }

  void download(void* to, const void* from, std::size_t bytes) override {
    if (bytes == 0) return;
    with([&](Resources& own) {
      own.transfers.download(static_cast<std::byte*>(to), static_cast<const std::byte*>(from), bytes);
    });
  }

  std::vector<std::uint32_t> list_set(const std::uint8_t* flags, std::size_t count) override {
    const auto words = [&](std::size_t size) {
      return std::static_pointer_cast<std::uint32_t>(allocate(size * sizeof(std::uint32_t)));
    };
    const std::shared_ptr<std::uint32_t> length_on_gpu = words(1);
    const std::shared_ptr<std::uint32_t> list = words(count);
    std::size_t scratch_bytes = 0;
    const auto compact = [&](void* scratch) {
      with([&](Resources& own) {
        REPRISE_CUDA(cub::DeviceSelect::Flagged(
            scratch, scratch_bytes, thrust::counting_iterator<std::uint32_t>(0), flags, list.get(),
            length_on_gpu.get(), static_cast<int>(count), own.stream.get()));
      });
    };
    compact(nullptr);  // This only asks how much scratch it needs.
    compact(allocate(scratch_bytes).get());
    std::uint32_t length = 0;
    download(&length, length_on_gpu.get(), sizeof(length));
    std::vector<std::uint32_t> places(length);
    download(places.data(), list.get(), length * sizeof(std::uint32_t));
    return places;
  }

  void wait() override {
    with([](Resources& own) { own.transfers.wait(); });
  }

 private:
  void* new_block(Resources& own, std::size_t size) {
    try {
      return own.blocks.emplace_back(size).data();
    } catch (const Unavailable&) {
      own.transfers.wait();
      for (const auto& idle : std::exchange(idle_, {}))
        std::erase_if(own.blocks,
                      [&](const cuda::Buffer<std::byte>& block) { return block.data() == idle.second; });
      return own.blocks.emplace_back(size).data();
    }
  }

  template <class Step>
  std::invoke_result_t<Step, Resources&> with(Step step) {
    const ActivityScope activity(Activity::Gpu);
    return resources_.with(step);
  }

  OnDevice<Resources> resources_;
  std::multimap<std::size_t, void*> idle_;  // Blocks, by their size.
};

}  // namespace

std::shared_ptr<Queue> make_queue(int number) { return std::make_shared<CudaQueue>(number); }

}  // namespace reprise::gpu
