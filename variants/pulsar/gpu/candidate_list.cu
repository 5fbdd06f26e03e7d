// Kernels append in whatever order their threads arrive, so the list is sorted before it leaves the GPU. A
// short list is bound by the wait for its length.
#include <cub/device/device_merge_sort.cuh>

#include "variants/pulsar/gpu/candidate_list.hpp"
#include "variants/pulsar/model/candidate_limit.hpp"

namespace reprise::pulsar {

void CandidateList::start(const Sum& sum, Stages& stages) {
  const auto scope = stages.scope("sum", stream_);
  cuda::clear(count_.device.data(), 1, stream_);
  sum({{list_.data(), count_.device.data(), list_.size()}});
  stream_.download(count_, 1);
}

Candidates CandidateList::finish(const Sum& sum, Stages& stages) {
  stream_.wait();
  const std::size_t count = count_.host[0];
  if (count > most_candidates) throw TooManyCandidates();
  if (count > list_.size()) {
    list_ = cuda::Buffer<Candidate>(count + count / 4);
    start(sum, stages);
  }
  {
    const auto scope = stages.scope("sum", stream_);
    std::size_t bytes = 0;
    const auto sort = [&](void* scratch) {
      REPRISE_CUDA(cub::DeviceMergeSort::SortKeys(scratch, bytes, list_.data(), static_cast<int>(count),
                                                  std::less<>(), stream_));
    };
    sort(nullptr);
    if (bytes > scratch_.size()) scratch_ = cuda::Buffer<std::byte>(bytes + bytes / 4);
    if (count > 1) sort(scratch_.data());
  }
  Candidates candidates;
  {
    const auto scope = stages.scope("download", stream_);
    candidates.resize(count);
    stream_.copy(candidates.data(), list_.data(), count);
  }
  stream_.wait();
  return candidates;
}

}  // namespace reprise::pulsar
