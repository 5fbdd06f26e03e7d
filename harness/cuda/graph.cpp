#include "harness/cuda/graph.hpp"

namespace reprise::cuda {

void Graph::Release::operator()(cudaGraph_t graph) const noexcept {
  REPRISE_CUDA_RELEASE(cudaGraphDestroy(graph));
}

void Graph::Release::operator()(cudaGraphExec_t graph) const noexcept {
  REPRISE_CUDA_RELEASE(cudaGraphExecDestroy(graph));
}

Graph::Graph(const Stream& stream, std::function<void(Graph&)> queue) : queue_(std::move(queue)) {
  if (!is_recorded_) return;
  cudaGraph_t graph = nullptr;
  REPRISE_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    queue_(*this);
  } catch (...) {
    if (cudaStreamEndCapture(stream, &graph) == cudaSuccess) Release()(graph);
    throw;
  }
  REPRISE_CUDA(cudaStreamEndCapture(stream, &graph));
  const std::unique_ptr<CUgraph_st, Release> recorded(graph);
  cudaGraphExec_t runnable = nullptr;
  REPRISE_CUDA(cudaGraphInstantiate(&runnable, graph));
  runnable_.reset(runnable);
  REPRISE_CUDA(cudaGraphUpload(runnable, stream));
}

void Graph::stage(const char* name, const Stream& stream, const std::function<void()>& work) {
  const auto add_mark = [&] {
    REPRISE_CUDA(cudaEventRecordWithFlags(marks_.emplace_back(cudaEventDefault).get(), stream,
                                          is_recorded_ ? cudaEventRecordExternal : cudaEventRecordDefault));
  };
  const timeline::Range range(name, timeline::Level::Stage);
  spans_.push_back({name, stream.name()});
  add_mark();
  work();
  add_mark();
}

void Graph::launch(const Stream& stream) {
  if (is_recorded_) {
    const timeline::Range range("graph", timeline::Level::Stage);
    REPRISE_CUDA(cudaGraphLaunch(runnable_.get(), stream));
    return;
  }
  spans_.clear();
  marks_.clear();
  queue_(*this);
}

void Graph::report(Stages& stages) {
  for (int k = 0; k < std::ssize(spans_); ++k) stages.add(spans_[k].name, *this, 2 * k, 2 * k + 1);
}

std::optional<timeline::Slice> Graph::place(int first, int last) {
  return timeline::Slice{"GPU: " + spans_[first / 2].stream, "", marks_[first].time_s(),
                         marks_[last].time_s()};
}

}  // namespace reprise::cuda
