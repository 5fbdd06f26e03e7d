// The part of Workspace that needs CUDA. harness/cuda/queue.cu implements it.
#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <vector>

namespace reprise::gpu {

/// One stream of one GPU, and the memory that its work uses. Only one thread may use it at a time. No member
/// changes the caller's current GPU.
class Queue {
 public:
  /// The same work for either processor.
  struct Work {
    std::function<void()> on_host;
    std::function<void(void* stream)> on_gpu;
  };

  Queue() = default;
  Queue(const Queue&) = delete;
  Queue& operator=(const Queue&) = delete;
  virtual ~Queue() = default;

  [[nodiscard]] virtual int number() const = 0;

  /// The memory may be let go of while work on it is queued. Throws Unavailable.
  virtual std::shared_ptr<void> allocate(std::size_t bytes) = 0;
  /// A copy that any thread may read, and that may outlive the queue. It is null if such copies would then
  /// take more than a small part of the GPU's memory.
  virtual std::shared_ptr<const void> lasting_copy(const void* from, std::size_t bytes) = 0;

  // These only queue their work.
  virtual void start(const Work& work) = 0;
  virtual void copy(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* data, std::size_t bytes) = 0;
  /// This may do so too, but has read `from` when it returns.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;

  // These return when their work is done, and all before it.
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  /// The places of the flags that are set, in rising order. There may be up to 2^30 flags.
  virtual std::vector<std::uint32_t> list_set(const std::uint8_t* flags, std::size_t count) = 0;
  virtual void wait() = 0;
};

/// Throws Unavailable.
std::shared_ptr<Queue> make_queue(int number);

}  // namespace reprise::gpu
