// Sharing the cells of a batch between threads.
#pragma once

#include <atomic>

#include "variants/pulsar/model/candidate_limit.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

/// A piece of one line.
struct Task {
  int line = 0;
  int first = 0;
  int end = 0;
};

/// Calls `work(task)` for pieces that cover `columns` of every line, and start at multiples of `piece`.
template <class Work>
void for_each_task(int lines, int columns, bool parallel, Work work, int piece = 1 << 14) {
#pragma omp parallel for collapse(2) schedule(dynamic) if (parallel)
  for (int line = 0; line < lines; ++line) {
    for (int first = 0; first < columns; first += piece)
      work(Task{line, first, std::min(first + piece, columns)});
  }
}

struct AddTo {
  Candidates* list;
  void operator()(const Candidate& candidate) const { list->push_back(candidate); }
};
using ListSink = CandidateSink<AddTo>;

/// The same with `work(task, sink)`, which finds a task's candidates in order.
template <class Work>
Candidates gather_candidates(const SumPlan& plan, bool parallel, Work work) {
  std::vector<Candidates> lists;
  std::atomic<std::size_t> count = 0;
  for_each_task(plan.shape.lines(), plan.stages[0].end, parallel, [&](const Task& task) {
    Candidates found;
    if (count <= most_candidates) work(task, ListSink{{&found}});
    if (found.empty()) return;
    count += found.size();
#pragma omp critical(gather_candidates)
    lists.push_back(std::move(found));
  });
  if (count > most_candidates) throw TooManyCandidates();
  std::sort(lists.begin(), lists.end(),
            [](const auto& first, const auto& second) { return first[0] < second[0]; });
  Candidates all;
  all.reserve(count);
  for (const Candidates& list : lists) all.insert(all.end(), list.begin(), list.end());
  return all;
}

/// Sums each of a task's cells by the definition.
void sum_plainly(const SumPlan& plan, const float* powers, const Task& task, ListSink sink);
void sum_plainly(const SumPlan& plan, const float* powers, const Task& task, BestSink sink);

}  // namespace reprise::pulsar
