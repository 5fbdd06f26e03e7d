#include "harness/cuda/stream.hpp"

#include <nvtx3/nvToolsExtCudaRt.h>

#include "support/page_cache.hpp"

namespace reprise::cuda {
namespace {

// Those that this thread has made within a batch.
thread_local std::vector<cudaStream_t> own_streams;

int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  REPRISE_CUDA(cudaGetDevice(&device));
  REPRISE_CUDA(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace

void Stream::Release::operator()(cudaStream_t stream) const noexcept {
  if (std::erase(own_streams, stream) > 0) REPRISE_CUDA_RELEASE(cudaStreamSynchronize(stream));
  REPRISE_CUDA_RELEASE(cudaStreamDestroy(stream));
}

void Event::Release::operator()(cudaEvent_t event) const noexcept {
  REPRISE_CUDA_RELEASE(cudaEventDestroy(event));
}

Event::Event(unsigned flags) {
  cudaEvent_t event = nullptr;
  REPRISE_CUDA(cudaEventCreateWithFlags(&event, flags));
  event_.reset(event);
}

double Event::seconds_since(const Event& earlier) const {
  float milliseconds = 0;
  wait();
  REPRISE_CUDA(cudaEventElapsedTime(&milliseconds, earlier.get(), get()));
  return milliseconds * 1e-3;
}

double Event::time_s() const {
  // One event that the host has waited for ties the two clocks together. It lasts as long as the context.
  static const auto* const anchor = new Event(cudaEventDefault);
  static const double anchor_s = [] {
    REPRISE_CUDA(cudaDeviceSynchronize());
    anchor->record(nullptr);
    anchor->wait();
    return timeline::now_s();
  }();
  wait();
  return anchor_s + seconds_since(*anchor);
}

Stream::Stream(std::string name, Priority priority) : name_(std::move(name)) {
  cudaStream_t stream = nullptr;
  // Lower numbers go first.
  REPRISE_CUDA(
      cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority == Priority::High ? -1 : 0));
  stream_.reset(stream);
  if (PageCache::is_on()) own_streams.push_back(stream);
  nvtxNameCudaStreamA(stream, name_.c_str());
}

void Stream::wait_for(const Stream& other) const {
  handover_.record(other);
  stream_wait_event(get(), handover_);
}

int Stream::mark() {
  if (marks_used_ == std::ssize(marks_)) marks_.emplace_back(cudaEventDefault);
  marks_[marks_used_].record(get());
  return marks_used_++;
}

double Stream::seconds_between(int first, int last) { return marks_[last].seconds_since(marks_[first]); }

std::optional<timeline::Slice> Stream::place(int first, int last) {
  return timeline::Slice{"GPU: " + name_, "", marks_[first].time_s(), marks_[last].time_s()};
}

void finish_own_streams() noexcept {
  for (cudaStream_t stream : own_streams) REPRISE_CUDA_RELEASE(cudaStreamSynchronize(stream));
}

std::size_t shared_memory_limit() { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

}  // namespace reprise::cuda
