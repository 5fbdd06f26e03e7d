#include "harness/cuda/stream.hpp"

namespace reprise::cuda {
namespace {

int attribute(cudaDeviceAttr which) {
  int device = 0;
  int value = 0;
  REPRISE_CUDA(cudaGetDevice(&device));
  REPRISE_CUDA(cudaDeviceGetAttribute(&value, which, device));
  return value;
}

}  // namespace

void Stream::Release::operator()(cudaStream_t stream) const noexcept {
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

Stream::Stream() {
  cudaStream_t stream = nullptr;
  REPRISE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
}

void Stream::follow(const Stream& other) const {
  handover_.record(other);
  handover_.hold_back(get());
}

int Stream::mark() {
  if (marks_used_ == std::ssize(marks_)) marks_.emplace_back(cudaEventDefault);
  marks_[marks_used_].record(get());
  return marks_used_++;
}

double Stream::seconds_between(int first, int last) {
  float milliseconds = 0;
  marks_[last].wait();
  REPRISE_CUDA(cudaEventElapsedTime(&milliseconds, marks_[first].get(), marks_[last].get()));
  return milliseconds * 1e-3;
}

std::size_t shared_memory_limit() { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

int multiprocessor_count() { return attribute(cudaDevAttrMultiProcessorCount); }

}  // namespace reprise::cuda
