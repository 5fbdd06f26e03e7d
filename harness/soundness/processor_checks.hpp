// Whether a variant keeps to the processors that its registration and its case give it.
#pragma once

#include "harness/soundness/run_record.hpp"

namespace reprise {

/// Reports more CPU time than `threads` threads account for. The run should last a tenth of a second or more.
std::string check_cpu_time(const RunRecord& run, Needs needs, int threads);

/// Construct it just before the variant, while OpenMP has no threads waiting.
class ProcessorWatch {
 public:
  ProcessorWatch(Needs needs, int threads);

  /// Whether more threads are alive than OpenMP's team accounts for. They could work between runs.
  [[nodiscard]] bool variant_keeps_threads() const;

  [[nodiscard]] std::string check_gpu() const;
  [[nodiscard]] std::string check_threads(const std::vector<RunRecord>& runs,
                                          const std::function<void()>& run_again) const;
  /// Reports a variant without threads of its own that uses the CPU between its runs.
  [[nodiscard]] std::string check_rest(const std::vector<RunRecord>& runs,
                                       const std::function<void()>& run_again) const;

 private:
  Needs needs_;
  int threads_;
  int threads_before_;
  bool gpu_before_;
};

}  // namespace reprise
