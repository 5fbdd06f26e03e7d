// The measuring protocol, which docs/method.md sets out. Before every timed run the output is filled with NaN
// ("poisoned"), and after it the output is verified.
#include "harness/run/measure.hpp"

#include <omp.h>

#include <algorithm>
#include <set>

#include "harness/checks.hpp"
#include "harness/device/gpu.hpp"
#include "harness/fixture.hpp"
#include "harness/machine/counters.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/machine/topology.hpp"
#include "harness/results/stored_names.hpp"
#include "harness/run/sampler.hpp"
#include "harness/run/sustain.hpp"
#include "reprise/errors.hpp"
#include "support/host_device.hpp"

namespace reprise {
namespace {

constexpr double slow_run_s = 1;  // A first run that takes this long is a sample and not a warm-up.
constexpr double slow_case_budget_s = 6;
constexpr double case_budget_s = 1.5;
// Where processes are pooled, the noise between them sets the interval, and more samples hardly narrow it.
constexpr double pooled_process_budget_s = 0.15;
constexpr int most_samples = 200;

class WrongAnswer : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Sample {
  double total_s = 0;
  std::vector<StageTime> stages;
};

class Measurement {
 public:
  Measurement(const ProcessTask& task, const VariantEntry& variant, Fixture& fixture, Case& record)
      : task_(task), variant_(variant), fixture_(fixture), record_(record) {}

  void take() {
    reset_peak_host_memory();
    const Stopwatch setup;
    if (on_gpu()) gpu::select(task_.key.device);
    fixture_.set_up(variant_, task_.key.parameters);
    if (on_gpu()) gpu::finish();
    record_.setup_s = setup.seconds();
    std::visit([this](const auto& mode) { carry_out(mode); }, task_.mode);
    summarise_samples();
  }

  [[nodiscard]] bool has_run() const { return has_run_; }

 private:
  void carry_out(const TimedSampling& sampling) {
    const FirstProcess extras = sampling.first.value_or(FirstProcess{});
    const Sample first = verified_first_run();
    if (sampling.first) {
      record_.metrics = fixture_.metrics();
      record_.series = fixture_.series();
      require_storable_names(record_);
    }
    if (extras.previews) record_.previews = fixture_.previews();
    if (first.total_s >= slow_run_s) samples_.push_back(first);

    Conditions conditions(on_gpu() ? std::optional(task_.key.device) : std::nullopt);
    take_samples(sampling_rule(sampling, first.total_s), [&] { return sample(conditions); });
    std::ranges::copy(conditions.notes(), std::back_inserter(record_.notes));
    if (extras.energy) record_.energy = conditions.measure_energy([&] { timed_run(); });
    if (extras.checks_altered_input) verify_answer_follows_input();
    if (!variant_.optimised) record_.notes.emplace_back("built without optimisation");
  }

  void carry_out(const BaselineAnswer& answer) {
    if (answer.inputs == BaselineAnswer::Inputs::Altered) {
      fixture_.alter_input();
      save_altered_reference();
      samples_.emplace_back();  // A passed case must have a time, though no one reads this one.
      return;
    }
    samples_.push_back(verified_first_run());
    if (answer.inputs == BaselineAnswer::Inputs::Both) verify_answer_follows_input();
  }

  // Checks between the jobs would be part of the load. So only the last job is checked, and then one more job
  // whose output was poisoned first.
  void carry_out(const SustainedStream& stream) {
    samples_.push_back(verified_first_run());
    run_stream(stream, task_.folder, [&] { timed_run(); }, record_);
    require(fixture_.check_against_reference(), "in the last job, ");
    poison();
    timed_run();
    require(fixture_.check_against_reference(), "after the last job, ");
  }

  Sample verified_first_run() {
    poison();
    Sample first = timed_run();
    has_run_ = true;
    record_.peak_host_bytes = peak_host_memory();
    record_.peak_device_bytes = gpu::peak_bytes();
    verify_first_run();
    return first;
  }

  [[nodiscard]] bool is_baseline() const { return variant_.info.name == baseline_variant; }
  [[nodiscard]] Path altered_reference_file() const { return task_.folder / "altered-reference"; }
  [[nodiscard]] bool on_gpu() const { return uses_gpu(variant_.info.needs); }

  [[nodiscard]] SamplingRule sampling_rule(const TimedSampling& sampling, double first_run_s) const {
    const auto exactly = [&](int count) {
      const int more = count - static_cast<int>(samples_.size());
      return SamplingRule{.at_least = more, .at_most = more};
    };
    if (sampling.samples > 0) return exactly(sampling.samples);
    if (first_run_s >= slow_run_s) {
      return exactly(
          std::max(1, std::min(static_cast<int>(slow_case_budget_s / first_run_s), 3) / sampling.processes));
    }
    const int share = pieces(samples_for_interval, sampling.processes);
    const auto affordable =
        static_cast<int>(std::min<double>(slow_run_s / first_run_s, samples_for_interval));
    return {
        .at_least = sampling.first && sampling.first->may_be_the_only ? std::max(share, affordable) : share,
        .at_most = most_samples / sampling.processes,
        .budget_s = sampling.processes > 1 ? pooled_process_budget_s : case_budget_s};
  }

  void poison() {
    fixture_.poison_output();
    if (on_gpu()) gpu::poison_buffers();
  }

  Sample timed_run() {
    const timeline::Range range(range_name_, timeline::Level::Case);
    const Stopwatch watch;
    fixture_.run(stages_);
    if (on_gpu()) gpu::finish();
    const double total_s = watch.seconds();
    return {.total_s = total_s, .stages = stages_.collect()};
  }

  double sample(Conditions& conditions) {
    poison();
    host_cache_.flush(host_topology().cores);
    if (on_gpu()) gpu::flush_cache();
    samples_.push_back(timed_run());
    conditions.observe();
    // An output that equals a verified one to the last bit needs no second comparison.
    if (verified_.insert(fixture_.output_digest()).second) {
      require(fixture_.check_against_reference(), "in sample " + std::to_string(samples_.size()) + ", ");
    }
    return samples_.back().total_s;
  }

  void require(Checks checks, const std::string& occasion) {
    const std::string failure = first_failure(checks);
    if (record_.checks.empty() || !failure.empty()) record_.checks = std::move(checks);
    if (!failure.empty()) throw WrongAnswer(occasion + failure);
  }

  void verify_first_run() {
    const Path reference = reference_file(task_.folder);
    makes_references_ = is_baseline() && !std::filesystem::exists(reference);
    if (is_baseline()) require(fixture_.check_alone(), "");
    if (makes_references_) fixture_.save_output(reference);
    fixture_.load_reference(reference);
    if (!makes_references_) require(fixture_.check_against_reference(), "");
    verified_.insert(fixture_.output_digest());
  }

  // Repeating one input cannot show whether an answer, or a part of it, was computed or only remembered. So
  // the variant is run once more, on an altered input.
  void verify_answer_follows_input() {
    const Path reference = altered_reference_file();
    fixture_.alter_input();
    if (makes_references_) save_altered_reference();
    if (!std::filesystem::exists(reference)) {
      record_.notes.emplace_back("verified on one input only, as serial refused the altered one");
    } else if (!makes_references_) {
      poison();
      timed_run();
      fixture_.load_reference(reference);
      require(fixture_.check_against_reference(), "given another input, ");
    }
  }

  void save_altered_reference() {
    poison();
    try {
      timed_run();
    } catch (const FileFailure&) {
      throw;
    } catch (const InputError&) {
      return;
    }
    require(fixture_.check_alone(), "given another input, ");
    fixture_.save_output(altered_reference_file());
  }

  void summarise_samples() {
    std::vector<double> totals;
    for (const Sample& one : samples_) {
      for (const StageTime& time : one.stages) {
        auto stage = std::ranges::find(record_.stages, time.name, &StageTiming::name);
        if (stage == record_.stages.end()) {
          stage = record_.stages.insert(
              stage, {.name = time.name, .timing = {.samples = std::vector<double>(samples_.size())}});
        }
        stage->timing.samples[totals.size()] = time.seconds;
      }
      totals.push_back(one.total_s);
    }
    record_.processes.assign(totals.size(), 0);
    record_.total = summarise(totals);
    for (StageTiming& stage : record_.stages) stage.timing = summarise(stage.timing.samples);
  }

  const ProcessTask& task_;
  const VariantEntry& variant_;
  Fixture& fixture_;
  Case& record_;
  std::string range_name_ = range_name(task_.key);
  Stages stages_;
  HostCacheFlusher host_cache_;
  std::vector<Sample> samples_;
  std::set<std::string> verified_;
  bool makes_references_ = false;
  bool has_run_ = false;
};

// The baseline's two answers to a problem may be computed at the same time. The altered one gets a folder of
// its own, so that the two processes do not overwrite each other's files.
Path files_folder(const ProcessTask& task) {
  const auto* const answer = std::get_if<BaselineAnswer>(&task.mode);
  if (answer == nullptr || answer->inputs != BaselineAnswer::Inputs::Altered) return task.folder;
  make_folder(task.folder / "altered");
  return task.folder / "altered";
}

}  // namespace

InputRequest input_request(const CaseKey& key, const Path& folder) {
  InputRequest request{.parameters = key.parameters, .seed = key.seed, .folder = folder};
  for (const auto& [name, input] : key.inputs) request.files[name] = input.file;
  return request;
}

std::string range_name(const CaseKey& key) { return timeline::filter_safe(key.workload + ':' + key.variant); }

Path reference_file(const Path& folder) { return folder / "reference"; }

Case unrun_case(const CaseKey& key) {
  const VariantInfo& variant = registry().variant(key.workload, key.variant).info;
  return {.key = key,
          .workload_version = registry().workload(key.workload).info.version,
          .needs = variant.needs,
          .tuned = variant.tuned};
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
    fixture = workload.load(input_request(task.key, files_folder(task)));
    record.input_digest = fixture->input_digest();
    record.work = fixture->work();
    record.notes = fixture->input_notes();
    omp_set_num_threads(task.key.threads);
    measurement.emplace(task, variant, *fixture, record).take();
    record.status = Status::Passed;
  } catch (const FileFailure&) {
    throw;
  } catch (const InputError& error) {
    // The baseline decides whether an input is usable. Another variant that refuses it is at fault.
    if (variant.info.name == baseline_variant) throw;
    end_as(Status::Wrong, error);
  } catch (const WrongAnswer& error) {
    end_as(Status::Wrong, error);
  } catch (const Unavailable& error) {
    // A variant that has run once can run here, so giving up later is a fault.
    end_as(measurement && measurement->has_run() ? Status::Crashed : Status::Skipped, error);
  } catch (const std::exception& error) {
    end_as(Status::Crashed, error);
  }
  if (std::holds_alternative<SustainedStream>(task.mode)) release_other_streams(task.folder);
  return record;
}

}  // namespace reprise
