#pragma once

#include <functional>

#include "harness/cuda/stream.hpp"

namespace reprise::cuda {

/// Work that is recorded once and then started with one call. Its stages are timed by event nodes.
class Graph final : public StageClock {
 public:
  /// Records what `queue` puts on `stream`, and on any stream that forks from it and joins it again.
  /// After timeline::unroll_graphs(), each launch calls `queue` instead, so what it refers to must last.
  Graph(const Stream& stream, std::function<void(Graph&)> queue);

  /// For `queue` to call: what `work` puts on `stream` counts as the stage.
  void stage(const char* name, const Stream& stream, const std::function<void()>& work);

  /// The host does not wait.
  void launch(const Stream& stream);
  /// Adds the stages of the latest launch. The graph must outlive their collection.
  void report(Stages& stages);

  int mark() override { return static_cast<int>(marks_.size()); }
  double seconds_between(int first, int last) override { return marks_[last].seconds_since(marks_[first]); }
  void forget_marks() override {}
  std::optional<timeline::Slice> place(int first, int last) override;

 private:
  struct Release {
    void operator()(cudaGraph_t graph) const noexcept;
    void operator()(cudaGraphExec_t graph) const noexcept;
  };

  struct Span {
    const char* name;
    std::string stream;
  };

  std::function<void(Graph&)> queue_;
  bool is_recorded_ = !timeline::unrolls_graphs();
  std::vector<Span> spans_;
  std::vector<Event> marks_;  // Two for each span.
  std::unique_ptr<CUgraphExec_st, Release> runnable_;
};

}  // namespace reprise::cuda
