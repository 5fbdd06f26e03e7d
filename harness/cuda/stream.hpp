#pragma once

#include <memory>
#include <vector>

#include "harness/cuda/memory.hpp"
#include "harness/device/stages.hpp"

namespace reprise::cuda {

/// A point in a stream's work. Until it is recorded, it counts as reached.
class Event {
 public:
  explicit Event(unsigned flags = cudaEventDisableTiming);

  [[nodiscard]] cudaEvent_t get() const { return event_.get(); }
  void record(cudaStream_t stream) const { REPRISE_CUDA(cudaEventRecord(get(), stream)); }
  /// Blocks the host until the stream has reached this point.
  void wait() const { REPRISE_CUDA(cudaEventSynchronize(get())); }
  /// Waits for this event. Both events must have been made with timing enabled.
  [[nodiscard]] double seconds_since(const Event& earlier) const;
  /// Waits for this event, and returns when it happened on the clock of timeline::now_s(). That is accurate
  /// to a few microseconds.
  [[nodiscard]] double time_s() const;

 private:
  struct Release {
    void operator()(cudaEvent_t event) const noexcept;
  };

  std::unique_ptr<CUevent_st, Release> event_;
};

/// Makes later work on `stream` start only after `event` is reached. The host does not wait.
inline void stream_wait_event(cudaStream_t stream, const Event& event) {
  REPRISE_CUDA(cudaStreamWaitEvent(stream, event.get()));
}

/// A queue of GPU work. As a StageClock it marks stages with events, which adds no synchronisation.
class Stream final : public StageClock {
 public:
  enum class Priority : char { Ordinary, High };

  /// Profilers show `name`. Blocks of a high priority start before others that are waiting.
  explicit Stream(std::string name = "work", Priority priority = Priority::Ordinary);

  [[nodiscard]] const std::string& name() const { return name_; }

  [[nodiscard]] cudaStream_t get() const { return stream_.get(); }
  operator cudaStream_t() const { return get(); }
  /// Blocks the host until the stream's work is done.
  void wait() const { REPRISE_CUDA(cudaStreamSynchronize(get())); }
  /// Makes later work on this stream start only after the work that is now queued on `other`. The host does
  /// not wait.
  void wait_for(const Stream& other) const;

  /// Queues a copy of `count` elements, in whichever direction the pointers imply.
  template <class T>
  void copy(T* to, const T* from, std::size_t count) const {
    if (count > 0) REPRISE_CUDA(cudaMemcpyAsync(to, from, count * sizeof(T), cudaMemcpyDefault, get()));
  }
  /// Queues a copy of a whole host array to the start of `to`.
  template <class T, class Array>
  void upload(const Buffer<T>& to, const Array& from) const {
    copy(to.data(), from.data(), from.size());
  }
  /// A table on the GPU that no run changes. It returns once the table is there.
  template <class T>
  [[nodiscard]] Buffer<T> constant_copy(const std::vector<T>& table) const {
    Buffer<T> buffer(table.size(), Contents::Constant);
    upload(buffer, table);
    wait();
    return buffer;
  }
  template <class T>
  void upload(const Mirror<T>& mirror, std::size_t count) const {
    copy(mirror.device.data(), mirror.host.data(), count);
  }
  template <class T>
  void download(Mirror<T>& mirror, std::size_t count) const {
    copy(mirror.host.data(), mirror.device.data(), count);
  }

  int mark() override;
  double seconds_between(int first, int last) override;
  void forget_marks() override { marks_used_ = 0; }
  std::optional<timeline::Slice> place(int first, int last) override;

 private:
  struct Release {
    void operator()(cudaStream_t stream) const noexcept;
  };

  std::string name_;
  std::unique_ptr<CUstream_st, Release> stream_;
  Event handover_;
  std::vector<Event> marks_;
  int marks_used_ = 0;
};

/// Queues the zeroing of `count` elements on the GPU.
template <class T>
void clear(T* data, std::size_t count, cudaStream_t stream) {
  if (count > 0) REPRISE_CUDA(cudaMemsetAsync(data, 0, count * sizeof(T), stream));
}

/// Waits for the streams that this thread has made within a batch. Memory that it frees can then serve
/// another job at once, without the wait for the whole GPU that cudaFree makes.
void finish_own_streams() noexcept;

/// The most shared memory that one block can have on the selected GPU.
std::size_t shared_memory_limit();

/// How many multiprocessors this thread's kernels run on.
int multiprocessor_count();

}  // namespace reprise::cuda
