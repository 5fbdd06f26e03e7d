#include "harness/device/stages.hpp"

#include <algorithm>
#include <map>
#include <utility>

namespace reprise {

int HostClock::mark() {
  marks_.push_back(watch_.seconds());
  return static_cast<int>(marks_.size()) - 1;
}

Stages::Scope::Scope(Stages& stages, const char* name, StageClock& clock)
    : range_(name, timeline::Level::Stage), stages_(stages), span_(stages.spans_.size()) {
  if (stages.observer_ != nullptr) stages.observer_->opening();
  const int first = clock.mark();
  stages.add(name, clock, first, first);
}

Stages::Scope::~Scope() {
  Span& span = stages_.spans_[span_];
  try {
    span.last = span.clock->mark();
    if (stages_.observer_ != nullptr)
      stages_.observer_->closed(span.name, *span.clock, span.first, span.last);
  } catch (...) {
    // A failed GPU cannot be marked. A destructor must not throw, so collect() does.
    stages_.failure_ = std::current_exception();
  }
}

std::vector<StageTime> Stages::collect() {
  const std::vector<Span> spans = std::exchange(spans_, {});
  if (failure_) std::rethrow_exception(std::exchange(failure_, nullptr));
  std::vector<StageTime> times;
  std::map<const StageClock*, const Span*> outermost;
  for (const Span& span : spans) {
    auto time = std::ranges::find(times, span.name, &StageTime::name);
    if (time == times.end()) time = times.insert(time, {span.name, 0});
    const double seconds = span.clock->seconds_between(span.first, span.last);
    time->seconds += seconds;
    const Span*& outer = outermost[span.clock];
    if (outer != nullptr && outer->first <= span.first && span.last <= outer->last) {
      time->nested_s += seconds;
    } else {
      outer = &span;
    }
    if (auto slice = timeline::is_recording() ? span.clock->place(span.first, span.last) : std::nullopt) {
      slice->name = timeline::filter_safe(span.name);
      timeline::record(std::move(*slice));
    }
  }
  for (const Span& span : spans) span.clock->forget_marks();
  return times;
}

}  // namespace reprise
