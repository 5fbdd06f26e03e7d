// The measuring protocol, which docs/method.md sets out. Every timed run is poisoned before and verified
// after.
#include "harness/measure.hpp"

#include <omp.h>

#include <algorithm>
#include <set>

#include "harness/checks.hpp"
#include "harness/gpu.hpp"
#include "harness/job.hpp"
#include "harness/machine/counters.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/machine/topology.hpp"
#include "harness/sampler.hpp"
#include "harness/sustain.hpp"
#include "support/errors.hpp"
#include "support/host_device.hpp"

namespace reprise {
namespace {

constexpr double slow_run_s = 1;  // From here on, the first run is a sample and not a warm-up.
constexpr double slow_case_budget_s = 6;
constexpr double case_budget_s = 1.5;
// Where launches are pooled, the noise between them sets the interval, and more samples hardly narrow it.
constexpr double pooled_launch_budget_s = 0.15;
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
  Measurement(const Launch& launch, const VariantEntry& variant, Job& job, Case& record)
      : launch_(launch), variant_(variant), job_(job), record_(record) {}

  void take() {
    reset_peak_host_memory();
    const Stopwatch setup;
    if (on_gpu()) gpu::select(launch_.key.device);
    job_.set_up(variant_, launch_.key.parameters);
    if (on_gpu()) gpu::finish();
    record_.setup_s = setup.seconds();
    if (launch_.inputs == Inputs::Altered) {
      job_.alter_input();
      save_altered_reference();
      samples_.emplace_back();  // A passed case has a time, though no one reads this one.
      summarise_samples();
      return;
    }

    poison();
    const Sample first = timed_run();
    has_run_ = true;
    record_.peak_host_bytes = peak_host_memory();
    record_.peak_device_bytes = gpu::peak_bytes();
    verify_first_run();
    if (launch_.sustain_s > 0) {
      sustain(first);
      return;
    }
    if (launch_.index == 0 && !launch_.answer_only) {
      record_.metrics = job_.metrics();
      record_.series = job_.series();
    }
    if (launch_.previews) record_.previews = job_.previews();
    const bool slow = first.total_s >= slow_run_s;
    if (slow || launch_.answer_only) samples_.push_back(first);

    if (!launch_.answer_only) {
      Conditions conditions(on_gpu() ? std::optional(launch_.key.device) : std::nullopt);
      take_samples(sampling_rule(first.total_s), [&] { return sample(conditions); });
      std::ranges::copy(conditions.notes(), std::back_inserter(record_.notes));
      if (launch_.energy) record_.energy = conditions.measure_energy([&] { timed_run(); });
    }
    if (launch_.inputs == Inputs::Both) verify_answer_follows_input();
    if (!variant_.optimised) record_.notes.emplace_back("built without optimisation");
    summarise_samples();
  }

  [[nodiscard]] bool has_run() const { return has_run_; }

 private:
  [[nodiscard]] bool is_baseline() const { return variant_.info.name == baseline_variant; }
  [[nodiscard]] Path altered_reference_file() const { return launch_.folder / "altered-reference"; }
  [[nodiscard]] bool on_gpu() const { return uses_gpu(variant_.info.needs); }

  [[nodiscard]] SamplingRule sampling_rule(double first_run_s) const {
    const auto exactly = [&](int count) {
      const int more = count - static_cast<int>(samples_.size());
      return SamplingRule{.at_least = more, .at_most = more};
    };
    if (launch_.samples > 0) return exactly(launch_.samples);
    if (first_run_s >= slow_run_s) {
      return exactly(
          std::max(1, std::min(static_cast<int>(slow_case_budget_s / first_run_s), 3) / launch_.of));
    }
    const int share = pieces(samples_for_interval, launch_.of);
    const auto affordable =
        static_cast<int>(std::min<double>(slow_run_s / first_run_s, samples_for_interval));
    return {.at_least = launch_.may_stand_alone ? std::max(share, affordable) : share,
            .at_most = most_samples / launch_.of,
            .budget_s = launch_.of > 1 ? pooled_launch_budget_s : case_budget_s};
  }

  void poison() {
    job_.poison_output();
    if (on_gpu()) gpu::poison_buffers();
  }

  Sample timed_run() {
    const timeline::Range range(range_name_, timeline::Level::Case);
    const Stopwatch watch;
    job_.run(stages_);
    if (on_gpu()) gpu::finish();
    const double total_s = watch.seconds();
    return {total_s, stages_.collect()};
  }

  double sample(Conditions& conditions) {
    poison();
    host_cache_.flush(host_topology().cores);
    if (on_gpu()) gpu::flush_cache();
    samples_.push_back(timed_run());
    conditions.observe();
    // An output that equals a verified one to the last bit needs no second comparison.
    if (verified_.insert(job_.output_digest()).second) {
      require(job_.check_against_reference(), "in sample " + std::to_string(samples_.size()) + ", ");
    }
    return samples_.back().total_s;
  }

  // Checks between the jobs would be part of the load, so the last job is checked, and one more on poison.
  void sustain(const Sample& first) {
    run_stream(launch_, [&] { timed_run(); }, record_);
    require(job_.check_against_reference(), "in the last job, ");
    poison();
    timed_run();
    require(job_.check_against_reference(), "after the last job, ");
    samples_ = {first};
    summarise_samples();
  }

  void require(Checks checks, const std::string& occasion) {
    const std::string failure = first_failure(checks);
    if (record_.checks.empty() || !failure.empty()) record_.checks = std::move(checks);
    if (!failure.empty()) throw WrongAnswer(occasion + failure);
  }

  void verify_first_run() {
    const Path reference = reference_file(launch_.folder);
    makes_references_ = is_baseline() && !std::filesystem::exists(reference);
    if (is_baseline()) require(job_.check_alone(), "");
    if (makes_references_) job_.save_output(reference);
    job_.load_reference(reference);
    if (!makes_references_) require(job_.check_against_reference(), "");
    verified_.insert(job_.output_digest());
  }

  // Repeating one input cannot tell a computed answer, or a part of one, from a remembered one.
  void verify_answer_follows_input() {
    const Path reference = altered_reference_file();
    job_.alter_input();
    if (makes_references_) save_altered_reference();
    if (!std::filesystem::exists(reference)) {
      record_.notes.emplace_back("verified on one input only, as serial refused the altered one");
    } else if (!makes_references_) {
      poison();
      timed_run();
      job_.load_reference(reference);
      require(job_.check_against_reference(), "given another input, ");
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
    require(job_.check_alone(), "given another input, ");
    job_.save_output(altered_reference_file());
  }

  void summarise_samples() {
    std::vector<double> totals;
    for (const Sample& one : samples_) {
      for (const StageTime& time : one.stages) {
        auto stage = std::ranges::find(record_.stages, time.name, &StageTiming::name);
        if (stage == record_.stages.end()) {
          stage =
              record_.stages.insert(stage, {time.name, {.samples = std::vector<double>(samples_.size())}});
        }
        stage->timing.samples[totals.size()] = time.seconds;
      }
      totals.push_back(one.total_s);
    }
    record_.launches.assign(totals.size(), 0);
    record_.total = summarise(totals);
    for (StageTiming& stage : record_.stages) stage.timing = summarise(stage.timing.samples);
  }

  const Launch& launch_;
  const VariantEntry& variant_;
  Job& job_;
  Case& record_;
  std::string range_name_ = range_name(launch_.key);
  Stages stages_;
  HostCacheFlusher host_cache_;
  std::vector<Sample> samples_;
  std::set<std::string> verified_;
  bool makes_references_ = false;
  bool has_run_ = false;
};

// The two answers of a problem may be made at once, and a workload's files must not meet.
Path files_folder(const Launch& launch) {
  if (launch.inputs != Inputs::Altered) return launch.folder;
  make_folder(launch.folder / "altered");
  return launch.folder / "altered";
}

}  // namespace

InputRequest input_request(const CaseKey& key, const Path& folder) {
  InputRequest request{.parameters = key.parameters, .seed = key.seed, .folder = folder};
  for (const auto& [name, input] : key.inputs) request.files[name] = input.file;
  return request;
}

std::string range_name(const CaseKey& key) { return timeline::filter_safe(key.workload + ':' + key.variant); }

Path reference_file(const Path& folder) { return folder / "reference"; }

Case measure(const Launch& launch) {
  const WorkloadEntry& workload = registry().workload(launch.key.workload);
  const VariantEntry& variant = registry().variant(launch.key.workload, launch.key.variant);
  Case record{.key = launch.key, .workload_version = workload.info.version, .needs = variant.info.needs};
  const auto end_as = [&](Status status, const std::exception& cause) {
    record.status = status;
    record.reason = cause.what();
  };
  std::unique_ptr<Job> job;
  std::optional<Measurement> measurement;
  try {
    job = workload.load(input_request(launch.key, files_folder(launch)));
    record.input_digest = job->input_digest();
    record.work = job->work();
    record.notes = job->input_notes();
    omp_set_num_threads(launch.key.threads);
    measurement.emplace(launch, variant, *job, record).take();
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
  if (launch.sustain_s > 0) release_other_streams(launch);
  return record;
}

}  // namespace reprise
