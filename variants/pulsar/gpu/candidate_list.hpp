#pragma once

#include <functional>

#include "harness/cuda/stream.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

/// Appends to a list on the GPU. Candidates that do not fit are still counted.
struct AppendOnGpu {
  Candidate* list;
  unsigned long long* count;
  std::size_t room;

#ifdef __CUDACC__
  __device__ void operator()(const Candidate& candidate) const {
    if (const auto place = atomicAdd(count, 1ULL); place < room) list[place] = candidate;
  }
#endif
};
using GpuListSink = CandidateSink<AppendOnGpu>;

/// Candidates from kernels, complete and in the same order on every run.
class CandidateList {
 public:
  /// Queues kernels that give their candidates to the sink.
  using Sum = std::function<void(GpuListSink)>;

  explicit CandidateList(cuda::Stream& stream) : stream_(stream), list_(1 << 16), count_(1) {}

  /// Queues the stage `sum`.
  void start(const Sum& sum, Stages& stages);
  /// Waits for it, and starts it again with more room if the list overflowed. Then sorts, which also counts
  /// as `sum`, and downloads. Throws TooManyCandidates.
  Candidates finish(const Sum& sum, Stages& stages);

 private:
  cuda::Stream& stream_;
  cuda::Buffer<Candidate> list_;
  cuda::Mirror<unsigned long long> count_;
  cuda::Buffer<std::byte> scratch_;
};

}  // namespace reprise::pulsar
