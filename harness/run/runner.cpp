#include "harness/run/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "harness/digest.hpp"
#include "harness/machine/machine.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/signals.hpp"
#include "harness/run/sustain.hpp"
#include "harness/run/worker.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

BuildRecord describe_build() {
  const Revision source = revision();
  const Toolchain tools = toolchain();
  return {.version = source.version,
          .commit = source.commit,
          .dirty = source.dirty,
          .type = tools.build_type,
          .compilers = tools.compilers,
          .flags = tools.flags,
          .executable = Digest().add_file("/proc/self/exe").hex()};
}

// Reads what `out` holds now. It throws if that is not a result, so that such a file is never replaced.
std::optional<Result> earlier_result(const Path& out) {
  if (!std::filesystem::exists(out) || std::filesystem::is_empty(out)) return std::nullopt;
  try {
    return read_result(out);
  } catch (const InputError& error) {
    throw InputError(fmt::format("{}; it is left as it is, so choose another --out", error.what()));
  }
}

void require_resumable(const Result& earlier, const Result& now, const RunOptions& options) {
  const auto refuse = [&](const char* what) {
    throw InputError(fmt::format("{}: cannot resume, as it was made {}; choose another --out",
                                 options.out.string(), what));
  };
  if (earlier.build != now.build) refuse("by another build");
  if (describe_hardware(earlier.machine) != describe_hardware(now.machine)) refuse("on other hardware");
  for (const Case& one : earlier.cases) {
    const double held_s = one.sustained ? one.sustained->seconds.value_or(0) : 0;
    if (options.sustain_s > 0 && one.status == Status::Passed && std::abs(held_s - options.sustain_s) > 1e-6)
      refuse("with another --sustain");
  }
}

// The cases of one problem share a folder, which holds its generated input and the baseline's answer.
class Problem {
 public:
  Problem(CaseKey baseline, const RunOptions& options) : baseline_(std::move(baseline)), options_(options) {}

  [[nodiscard]] const CaseKey& baseline() const { return baseline_; }

  [[nodiscard]] const Path& folder() const { return folder_.path(); }

  /// Returns the tasks for those answers of the baseline that no timed case will give. They may run at once.
  [[nodiscard]] std::vector<ProcessTask> answer_tasks(bool baseline_is_timed) const {
    using Inputs = BaselineAnswer::Inputs;
    std::vector<ProcessTask> tasks;
    const auto add = [&](Inputs inputs) {
      tasks.push_back({.key = baseline_, .folder = folder_.path(), .mode = BaselineAnswer{.inputs = inputs}});
    };
    if (!baseline_is_timed) add(answers_apart() ? Inputs::Given : Inputs::Both);
    if (answers_apart()) add(Inputs::Altered);
    return tasks;
  }
  void take_answer(const Case& answer) {
    if (answer.status != Status::Passed && !baseline_failure_) baseline_failure_ = answer;
  }

  /// Measures one case. Unless it is the baseline's own, the baseline's answer must be there already.
  Case run(const CaseKey& key, Case unrun, bool previews) {
    if (key == baseline_) {
      baseline_reported_ = true;
      Case measured = baseline_failure_ ? *baseline_failure_ : measure_case(key, previews);
      take_answer(measured);
      return measured;
    }
    if (!baseline_failure_) return measure_case(key, previews);
    // The failure is counted once: in the baseline's own case if it has one, else here.
    unrun.status = baseline_reported_ ? Status::Skipped : baseline_failure_->status;
    unrun.reason = fmt::format("nothing to verify it against, as {} is {}: {}", baseline_variant,
                               to_string(baseline_failure_->status), baseline_failure_->reason);
    return unrun;
  }

  /// Adds the samples of the other processes to those of the first. If one of them fails, the case fails.
  Case pool(Case pooled) {
    for (int index = 1; index < options_.processes && pooled.status == Status::Passed; ++index) {
      Case further = sample_in_child(pooled.key, index, std::nullopt);
      if (further.status != Status::Passed) return further;
      pool_samples(pooled, further);
    }
    return pooled;
  }

 private:
  // Whether the answer to the altered input is computed by a process of its own.
  [[nodiscard]] bool answers_apart() const { return options_.answers_at_once > 1; }

  [[nodiscard]] bool waits_for_verdicts(const CaseKey& key) const {
    return options_.worth_pooling && options_.replicates(key) == 0;
  }

  [[nodiscard]] int samples_of(const CaseKey& key, int index) const {
    const int replicates = options_.replicates(key);
    if (options_.samples > 0 || replicates == 0) return options_.samples;
    return std::max(1, (replicates + index) / options_.processes);
  }

  Case sample_in_child(const CaseKey& key, int index, const std::optional<FirstProcess>& first) {
    const TimedSampling sampling{
        .samples = samples_of(key, index), .processes = options_.processes, .first = first};
    return measure_in_child({.key = key, .folder = folder_.path(), .mode = sampling}, options_.timeout_s);
  }

  Case measure_case(const CaseKey& key, bool previews) {
    const FirstProcess extras{.may_be_the_only = waits_for_verdicts(key),
                              .checks_altered_input = key != baseline_ || !answers_apart(),
                              .previews = previews,
                              .energy = options_.energy};
    Case first = sample_in_child(key, 0, extras);
    return waits_for_verdicts(key) ? first : pool(std::move(first));
  }

  CaseKey baseline_;
  const RunOptions& options_;
  ScratchFolder folder_;
  std::optional<Case> baseline_failure_;
  bool baseline_reported_ = false;
};

// The problems whose folders are still needed.
class Problems {
 public:
  explicit Problems(const RunOptions& options) : options_(options) {}

  // Returns the problem of the next case in `left`, with the baseline's answers in place.
  Problem& ready_for(const std::vector<CaseKey>& left) {
    const CaseKey baseline = baseline_of(left.front());
    if (!options_.worth_pooling && !open_.empty() && open_.front().baseline() != baseline) open_.pop_front();
    if (!is_open(baseline)) open_next(left);
    return *std::ranges::find(open_, baseline, &Problem::baseline);
  }

 private:
  [[nodiscard]] bool is_open(const CaseKey& baseline) const {
    return std::ranges::count(open_, baseline, &Problem::baseline) > 0;
  }

  void open_next(const std::vector<CaseKey>& left) {
    std::vector<ProcessTask> tasks;
    std::vector<Problem*> owners;
    int opened = 0;
    for (const CaseKey& key : left) {
      if (is_open(baseline_of(key))) continue;
      Problem& problem = open_.emplace_back(baseline_of(key), options_);
      std::ranges::copy(problem.answer_tasks(key == problem.baseline()), std::back_inserter(tasks));
      owners.resize(tasks.size(), &problem);
      if (++opened == options_.answers_at_once) break;
    }
    // A short limit that is meant for a fast variant must not stop the baseline.
    const auto answers = measure_in_children(tasks, std::max(options_.timeout_s, RunOptions{}.timeout_s));
    for (std::size_t k = 0; k < owners.size(); ++k) owners[k]->take_answer(answers[k]);
  }

  const RunOptions& options_;
  std::list<Problem> open_;
};

void save(Result& result, const Path& out) {
  assign_speedups(result.cases);
  write_result(out, result);
}

// Gives their other processes to the cases that `worth_pooling` asks for. Returns false if there were none.
bool pool_where_it_counts(Result& result, Problems& problems, const RunOptions& options,
                          const Progress& progress) {
  const std::vector<CaseKey> wanted = options.worth_pooling(result);
  std::vector<CaseKey> left;
  for (const Case& one : result.cases) {
    if (std::ranges::count(wanted, one.key) > 0) left.push_back(one.key);
  }
  const std::size_t all = left.size();
  for (; !left.empty(); left.erase(left.begin())) {
    Case& one = *std::ranges::find(result.cases, left.front(), &Case::key);
    one = problems.ready_for(left).pool(one);
    one.floor = floor_of(one, result.machine);
    save(result, options.out);
    progress.pooled(all - left.size() + 1, all, one);
  }
  return all > 0;
}

}  // namespace

Result run_cases(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress) {
  // A signal stays blocked until the next wait for a child, which throws, so that the scratch folders are
  // removed.
  const BlockedSignals signals;
  require_writable(options.out);
  const std::optional<Result> earlier = earlier_result(options.out);
  Result result{.build = describe_build(),
                .machine = describe_machine_in_child(options.device),
                .command = options.command};
  if (!options.label.empty()) result.machine.name = options.label;
  const std::string no_gpu = result.machine.gpu_unavailable.value_or("");
  const auto can_run = [&](const CaseKey& key) { return no_gpu.empty() || !uses_gpu(unrun_case(key).needs); };
  if (std::ranges::none_of(cases, can_run))
    throw InputError("nothing that was asked for can run here: " + no_gpu);
  if (earlier && options.resume) {
    require_resumable(*earlier, result, options);
    result = *earlier;
    progress.resumed(result);
  }
  // An earlier result is replaced only once there is something to put in its place.
  if (!earlier) write_result(options.out, result);

  const auto is_done = [&](const CaseKey& key) {
    return std::ranges::count(result.cases, key, &Case::key) > 0;
  };
  std::vector<CaseKey> left = cases;
  std::erase_if(left, [&](const CaseKey& key) { return is_done(key) || !can_run(key); });
  Problems problems(options);
  for (std::size_t done = 0; done < cases.size(); ++done) {
    const CaseKey& key = cases[done];
    if (is_done(key)) continue;
    progress.starting(done, key);
    Case outcome = unrun_case(key);
    if (can_run(key)) {
      const auto has_its_previews = [&](const Case& one) {
        return one.key.workload == key.workload && !one.previews.empty();
      };
      Problem& problem = problems.ready_for(left);
      outcome =
          problem.run(key, outcome, options.previews && std::ranges::none_of(result.cases, has_its_previews));
      if (options.sustain_s > 0 && outcome.status == Status::Passed)
        sustain(outcome, problem.folder(), options.sustain_s, result.machine, options.timeout_s);
      std::erase(left, key);
      outcome.floor = floor_of(outcome, result.machine);
    } else {
      outcome.reason = no_gpu;
    }
    result.cases.push_back(std::move(outcome));
    save(result, options.out);
    progress.finished(done + 1, result.cases.back());
  }
  // Pooling changes a time, which may bring another verdict close to its limit, so it is repeated.
  for (bool again = options.worth_pooling != nullptr; again;)
    again = pool_where_it_counts(result, problems, options, progress);
  return result;
}

}  // namespace reprise
