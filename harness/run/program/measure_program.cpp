// The measuring protocol for an outside program, which docs/programs.md sets out. It follows that of a
// built-in variant, with files in place of memory, and with the program's processes in place of this one's
// threads.
#include "harness/run/program/measure_program.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <omp.h>
#include <sys/prctl.h>

#include <algorithm>
#include <set>
#include <thread>

#include "harness/checks.hpp"
#include "harness/machine/topology.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/program/job_runner.hpp"
#include "harness/run/sampler.hpp"
#include "harness/run/verified_runs.hpp"
#include "harness/soundness/program_checks.hpp"
#include "harness/soundness/stage_checks.hpp"
#include "support/job_limits.hpp"

namespace reprise {
namespace {

class ProgramMeasurement {
 public:
  ProgramMeasurement(const Manifest& manifest, const PosedProblem& problem, double timeout_s, Case& record)
      : manifest_(manifest),
        problem_(problem),
        record_(record),
        runner_(manifest, record.key, problem.job(), timeout_s) {}

  /// Returns the reason why the times are unsound, or an empty string. Throws WrongAnswer and UnsoundRun.
  std::string take(const TimedSampling& sampling) {
    const RunRecord first = sample(problem_, "");
    has_run_ = true;
    // Every run of a whole process is a cold one, so its first is a sample like any other.
    if (!manifest_.is_resident) samples_.push_back(first);
    const double expected_s = manifest_.is_resident ? take_sample() : first.total_s;
    take_samples(sampling_rule(sampling, expected_s, static_cast<int>(samples_.size()), /*warms_up=*/false),
                 [&] { return take_sample(); });
    summarise_runs(samples_, record_);
    record_.setup_s = runner_.setup_s();
    record_.cold = manifest_.is_resident ? summarise({record_.setup_s + first.total_s}) : record_.total;
    const std::string finding = sampling.first ? check_soundness() : "";
    runner_.finish(/*grace_s=*/2);
    return finding;
  }

  [[nodiscard]] bool has_run() const { return has_run_; }

 private:
  double take_sample() {
    samples_.push_back(sample(problem_, fmt::format("in sample {}, ", samples_.size() + 1)));
    return samples_.back().total_s;
  }

  RunRecord sample(const PosedProblem& problem, const std::string& occasion) {
    problem.clear();
    host_cache_.flush(threads_within_limit(host_topology().cores));
    omp_pause_resource_all(omp_pause_soft);  // Idle threads would spin beside the program.
    RunRecord run = runner_.run(problem.job());
    const std::string at_stop = problem.outputs_digest();
    if (problem.inputs_have_changed()) throw UnsoundRun("it changes its input");
    const auto require_settled_output = [&] {
      if (manifest_.is_resident && problem.outputs_digest() != at_stop)
        throw UnsoundRun(
            "its output changed after the clock had stopped; it must close its files before it is done");
    };
    try {
      // An output that equals a verified one to the last bit needs no second comparison.
      if (verified_.insert(problem.input_digest() + at_stop).second) require(problem.check());
    } catch (const WrongAnswer& wrong) {
      // A wrong answer may be one that is still being written.
      if (manifest_.is_resident) std::this_thread::sleep_for(std::chrono::milliseconds(250));
      require_settled_output();
      throw WrongAnswer(occasion + wrong.what());
    }
    require_settled_output();
    return run;
  }

  void require(Checks checks) {
    const std::string failure = first_failure(checks);
    if (record_.checks.empty() || !failure.empty()) record_.checks = std::move(checks);
    if (!failure.empty()) throw WrongAnswer(failure);
  }

  // All the checks are made, as a wrong answer to another input is the more important finding.
  std::string check_soundness() {
    const auto run_again = [&] { return sample(problem_, "in a further run, "); };
    std::vector<std::string> findings{
        check_program_threads(samples_, record_.needs, record_.key.threads, run_again)};
    if (manifest_.is_resident) {
      findings.push_back(check_program_rest(record_.needs, run_again, ProcessTree::cpu_seconds));
      findings.push_back(check_stage_names_and_note());
      findings.push_back(check_reported_stages(samples_, run_again));
    }
    findings.push_back(check_program_on_unseen_inputs([&] { return try_another_input(); }));
    if (known_inputs_.size() == 1)
      record_.notes.emplace_back("verified on one input only, as no other could be made");
    const auto found = std::ranges::find_if_not(findings, &std::string::empty);
    return found != findings.end() ? *found : "";
  }

  std::string check_stage_names_and_note() {
    std::vector<std::string> declared = registry().workload(record_.key.workload).info.stages;
    if (std::ranges::count(declared, "read") == 0)
      record_.notes.emplace_back(
          "its total includes reading and writing its files, which the built-in variants are spared");
    // The names matter only for the floor, which only a full answer has.
    if (problem_.scrutiny() != Scrutiny::Full) return "";
    declared.insert(declared.end(), {"read", "write"});
    if (!record_.time_of(record_.work.stages))
      record_.notes.push_back(
          fmt::format("its floor is held against its total time, as it lacks one of these stages: {}",
                      fmt::join(record_.work.stages, ", ")));
    std::vector<std::string> notes_for_built_ins;
    return check_stage_names(samples_.back(), record_.work, declared, notes_for_built_ins);
  }

  // A sound method misses the truth on a few random inputs, as the baseline does too. So one such miss is put
  // to
  // the best of five inputs. Any other wrong answer is final.
  std::optional<UnseenAndSeen> try_another_input() {
    constexpr std::size_t majority = 3;
    std::optional<UnseenAndSeen> times;
    std::vector<std::string> misses;
    for (std::size_t passes = 0; passes < (misses.empty() ? 1 : majority);) {
      const std::unique_ptr<PosedProblem> other = problem_.another(known_inputs_);
      if (!other && !misses.empty()) throw WrongAnswer(misses.front());
      if (!other) return std::nullopt;
      // Making that input took a while, and the first run after a pause can be slow: a virtual machine takes
      // back the pages that the program had freed, for one.
      sample(problem_, "in a further run, ");
      const Checks own_checks = record_.checks;
      try {
        times = time_on(*other);
        ++passes;
      } catch (const WrongAnswer& wrong) {
        misses.emplace_back(wrong.what());
        const bool has_missed_truth =
            problem_.scrutiny() == Scrutiny::Truth && !first_failure(record_.checks).empty();
        if (!has_missed_truth || misses.size() == majority) throw;
        record_.checks = own_checks;
      }
    }
    for (const std::string& miss : misses)
      record_.notes.push_back(fmt::format("it met the truth on {} random inputs, but {}", majority, miss));
    return times;
  }

  UnseenAndSeen time_on(const PosedProblem& other) {
    const std::string occasion = fmt::format("given another input, {}, ", other.origin());
    const RunTime unseen = sample(other, occasion).time_for(record_.work);
    if (!record_.unseen) record_.unseen = unseen;
    return {.unseen = unseen,
            .given = {.total_s = record_.total.median, .work_s = record_.work_s()},
            .seen = sample(other, occasion).time_for(record_.work)};
  }

  const Manifest& manifest_;
  const PosedProblem& problem_;
  Case& record_;
  JobRunner runner_;
  HostCacheFlusher host_cache_;
  std::vector<RunRecord> samples_;
  std::set<std::string> verified_;
  std::vector<std::string> known_inputs_{problem_.input_digest()};
  bool has_run_ = false;
};

void describe_problem(const PosedProblem& problem, Case& record, ProgramRecord& program) {
  record.input_digest = problem.input_digest();
  record.work = problem.fixture().work();
  record.notes = problem.fixture().input_notes();
  if (const std::string looser = problem.looser_check(); !looser.empty()) record.notes.push_back(looser);
  program.check = problem.scrutiny();
  std::erase_if(program.outputs,
                [&](const std::string& name) { return !problem.job().outputs.contains(name); });
  if (program.check == Scrutiny::Truth)
    program.outputs = {registry().workload(record.key.workload).programs.truth.output};
}

}  // namespace

void guard_memory() { prctl(PR_SET_DUMPABLE, 0); }

Case measure_program(const CaseKey& key, const ProgramSampling& task) {
  guard_memory();
  const Manifest& manifest = *register_program(task.manifest).program;
  Case record = unrun_case(key);
  ProgramRecord& program = record.program.emplace(manifest.record());
  const auto end_as = [&](Status status, const std::exception& cause) {
    record.status = status;
    record.reason = cause.what();
  };
  std::optional<PosedProblem> problem;
  std::optional<ProgramMeasurement> measurement;
  try {
    if (key.multiprocessors()) throw Unavailable("a program cannot be confined to a part of a GPU");
    describe_problem(problem.emplace(manifest, key), record, program);
    if (task.sampling.first) program.version = version_of(manifest);
    record.status = Status::Passed;
    record.reason = measurement.emplace(manifest, *problem, task.timeout_s, record).take(task.sampling);
    if (!record.reason.empty()) record.status = Status::Unsound;
  } catch (const InputError&) {
    throw;
  } catch (const ProgramTimeout& error) {
    end_as(Status::TimedOut, error);
  } catch (const std::exception& error) {
    end_as(status_after(error, measurement && measurement->has_run()), error);
  }
  return record;
}

}  // namespace reprise
