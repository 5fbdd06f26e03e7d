#include "harness/run/problem.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/program/manifest.hpp"
#include "harness/run/suspension.hpp"
#include "harness/run/worker.hpp"
#include "harness/soundness/time_checks.hpp"

namespace reprise {

// A short limit that is meant for a fast variant must not stop the baseline. A user's own files have no known
// size, and a survey's beam can take one core an hour.
double answer_timeout(const CaseKey& key, double timeout_s) {
  constexpr double day_s = 86400;
  return std::max(timeout_s, key.inputs.empty() ? RunOptions{}.timeout_s : day_s);
}

TimedSampling sampling_for(const CaseKey& key, int index, const RunOptions& options) {
  const int replicates = options.replicates(key);
  TimedSampling sampling{.samples = options.samples > 0 || replicates == 0
                                        ? options.samples
                                        : std::max(1, (replicates + index) / options.processes),
                         .processes = options.processes};
  if (index == 0)
    sampling.first = {.may_be_the_only = options.worth_pooling && replicates == 0, .energy = options.energy};
  return sampling;
}

Case measure_program_in_child(const CaseKey& key, int index, const RunOptions& options) {
  const Manifest& manifest = *program_of(key);
  const ProgramSampling task{.manifest = manifest.file,
                             .sampling = sampling_for(key, index, options),
                             .timeout_s = options.timeout_s};
  // The process holds the program to the user's limit, and needs time of its own for several answers.
  const double timeout_s = options.timeout_s + 4 * answer_timeout(key, options.timeout_s);
  Case measured = without_suspension([&] { return measure_in_child({.key = key, .mode = task}, timeout_s); });
  if (measured.status == Status::Passed && measured.program && measured.program->digest != manifest.digest) {
    measured.status = Status::Unsound;
    measured.reason = "its manifest or one of its files changed during the run";
  }
  return measured;
}

std::vector<ProcessTask> Problem::answer_tasks(bool baseline_is_timed) const {
  using Inputs = BaselineAnswer::Inputs;
  std::vector<ProcessTask> tasks;
  const auto add = [&](Inputs inputs) {
    tasks.push_back({.key = baseline_, .folder = folder(), .mode = BaselineAnswer{.inputs = inputs}});
  };
  if (!baseline_is_timed) add(answers_apart() ? Inputs::Given : Inputs::Both);
  if (answers_apart()) add(Inputs::Altered);
  return tasks;
}

void Problem::take_answer(const Case& answer) {
  // A baseline whose time is unsound may still have given right answers.
  const bool has_answered =
      answer.status == Status::Passed ||
      (answer.status == Status::Unsound && std::filesystem::exists(reference_file(folder())) &&
       std::filesystem::exists(altered_reference_file(folder())));
  if (!has_answered && !baseline_failure_) baseline_failure_ = answer;
}

Case Problem::run(const CaseKey& key, bool previews) {
  if (key == baseline_) {
    baseline_reported_ = true;
    Case measured = baseline_failure_ ? *baseline_failure_ : measure_case(key, previews);
    take_answer(measured);
    return measured;
  }
  if (!baseline_failure_) return measure_case(key, previews);
  // The failure is counted once: in the baseline's own case if it has one, else here.
  Case unrun = unrun_case(key);
  unrun.status = baseline_reported_ ? Status::Skipped : baseline_failure_->status;
  unrun.reason = fmt::format("nothing to verify it against, as {} is {}: {}", baseline_variant,
                             to_string(baseline_failure_->status), baseline_failure_->reason);
  return unrun;
}

Case Problem::run_again(const CaseKey& key, int index) const {
  return in_child(key, sampling_for(key, index, options_));
}

Case Problem::in_child(const CaseKey& key, const decltype(ProcessTask::mode)& mode) const {
  return without_suspension(
      [&] { return measure_in_child({.key = key, .folder = folder(), .mode = mode}, options_.timeout_s); });
}

Case Problem::measure_case(const CaseKey& key, bool previews) const {
  TimedSampling sampling = sampling_for(key, 0, options_);
  if (auto& extras = sampling.first) {
    extras->checks_altered_input = key != baseline_ || !answers_apart();
    extras->previews = previews;
  }
  Case first = in_child(key, sampling);
  if (first.status != Status::Passed) return first;
  constexpr double long_run_s = 0.3;
  const int samples = first.total.median < long_run_s ? 3 : 1;
  const int warm_ups = std::max(static_cast<int>(first.total.samples.size()) - samples, 0);
  std::optional<Case> failed;
  first.reason = check_unseen_time(first, [&](bool starts_altered) -> std::optional<Case> {
    Case trial = in_child(
        key, UnseenTrial{.starts_altered = starts_altered, .warm_ups = warm_ups, .samples = samples});
    if (trial.status == Status::Passed) return trial;
    failed = std::move(trial);
    return std::nullopt;
  });
  if (!first.reason.empty()) first.status = Status::Unsound;
  return failed.value_or(first);
}

Problem& Problems::ready_for(std::span<const CaseKey> left, bool is_first_process) {
  const CaseKey baseline = baseline_of(left.front());
  if (!is_open(baseline)) open_next(left, is_first_process);
  return *std::ranges::find(open_, baseline, &Problem::baseline);
}

void Problems::close(const CaseKey& key) {
  open_.remove_if(
      [baseline = baseline_of(key)](const Problem& problem) { return problem.baseline() == baseline; });
}

bool Problems::is_open(const CaseKey& baseline) const {
  return std::ranges::count(open_, baseline, &Problem::baseline) > 0;
}

void Problems::open_next(std::span<const CaseKey> left, bool is_first_process) {
  std::vector<ProcessTask> tasks;
  std::vector<Problem*> owners;
  // If all the folders are kept anyway, a longer queue leaves fewer cores waiting for one slow answer. But no
  // case is measured and saved until the queue is done.
  constexpr int queued_for_each = 6;
  const int at_once = options_.answers_at_once;
  const int most = options_.interleaves_problems && at_once > 1 ? queued_for_each * at_once : at_once;
  int opened = 0;
  for (const CaseKey& key : left) {
    if (is_open(baseline_of(key)) || program_of(key) != nullptr) continue;
    Problem& problem = open_.emplace_back(baseline_of(key), options_);
    std::ranges::copy(problem.answer_tasks(is_first_process && key == problem.baseline()),
                      std::back_inserter(tasks));
    owners.resize(tasks.size(), &problem);
    if (++opened == most) break;
  }
  const auto answers = measure_in_children(tasks, answer_timeout(left.front(), options_.timeout_s),
                                           2 * static_cast<std::size_t>(at_once));
  for (std::size_t k = 0; k < owners.size(); ++k) owners[k]->take_answer(answers[k]);
}

}  // namespace reprise
