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

void Stream::Release::operator()(cudaEvent_t event) const noexcept {
  REPRISE_CUDA_RELEASE(cudaEventDestroy(event));
}

Stream::Event Stream::make_event(unsigned flags) {
  cudaEvent_t event = nullptr;
  REPRISE_CUDA(cudaEventCreateWithFlags(&event, flags));
  return Event(event);
}

Stream::Stream() : handover_(make_event(cudaEventDisableTiming)) {
  cudaStream_t stream = nullptr;
  REPRISE_CUDA(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking));
  stream_.reset(stream);
}

void Stream::follow(const Stream& other) const {
  REPRISE_CUDA(cudaEventRecord(handover_.get(), other.get()));
  REPRISE_CUDA(cudaStreamWaitEvent(get(), handover_.get()));
}

int Stream::mark() {
  if (marks_used_ == std::ssize(marks_)) marks_.push_back(make_event(cudaEventDefault));
  REPRISE_CUDA(cudaEventRecord(marks_[marks_used_].get(), get()));
  return marks_used_++;
}

double Stream::seconds_between(int first, int last) {
  float milliseconds = 0;
  REPRISE_CUDA(cudaEventSynchronize(marks_[last].get()));
  REPRISE_CUDA(cudaEventElapsedTime(&milliseconds, marks_[first].get(), marks_[last].get()));
  return milliseconds * 1e-3;
}

std::size_t shared_memory_limit() { return attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin); }

int multiprocessor_count() { return attribute(cudaDevAttrMultiProcessorCount); }

}  // namespace reprise::cuda
