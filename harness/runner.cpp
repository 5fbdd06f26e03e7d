#include "harness/runner.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <list>

#include "harness/build_info.hpp"
#include "harness/digest.hpp"
#include "harness/machine/machine.hpp"
#include "harness/plan.hpp"
#include "harness/results/node_metrics.hpp"
#include "harness/signals.hpp"
#include "harness/sustain.hpp"
#include "harness/worker.hpp"
#include "support/errors.hpp"

namespace reprise {
namespace {

Json describe_build() {
  const Revision source = revision();
  const Toolchain tools = toolchain();
  return {{"version", source.version},
          {"commit", source.commit},
          {"dirty", source.dirty},
          {"type", tools.build_type},
          {"compilers", tools.compilers},
          {"flags", tools.flags},
          {"executable", Digest().add_file("/proc/self/exe").hex()}};
}

// What `out` holds now. A file that is not a result is never replaced.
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
    const double held_s = one.metrics.contains(node::seconds) ? one.metrics.at(node::seconds) : 0;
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

  [[nodiscard]] bool lacks_answer() const {
    return !baseline_failure_ && !std::filesystem::exists(reference_file(folder_.path()));
  }
  [[nodiscard]] Launch answer_launch() const {
    return {.key = baseline_, .folder = folder_.path(), .answer_only = true};
  }
  void take_answer(const Case& answer) {
    if (answer.status != Status::Passed) baseline_failure_ = answer;
  }

  /// Any case but the baseline's needs the answer first.
  Case run(const CaseKey& key, Case unrun, bool previews) {
    if (key == baseline_) {
      Case measured = launch_all(key, previews);
      take_answer(measured);
      return measured;
    }
    if (!baseline_failure_) return launch_all(key, previews);
    // The failure is counted once: in the baseline's own case if it has one, else here.
    unrun.status = baseline_reported_ ? Status::Skipped : baseline_failure_->status;
    unrun.reason = fmt::format("nothing to verify it against, as {} is {}: {}", baseline_variant,
                               to_string(baseline_failure_->status), baseline_failure_->reason);
    return unrun;
  }

 private:
  [[nodiscard]] int samples_of(const CaseKey& key, int launch) const {
    const int replicates = options_.replicates(key);
    if (options_.samples > 0 || replicates == 0) return options_.samples;
    return std::max(1, (replicates + launch) / options_.launches);
  }

  Case launch_all(const CaseKey& key, bool previews) {
    baseline_reported_ = baseline_reported_ || key == baseline_;
    Case pooled;
    for (int index = 0; index < options_.launches; ++index) {
      Case launch = measure_in_child({.key = key,
                                      .folder = folder_.path(),
                                      .samples = samples_of(key, index),
                                      .index = index,
                                      .of = options_.launches,
                                      .previews = previews && index == 0},
                                     options_.timeout_s);
      if (launch.status != Status::Passed) return launch;
      if (index == 0) {
        pooled = std::move(launch);
      } else {
        pool_launch(pooled, launch);
      }
    }
    return pooled;
  }

  CaseKey baseline_;
  const RunOptions& options_;
  ScratchFolder folder_;
  std::optional<Case> baseline_failure_;
  bool baseline_reported_ = false;
};

// The problem in hand, and those after it whose answers were made along with its own.
class Problems {
 public:
  explicit Problems(const RunOptions& options) : options_(options) {}

  // The problem of the first of the cases that are left, ready to run it.
  Problem& ready_for(const std::vector<CaseKey>& left) {
    if (!open_.empty() && open_.front().baseline() != baseline_of(left.front())) open_.pop_front();
    if (open_.empty() || open_.front().baseline() != baseline_of(left.front()))
      open_.emplace_front(baseline_of(left.front()), options_);
    if (left.front() != open_.front().baseline() && open_.front().lacks_answer()) make_answers(left);
    return open_.front();
  }

 private:
  void make_answers(const std::vector<CaseKey>& left) {
    std::vector<Problem*> wave{&open_.front()};
    for (const CaseKey& key : left) {
      const CaseKey baseline = baseline_of(key);
      if (std::ssize(open_) < options_.answers_at_once && std::ranges::count(left, baseline) == 0 &&
          std::ranges::count(open_, baseline, &Problem::baseline) == 0)
        wave.push_back(&open_.emplace_back(baseline, options_));
    }
    std::vector<Launch> launches(wave.size());
    std::ranges::transform(wave, launches.begin(), &Problem::answer_launch);
    // A short limit that is meant for a fast variant must not stop the baseline.
    const auto answers = measure_in_children(launches, std::max(options_.timeout_s, RunOptions{}.timeout_s));
    for (std::size_t k = 0; k < wave.size(); ++k) wave[k]->take_answer(answers[k]);
  }

  const RunOptions& options_;
  std::list<Problem> open_;
};

Case unrun_case(const CaseKey& key) {
  return {.key = key,
          .workload_version = registry().workload(key.workload).info.version,
          .needs = registry().variant(key.workload, key.variant).info.needs};
}

}  // namespace

Result run_cases(const std::vector<CaseKey>& cases, const RunOptions& options, const Progress& progress) {
  const HeldSignals signals;  // The next wait for a child takes them, and all is then tidied away.
  require_writable(options.out);
  const std::optional<Result> earlier = earlier_result(options.out);
  Result result{describe_build(), describe_machine_in_child(options.device), options.command, {}};
  if (!options.label.empty()) result.machine["name"] = options.label;
  const std::string no_gpu = result.machine.value("gpu_unavailable", "");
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
      const auto shows_it = [&](const Case& one) {
        return one.key.workload == key.workload && !one.previews.empty();
      };
      Problem& problem = problems.ready_for(left);
      outcome = problem.run(key, outcome, options.previews && std::ranges::none_of(result.cases, shows_it));
      if (options.sustain_s > 0 && outcome.status == Status::Passed)
        sustain(outcome, problem.folder(), options.sustain_s, result.machine, options.timeout_s);
      std::erase(left, key);
      outcome.floor = floor_of(outcome, result.machine);
    } else {
      outcome.reason = no_gpu;
    }
    result.cases.push_back(std::move(outcome));
    assign_speedups(result.cases);
    write_result(options.out, result);
    progress.finished(done + 1, result.cases.back());
  }
  return result;
}

}  // namespace reprise
