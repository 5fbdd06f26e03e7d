// The measuring protocol, which docs/method.md sets out: what one process does with a case.
#include "harness/run/measure.hpp"

#include <omp.h>

#include <algorithm>
#include <thread>

#include "harness/checks.hpp"
#include "harness/device/gpu.hpp"
#include "harness/machine/counters.hpp"
#include "harness/machine/placement.hpp"
#include "harness/machine/topology.hpp"
#include "harness/results/stored_names.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/program/manifest.hpp"
#include "harness/run/sampler.hpp"
#include "harness/run/sustain/command_files.hpp"
#include "harness/run/sustain/stream.hpp"
#include "harness/run/verified_runs.hpp"
#include "harness/soundness/processor_checks.hpp"
#include "harness/soundness/stage_checks.hpp"
#include "harness/soundness/time_checks.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

constexpr const char* on_altered_input = "given another input, ";

class Measurement {
 public:
  Measurement(const ProcessTask& task, const VariantEntry& variant, Fixture& fixture, Case& record)
      : task_(task), variant_(variant), fixture_(fixture), record_(record), runs_(fixture, record) {}

  void set_up() {
    if (const auto* trial = std::get_if<UnseenTrial>(&task_.mode);
        trial != nullptr && trial->starts_altered) {
      const Stopwatch watch;
      fixture_.alter_input();
      altering_s_ = watch.seconds();
    }
    reset_peak_host_memory();
    const Stopwatch setup;
    if (on_gpu()) select_gpu_for(task_.key);
    fixture_.set_up(variant_, task_.key.parameters);
    if (on_gpu()) gpu::finish();
    // This is the first touch of the output's pages, for which a user's single job pays too.
    fixture_.poison_output();
    record_.setup_s = setup.seconds();
  }

  /// Returns the reason why the times are unsound, or an empty string. Throws WrongAnswer and UnsoundRun.
  std::string take() {
    std::visit([&](const auto& mode) { carry_out(mode); }, task_.mode);
    summarise_runs(samples_, record_);
    return unsound_;
  }

  [[nodiscard]] bool has_run() const { return record_.cold.has_value(); }

 private:
  void carry_out(const TimedSampling& sampling) {
    const FirstProcess extras = sampling.first.value_or(FirstProcess{});
    const RunRecord first = verified_first_run();
    if (sampling.first) {
      record_.metrics = fixture_.metrics();
      record_.series = fixture_.series();
      require_storable_names(record_);
    }
    if (extras.previews) record_.previews = fixture_.previews();
    if (first.total_s >= slow_run_s) samples_.push_back(first);

    Conditions conditions(on_gpu() ? std::optional(task_.key.device) : std::nullopt);
    take_samples(
        sampling_rule(sampling, first.total_s, static_cast<int>(samples_.size()), /*warms_up=*/on_gpu()),
        [&] {
          samples_.push_back(runs_.sample("in sample " + std::to_string(samples_.size() + 1) + ", "));
          conditions.observe();
          return samples_.back().total_s;
        });
    std::ranges::copy(conditions.notes(), std::back_inserter(record_.notes));
    if (sampling.first) check_soundness();
    if (extras.energy) record_.energy = conditions.measure_energy([&] { runs_.timed_run(); });
    if (extras.checks_altered_input) verify_answer_follows_input();
    if (!variant_.optimised) record_.notes.emplace_back("built without optimisation");
  }

  void carry_out(const BaselineAnswer& answer) {
    if (answer.inputs == BaselineAnswer::Inputs::Altered) {
      fixture_.alter_input();
      runs_.poison();
      save_altered_reference();
      samples_.emplace_back();  // A passed case must have a time, though no one reads this one.
      return;
    }
    samples_.push_back(verified_first_run());
    if (answer.inputs == BaselineAnswer::Inputs::Both) verify_answer_follows_input();
  }

  void carry_out(const UnseenTrial& trial) {
    runs_.expect(trial.starts_altered ? altered_reference_file(task_.folder) : reference_file(task_.folder));
    for (int k = 0; k <= trial.warm_ups; ++k) runs_.timed_run();
    for (int k = 0; k < trial.samples; ++k) {
      // A processor may slow down while an input is being altered, so the runs that are held against an
      // unseen one follow the same pause.
      std::this_thread::sleep_for(std::chrono::duration<double>(altering_s_));
      samples_.push_back(runs_.sample(trial.starts_altered ? on_altered_input : ""));
    }
    if (trial.starts_altered) return;
    prepare_unseen_run();
    record_.unseen = verified_altered_run().time_for(record_.work);
  }

  void carry_out(const JobTrial& /*trial*/) { samples_.push_back(runs_.timed_run()); }

  template <class Mode>
  static void carry_out(const Mode& /*mode*/) {
    throw std::logic_error("this task measures no variant on a single fixture");
  }

  RunRecord verified_first_run() {
    if (on_gpu()) gpu::poison_buffers();
    RunRecord first = runs_.timed_run();
    record_.cold = summarise({record_.setup_s + first.total_s});
    record_.peak_host_bytes = peak_host_memory();
    record_.peak_device_bytes = gpu::peak_bytes();
    require_unchanged_input();
    const Path reference = reference_file(task_.folder);
    makes_references_ = is_baseline() && !std::filesystem::exists(reference);
    if (is_baseline()) runs_.require(fixture_.check_alone(), "");
    if (makes_references_) fixture_.save_output(reference);
    runs_.expect(reference);
    if (makes_references_) {
      runs_.accept_output();
    } else {
      runs_.verify("");
    }
    return first;
  }

  void require_unchanged_input() const {
    if (fixture_.input_digest() != record_.input_digest) throw UnsoundRun("it changes its input");
  }

  // The measurement goes on, as a wrong answer is the more important finding, and other cases need the
  // baseline's.
  void note_if_unsound(const std::string& finding) {
    if (unsound_.empty()) unsound_ = finding;
  }

  void check_soundness() {
    require_unchanged_input();
    const std::vector<std::string>& declared = registry().workload(task_.key.workload).info.stages;
    note_if_unsound(processors_.check_gpu());
    note_if_unsound(processors_.check_threads(samples_, [&] { runs_.timed_run(); }));
    note_if_unsound(processors_.check_rest(samples_, [&] { runs_.timed_run(); }));
    note_if_unsound(check_stage_names(samples_.back(), record_.work, declared, record_.notes));
    const auto run = [&](Stages& stages) { runs_.run(stages); };
    if (on_gpu()) note_if_unsound(check_streams(record_.work, run));
    // With no stages at all, only the total is reported.
    if (samples_.back().stages.empty()) return;
    note_if_unsound(on_gpu()
                        ? check_gpu_stage_coverage(samples_, run, record_.notes)
                        : check_stage_coverage(samples_, [&] { return runs_.sample("in a further run, "); }));
  }

  [[nodiscard]] bool is_baseline() const { return variant_.info.name == baseline_variant; }
  [[nodiscard]] bool on_gpu() const { return uses_gpu(variant_.info.needs); }
  [[nodiscard]] bool has_altered_reference() const {
    return std::filesystem::exists(altered_reference_file(task_.folder));
  }

  // Repeating one input cannot show whether an answer, or a part of it, was computed or only remembered. So
  // the variant is run once more, on an altered input, where it must be as right and as fast.
  void verify_answer_follows_input() {
    prepare_unseen_run();
    std::optional<RunRecord> run;
    if (makes_references_) {
      run = save_altered_reference();
    } else if (has_altered_reference()) {
      run = verified_altered_run();
    }
    if (!run) {
      record_.notes.emplace_back("verified on one input only, as serial refused the altered one");
      return;
    }
    record_.unseen = run->time_for(record_.work);
    if (std::holds_alternative<TimedSampling>(task_.mode)) check_that_the_answer_changed();
  }

  // Alters the input, and prepares a run as for a sample.
  void prepare_unseen_run() {
    // A thread of the variant's own could start on the new input while the caches are being flushed.
    const bool alters_last = processors_.variant_keeps_threads();
    const auto prepare_host = [&] {
      runs_.poison();
      runs_.flush_host_caches();
    };
    if (alters_last) prepare_host();
    fixture_.alter_input();
    if (!alters_last) prepare_host();
    runs_.flush_gpu_cache();
  }

  RunRecord verified_altered_run() {
    RunRecord run = runs_.timed_run();
    runs_.expect(altered_reference_file(task_.folder));
    runs_.verify(on_altered_input);
    return run;
  }

  // The result is empty if the baseline refuses the altered input.
  std::optional<RunRecord> save_altered_reference() {
    RunRecord run;
    try {
      run = runs_.timed_run();
    } catch (const FileFailure&) {
      throw;
    } catch (const InputError&) {
      return std::nullopt;
    }
    runs_.require(fixture_.check_alone(), on_altered_input);
    fixture_.save_output(altered_reference_file(task_.folder));
    return run;
  }

  // Some inputs, such as a blank image, have the same answer however they are altered. For a problem that the
  // workload lists itself, that is a mistake in the workload.
  void check_that_the_answer_changed() {
    if (makes_references_) runs_.expect(altered_reference_file(task_.folder));
    if (!first_failure(fixture_.check_stored(reference_file(task_.folder))).empty()) return;
    const std::string finding =
        "the workload's alter() leaves the answer as it was, so a remembered answer would pass";
    if (is_listed_problem(task_.key)) {
      note_if_unsound(finding);
    } else {
      record_.notes.push_back(finding);
    }
  }

  const ProcessTask& task_;
  const VariantEntry& variant_;
  Fixture& fixture_;
  Case& record_;
  VerifiedRuns runs_;
  ProcessorWatch processors_{variant_.info.needs, task_.key.threads};
  std::vector<RunRecord> samples_;
  std::string unsound_;
  double altering_s_ = 0;
  bool makes_references_ = false;
};

// The baseline's two answers to a problem may be computed at the same time. The altered one gets a folder of
// its own, so that the two processes do not overwrite each other's files.
Path files_folder(const ProcessTask& task) {
  const auto* const answer = std::get_if<BaselineAnswer>(&task.mode);
  if (answer == nullptr || answer->inputs != BaselineAnswer::Inputs::Altered) return task.folder;
  make_folder(task.folder / "altered");
  return task.folder / "altered";
}

// Returns false if the task is no part of a sustained run.
bool carry_out_sustained(const ProcessTask& task, Case& record) {
  if (std::holds_alternative<CommandAnswer>(task.mode)) {
    make_command_files(task);
  } else if (std::holds_alternative<SustainedStream>(task.mode)) {
    run_stream(task, record);
  } else {
    return false;
  }
  record.status = Status::Passed;
  record.total = summarise({0.0});  // A passed case must have a time, though no one reads this one.
  return true;
}

}  // namespace

InputRequest input_request(const CaseKey& key, const Path& folder) {
  InputRequest request{.parameters = key.parameters, .seed = key.seed, .folder = folder};
  for (const auto& [name, input] : key.inputs) request.files[name] = input.file;
  return request;
}

void select_gpu_for(const CaseKey& key) {
  gpu::select(key.device);
  if (const auto count = key.multiprocessors()) gpu::limit_multiprocessors(*count);
}

std::string range_name(const CaseKey& key) { return timeline::filter_safe(key.workload + ':' + key.variant); }

Path reference_file(const Path& folder) { return folder / "reference"; }

Path altered_reference_file(const Path& folder) { return folder / "altered-reference"; }

Case unrun_case(const CaseKey& key) {
  const VariantInfo& variant = registry().variant(key.workload, key.variant).info;
  const Manifest* const program = program_of(key);
  return {.key = key,
          .workload_version = registry().workload(key.workload).info.version,
          .needs = variant.needs,
          .tuned = variant.tuned,
          .program = program != nullptr ? std::optional(program->record()) : std::nullopt};
}

Case measure(const ProcessTask& task) {
  const WorkloadEntry& workload = registry().workload(task.key.workload);
  const VariantEntry& variant = registry().variant(task.key.workload, task.key.variant);
  Case record = unrun_case(task.key);
  const auto end_as = [&](Status status, const std::exception& cause) {
    record.status = status;
    record.reason = cause.what();
  };
  std::unique_ptr<Fixture> fixture;
  std::optional<Measurement> measurement;
  try {
    if (carry_out_sustained(task, record)) return record;
    // Where a page lies decides its speed, and by default that is wherever the input's generator or reader
    // ran.
    std::optional<FirstTouch> placement;
    if (host_topology().numa_nodes > 1) placement.emplace(parallel_touch(task.key.threads));
    fixture = workload.load(input_request(task.key, files_folder(task)));
    if (std::holds_alternative<InputTrial>(task.mode)) return record;
    record.input_digest = fixture->input_digest();
    record.work = fixture->work();
    record.notes = fixture->input_notes();
    omp_set_num_threads(task.key.threads);
    omp_pause_resource_all(omp_pause_soft);  // The threads that made the input would spin beside the case.
    measurement.emplace(task, variant, *fixture, record).set_up();
    placement.reset();
    record.reason = measurement->take();
    record.status = record.reason.empty() ? Status::Passed : Status::Unsound;
  } catch (const FileFailure&) {
    throw;
  } catch (const InputError& error) {
    // The baseline decides whether an input is usable. Another variant that refuses it is at fault.
    if (variant.info.name == baseline_variant) throw;
    end_as(Status::Wrong, error);
  } catch (const std::exception& error) {
    end_as(status_after(error, measurement && measurement->has_run()), error);
    if (record.status == Status::Unsound) {
      // A thread of the variant may still be writing to the output, so that is kept until the process ends.
      [[maybe_unused]] static const Fixture* volatile const kept = fixture.release();
    }
  }
  return record;
}

}  // namespace reprise
