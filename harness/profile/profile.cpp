#include "harness/profile/profile.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <functional>

#include "harness/checks.hpp"
#include "harness/device/gpu.hpp"
#include "harness/device/nvtx.hpp"
#include "harness/fixture.hpp"
#include "harness/results/json.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/program/job_runner.hpp"
#include "harness/run/program/measure_program.hpp"
#include "support/scratch.hpp"
#include "support/suggestion.hpp"

namespace reprise {
namespace {

// The span of time that a profiler records. It ends even if the variant throws.
class Capture {
 public:
  explicit Capture(bool on_gpu) : on_gpu_(on_gpu) {
    if (on_gpu_) gpu::start_profiler();
    timeline::set_muted(false);
  }
  Capture(const Capture&) = delete;
  Capture& operator=(const Capture&) = delete;
  ~Capture() {
    timeline::set_muted(true);
    try {
      if (on_gpu_) gpu::stop_profiler();
    } catch (const std::exception& error) {
      static_cast<void>(std::fprintf(stderr, "reprise: the capture did not end: %s\n", error.what()));
    }
  }

 private:
  bool on_gpu_;
};

void name_threads() {
#pragma omp parallel
  timeline::name_thread(omp_get_thread_num() == 0 ? "main" : fmt::format("OpenMP {}", omp_get_thread_num()));
}

void require_stage(const std::string& stage, const std::vector<StageTime>& times) {
  std::vector<std::string> names(times.size());
  std::ranges::transform(times, names.begin(), &StageTime::name);
  if (!stage.empty() && std::ranges::count(names, stage) == 0)
    throw InputError(
        fmt::format("--stage {}: this variant has no such stage{}", stage, choices(stage, names)));
}

// Compares the captured run with the baseline, and then a run on an altered input, which a variant gets wrong
// if it remembers or skips its work. Returns the failure, or an empty string.
std::string verify(Fixture& fixture, const CaseKey& key, const Path& folder,
                   const std::function<void()>& run_again) {
  if (key.variant == baseline_variant) return first_failure(fixture.check_alone());
  const CaseKey baseline_key = baseline_of(key);
  const auto baseline = registry().workload(key.workload).load(input_request(baseline_key, folder));
  omp_set_num_threads(1);
  baseline->set_up(registry().variant(key.workload, baseline_variant), baseline_key.parameters);
  const auto solve = [&] {
    Stages unreported;
    omp_set_num_threads(1);
    baseline->poison_output();
    baseline->run(unreported);
    omp_set_num_threads(key.threads);
  };
  const auto compare = [&] {
    if (const std::string failure = first_failure(baseline->check_alone()); !failure.empty())
      return fmt::format("nothing to verify it against, as {} is wrong: {}", baseline_variant, failure);
    baseline->save_output(reference_file(folder));
    fixture.load_reference(reference_file(folder));
    return first_failure(fixture.check_against_reference());
  };
  solve();
  if (std::string failure = compare(); !failure.empty()) return failure;
  baseline->alter_input();
  try {
    solve();
  } catch (const FileFailure&) {
    throw;
  } catch (const InputError&) {
    return "";  // The altered problem has no answer.
  }
  fixture.alter_input();
  run_again();
  const std::string failure = compare();
  return failure.empty() ? "" : "given another input, " + failure;
}

// The program's own stages have no place on a timeline, as it reports only how long they were.
Profile profile_program(const ProfileRequest& request, const Manifest& manifest) {
  constexpr double day_s = 86400;  // A profiler may slow it down many times over.
  guard_memory();
  const PosedProblem problem(manifest, request.key);
  ProgramRecord program = manifest.record();
  program.check = problem.scrutiny();
  Profile outcome{.marks = Case{.program = program}.marks(), .looser_check = problem.looser_check()};
  try {
    JobRunner runner(manifest, request.key, problem.job(), day_s);
    if (manifest.is_resident) runner.run(problem.job());
    if (request.traced) timeline::start_recording();
    for (int k = 0; k < request.runs; ++k) {
      problem.clear();
      const timeline::Range range(range_name(request.key), timeline::Level::Case);
      const RunRecord run = runner.run(problem.job());
      outcome.total_s = run.total_s;
      outcome.stages = run.stages;
    }
    runner.finish(/*grace_s=*/60);
    outcome.failure = first_failure(problem.check());
  } catch (const Unavailable&) {
    throw;
  } catch (const std::exception& error) {
    outcome.failure = error.what();
  }
  outcome.slices = timeline::stop_recording();
  return outcome;
}

}  // namespace

Profile profile(const ProfileRequest& request) {
  const CaseKey& key = request.key;
  if (const Manifest* const program = program_of(key)) return profile_program(request, *program);
  const VariantEntry& variant = registry().variant(key.workload, key.variant);
  const bool on_gpu = uses_gpu(variant.info.needs);
  timeline::set_muted(true);
  timeline::isolate_stage(request.stage);
  if (!request.stage.empty() || (nvtx::has_tool() && !request.keeps_graphs)) timeline::unroll_graphs();
  const ScratchFolder folder;
  if (on_gpu) select_gpu_for(key);
  const auto fixture = registry().workload(key.workload).load(input_request(key, folder.path()));
  omp_set_num_threads(key.threads);
  name_threads();
  fixture->set_up(variant, key.parameters);

  Stages stages;
  const auto run = [&] {
    const Stopwatch watch;
    fixture->run(stages);
    if (on_gpu) gpu::finish();
    const double total_s = watch.seconds();
    return Profile{.total_s = total_s, .stages = stages.collect()};
  };
  const auto poison = [&] {
    fixture->poison_output();
    if (on_gpu) gpu::poison_buffers();
  };
  Profile outcome;
  try {
    require_stage(request.stage, run().stages);
    poison();
    if (request.traced) timeline::start_recording();
    const Capture capture(on_gpu);
    const timeline::Range range(range_name(key), timeline::Level::Case);
    for (int k = 0; k < request.runs; ++k) outcome = run();
  } catch (const InputError&) {
    throw;
  } catch (const Unavailable&) {
    throw;
  } catch (const std::exception& error) {
    outcome.failure = std::string("it threw: ") + error.what();
  }
  outcome.slices = timeline::stop_recording();
  if (outcome.failure.empty()) {
    outcome.failure = verify(*fixture, key, folder.path(), [&] {
      poison();
      run();
    });
  }
  return outcome;
}

std::string to_trace(std::vector<timeline::Slice> slices, const std::string& title) {
  std::ranges::stable_sort(
      slices, {}, [](const timeline::Slice& slice) { return std::pair(slice.start_s, -slice.end_s); });
  Json events = Json::array();
  const auto add_name = [&](const char* kind, std::size_t track, const std::string& name) {
    events.push_back({{"ph", "M"}, {"name", kind}, {"pid", 1}, {"tid", track}, {"args", {{"name", name}}}});
  };
  add_name("process_name", 1, title);
  // Whole nanoseconds keep one slice's end from passing the next one's start.
  const auto nanoseconds = [&](double time_s) { return std::round((time_s - slices[0].start_s) * 1e9); };
  std::map<std::string, std::size_t> tracks;
  for (const timeline::Slice& slice : slices) {
    const auto [track, is_new] = tracks.emplace(slice.track, tracks.size() + 1);
    if (is_new) add_name("thread_name", track->second, slice.track);
    events.push_back({{"ph", "X"},
                      {"name", slice.name},
                      {"cat", slice.track.starts_with("GPU") ? "gpu" : "host"},
                      {"pid", 1},
                      {"tid", track->second},
                      {"ts", nanoseconds(slice.start_s) / 1e3},
                      {"dur", (nanoseconds(slice.end_s) - nanoseconds(slice.start_s)) / 1e3}});
  }
  return to_text(
      {{"otherData", {{"program", "reprise"}}}, {"traceEvents", events}, {"displayTimeUnit", "ns"}});
}

}  // namespace reprise
