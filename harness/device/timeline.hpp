// What a profiler sees: NVTX ranges in the domain "reprise", and the same for a trace of our own.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprise::timeline {

/// Ranges nest in this order. A step has its stage's colour.
enum class Level : char { Case, Stage, Step };

/// A range of the calling thread. Stages::scope makes those of stages, and a variant may add steps:
///
///     const timeline::Range step("solve");
///
/// With no tool attached and no recording, it does nothing.
class Range {
 public:
  explicit Range(std::string_view name, Level level = Level::Step);
  Range(const Range&) = delete;
  Range& operator=(const Range&) = delete;
  ~Range();

 private:
  const struct Label* label_ = nullptr;
  const struct Label* outer_ = nullptr;
  double start_s_ = 0;
  bool is_isolated_ = false;
};

/// Returns `work()`, done within a step.
template <class Work>
decltype(auto) step(std::string_view name, Work work) {
  const Range range(name);
  return work();
}

/// With `_` for each character that means something in a profiler's filter.
std::string filter_safe(std::string_view name);

void name_thread(const std::string& name);

/// While it is muted, no range begins.
void set_muted(bool muted);

/// The stage of this name then waits for the GPU at both ends, so that its range holds all of its work and no
/// other.
void isolate_stage(const std::string& name);

/// CUDA graphs that are made later then run step by step. A profiler would otherwise see each as one range,
/// with no stages over its kernels.
void unroll_graphs();
bool unrolls_graphs();

/// Seconds on a steady clock, from an arbitrary start.
double now_s();

struct Slice {
  std::string track;  ///< A thread or a stream.
  std::string name;
  double start_s = 0;  ///< Both times are on the clock of now_s().
  double end_s = 0;
};

/// Keeps every range from now on.
void start_recording();
bool is_recording();
void record(Slice slice);
std::vector<Slice> stop_recording();

/// The time of one range, as things stand. It is for the machine's record.
double seconds_per_range();

}  // namespace reprise::timeline
