#pragma once

#include <exception>
#include <optional>
#include <string>
#include <vector>

#include "harness/device/timeline.hpp"

namespace reprise {

/// Seconds of wall-clock time since construction.
class Stopwatch {
 public:
  [[nodiscard]] double seconds() const { return timeline::now_s() - start_s_; }

 private:
  double start_s_ = timeline::now_s();
};

/// A timeline on which stages are marked: the host's, or a GPU stream's.
class StageClock {
 public:
  StageClock() = default;
  StageClock(const StageClock&) = delete;
  StageClock& operator=(const StageClock&) = delete;
  virtual ~StageClock() = default;

  /// Makes a mark without waiting for the timeline to reach it, and returns its number.
  virtual int mark() = 0;
  /// Waits until both marks are reached.
  virtual double seconds_between(int first, int last) = 0;
  /// Ends the life of all marks.
  virtual void forget_marks() = 0;
  /// For a trace: where and when the work between two marks ran. Empty for the host, whose ranges show that.
  virtual std::optional<timeline::Slice> place(int /*first*/, int /*last*/) { return std::nullopt; }
};

class HostClock final : public StageClock {
 public:
  int mark() override;
  double seconds_between(int first, int last) override { return marks_[last] - marks_[first]; }
  void forget_marks() override { marks_.clear(); }

 private:
  Stopwatch watch_;
  std::vector<double> marks_;
};

struct StageTime {
  std::string name;
  double seconds = 0;
  double nested_s = 0;  ///< The part of `seconds` that lies inside other scopes on the same clock.
};

/// Is told when each scope of a run opens and closes.
class ScopeObserver {
 public:
  ScopeObserver() = default;
  ScopeObserver(const ScopeObserver&) = delete;
  ScopeObserver& operator=(const ScopeObserver&) = delete;
  virtual ~ScopeObserver() = default;

  virtual void opening() = 0;
  virtual void closed(const std::string& stage, StageClock& clock, int first, int last) = 0;
};

/// The stages of one run. A scope gives both the stage's time and its NVTX range:
///
///     const auto scope = stages.scope("convolve", stream);
///
/// Use it from one thread.
class Stages {
 public:
  Stages() = default;
  /// `observer` must outlive this object.
  explicit Stages(ScopeObserver& observer) : observer_(&observer) {}

  class Scope {
   public:
    Scope(Stages& stages, const char* name, StageClock& clock);
    Scope(const Scope&) = delete;
    Scope& operator=(const Scope&) = delete;
    ~Scope();

   private:
    timeline::Range range_;
    Stages& stages_;
    std::size_t span_;
  };

  /// `clock` must outlive the next collect().
  [[nodiscard]] Scope scope(const char* name, StageClock& clock) { return {*this, name, clock}; }
  [[nodiscard]] Scope scope(const char* name) { return {*this, name, host_}; }
  /// For a stage that was marked where no scope could be, as in a graph.
  void add(const char* name, StageClock& clock, int first, int last) {
    spans_.push_back({name, &clock, first, last});
  }
  StageClock& host_clock() { return host_; }

  /// How many scopes and added spans there have been since the last collect().
  [[nodiscard]] int span_count() const { return static_cast<int>(spans_.size()); }
  /// Each stage's time, in order of first use, with scopes of one name added up. Starts afresh.
  std::vector<StageTime> collect();

 private:
  struct Span {
    std::string name;
    StageClock* clock;
    int first;
    int last;
  };

  ScopeObserver* observer_ = nullptr;
  HostClock host_;
  std::vector<Span> spans_;
  std::exception_ptr failure_;
};

}  // namespace reprise
