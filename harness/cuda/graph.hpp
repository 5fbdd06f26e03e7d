#pragma once

#include <functional>

#include "harness/cuda/stream.hpp"

namespace reprise::cuda {

/// Work that is recorded once and then started with one call. Its stages are timed by event nodes.
class Graph final : public StageClock {
 public:
  /// Records what `queue` puts on `stream`, and on any stream that follows it and that it follows in the end.
  Graph(const Stream& stream, const std::function<void(Graph&)>& queue);

  /// For `queue` to call: what `work` puts on `stream` counts as the stage.
  void stage(const char* name, const Stream& stream, const std::function<void()>& work);

  /// The host does not wait.
  void launch(const Stream& stream) const;
  /// Adds the stages of the latest launch. The graph must outlive their collection.
  void report(Stages& stages);

  int mark() override { return marks_used_++; }
  double seconds_between(int first, int last) override;
  void forget_marks() override { marks_used_ = 0; }

 private:
  struct Release {
    void operator()(cudaGraph_t graph) const noexcept;
    void operator()(cudaGraphExec_t graph) const noexcept;
  };

  std::vector<const char*> names_;
  std::vector<Event> marks_;  // Two for each name.
  int marks_used_ = 0;
  std::unique_ptr<CUgraphExec_st, Release> runnable_;
};

}  // namespace reprise::cuda
