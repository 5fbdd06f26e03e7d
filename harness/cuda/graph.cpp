#include "harness/cuda/graph.hpp"

namespace reprise::cuda {

void Graph::Release::operator()(cudaGraph_t graph) const noexcept {
  REPRISE_CUDA_RELEASE(cudaGraphDestroy(graph));
}

void Graph::Release::operator()(cudaGraphExec_t graph) const noexcept {
  REPRISE_CUDA_RELEASE(cudaGraphExecDestroy(graph));
}

Graph::Graph(const Stream& stream, const std::function<void(Graph&)>& queue) {
  cudaGraph_t graph = nullptr;
  REPRISE_CUDA(cudaStreamBeginCapture(stream, cudaStreamCaptureModeThreadLocal));
  try {
    queue(*this);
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
                                          cudaEventRecordExternal));
  };
  names_.push_back(name);
  add_mark();
  work();
  add_mark();
}

void Graph::launch(const Stream& stream) const { REPRISE_CUDA(cudaGraphLaunch(runnable_.get(), stream)); }

void Graph::report(Stages& stages) {
  marks_used_ = 0;
  for (const char* name : names_) const auto scope = stages.scope(name, *this);
}

double Graph::seconds_between(int first, int last) {
  float milliseconds = 0;
  marks_[last].wait();
  REPRISE_CUDA(cudaEventElapsedTime(&milliseconds, marks_[first].get(), marks_[last].get()));
  return milliseconds * 1e-3;
}

}  // namespace reprise::cuda
