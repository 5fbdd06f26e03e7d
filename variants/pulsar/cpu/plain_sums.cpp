#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/cpu/tasks.hpp"

namespace reprise::pulsar {
namespace {

// The plan is a copy, so that the compiler need not read it again after each result is stored.
template <Algorithm A, class Sink>
[[gnu::flatten]] void sum_cells(const SumPlan plan, const float* powers, const Task task, const Sink sink) {
  Place place = plan.shape.place(task.line, task.first);
  const SeriesView read(powers, plan.shape, place.series);
  for (; place.cell < task.end; ++place.cell) sum_cell<A>(plan, place, read, sink);
}

}  // namespace

void sum_plainly(const SumPlan& plan, const float* powers, const Task& task, ListSink sink) {
  with_algorithm(plan.algorithm, [&](auto algorithm) { sum_cells<algorithm()>(plan, powers, task, sink); });
}

void sum_plainly(const SumPlan& plan, const float* powers, const Task& task, BestSink sink) {
  with_algorithm(plan.algorithm, [&](auto algorithm) { sum_cells<algorithm()>(plan, powers, task, sink); });
}

void PlainSums::best(const SumPlan& plan, const float* powers, BestSink sink) const {
  for_each_task(plan.shape.lines(), plan.shape.columns, parallel_,
                [&](const Task& task) { sum_plainly(plan, powers, task, sink); });
}

Candidates PlainSums::candidates(const SumPlan& plan, const float* powers) const {
  return gather_candidates(plan, parallel_,
                           [&](const Task& task, ListSink sink) { sum_plainly(plan, powers, task, sink); });
}

}  // namespace reprise::pulsar
