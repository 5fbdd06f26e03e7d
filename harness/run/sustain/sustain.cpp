#include "harness/run/sustain/sustain.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "harness/batch/workers.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/plan.hpp"
#include "harness/run/problem.hpp"
#include "harness/run/runner.hpp"
#include "harness/run/suspension.hpp"
#include "harness/run/sustain/command_files.hpp"
#include "harness/run/sustain/deadline.hpp"
#include "harness/run/sustain/node_figures.hpp"
#include "harness/run/worker.hpp"
#include "support/job_limits.hpp"
#include "support/scratch.hpp"

namespace reprise {
namespace {

// How many copies of the case fit into each device's share of the memory, and into a GPU's own. Beside what
// the case's first run used, a copy holds the reference, and a command's job holds idle pages.
int copies_that_fit(const Case& passed, const NodePlan& plan, const MachineRecord& machine,
                    double memory_bytes) {
  constexpr double usable_share = 0.75;
  constexpr double context_bytes = 6e8;
  const double host_bytes = (plan.runs_command ? 3.0 : 2.0) * static_cast<double>(passed.peak_host_bytes);
  double copies = memory_bytes / plan.devices / std::max(host_bytes, 1.0);
  for (const GpuRecord& gpu : uses_gpu(passed.needs) ? machine.gpus : std::vector<GpuRecord>{}) {
    copies = std::min(copies, static_cast<double>(gpu.memory_bytes) /
                                  (static_cast<double>(passed.peak_device_bytes) + context_bytes));
  }
  return static_cast<int>(std::clamp(usable_share * copies, 1.0, 1e6));
}

// All cases of a problem share the answer, and so they share a refusal too.
std::string why_command_cannot_run(const CaseKey& key, const Path& folder, double timeout_s) {
  if (key.multiprocessors()) return "it cannot be confined to a part of a GPU";
  const Path verdict = CommandFiles(folder).verdict();
  if (!std::filesystem::exists(verdict)) {
    // A job of the command may solve several times.
    const Case answer = measure_in_child({.key = baseline_of(key), .folder = folder, .mode = CommandAnswer{}},
                                         4 * answer_timeout(key, timeout_s));
    make_folder(verdict.parent_path());
    write_text_file(verdict, answer.status == Status::Passed ? "" : answer.reason);
  }
  return read_text_file(verdict);
}

JobKind choose_job(Case& passed, const Path& folder, double timeout_s) {
  const CommandHook& command = registry().workload(passed.key.workload).command;
  if (!command.takes(!passed.key.inputs.empty())) return JobKind::VariantRun;
  if (const std::string reason = why_command_cannot_run(passed.key, folder, timeout_s); !reason.empty()) {
    passed.notes.push_back("the sustained jobs are the variant's runs, and not the batch command's: " +
                           reason);
    return JobKind::VariantRun;
  }
  return std::ranges::count(command.thread_safe_variants, passed.key.variant) > 0 ? JobKind::ThreadSafeCommand
                                                                                  : JobKind::Command;
}

std::vector<Case> run_streams(const Case& passed, const Path& folder, const NodePlan& plan,
                              double timeout_s) {
  const ScratchFolder shared(folder);
  std::vector<ProcessTask> tasks;
  for (int index = 0; index < plan.streams(); ++index) {
    tasks.push_back({.key = passed.key,
                     .folder = folder,
                     .mode = SustainedStream{.index = index, .plan = plan, .shared_folder = shared.path()}});
    if (uses_gpu(passed.needs)) tasks.back().key.device = index % plan.devices;
  }
  // The first job warms up, one may span each end of the run, and a last one is verified. Each may have only
  // one of the case's threads.
  const double jobs_s = 4 * plan.sampled_s * passed.key.threads;
  return measure_in_children(tasks, timeout_s + jobs_s + plan.search_s + 2 * plan.seconds, tasks.size());
}

Case under_load(Case passed, const Path& folder, const NodePlan& plan, const MachineRecord& machine,
                double timeout_s) {
  std::vector<Case> streams;
  without_suspension([&] {
    streams = run_streams(passed, folder, plan, timeout_s);
    return std::ranges::max(
        streams, {}, [](const Case& one) { return std::pair(one.status == Status::Wrong, one.failed()); });
  });
  add_streams(passed, streams, machine.ceilings);
  return passed;
}

}  // namespace

NodePlan plan_node(const Case& passed, JobKind kind, double seconds, const MachineRecord& machine,
                   double memory_bytes) {
  const bool on_gpus = uses_gpu(passed.needs);
  if (on_gpus && machine.gpus.empty())
    throw std::runtime_error("--sustain needs the list of GPUs, but the probe of this machine found none");
  const int threads = std::max(machine.ceilings.host.threads, 1);
  NodePlan plan{.runs_command = kind != JobKind::VariantRun,
                .devices = on_gpus ? static_cast<int>(machine.gpus.size()) : 1,
                .seconds = seconds,
                .sampled_s = passed.total.median};
  plan.threads = std::max(threads / plan.devices, 1);
  plan.most_fixtures = copies_that_fit(passed, plan, machine, memory_bytes);
  const int as_in_batch = default_workers(threads, plan.devices) / plan.devices;
  if (kind == JobKind::ThreadSafeCommand) {
    plan.most_in_flight = crew_within(memory_bytes / plan.devices, as_in_batch, plan.threads).workers;
    plan.first_in_flight = plan.most_in_flight;
  } else {
    // Processes take turns on a GPU, so a few of them already hide all that can be hidden.
    constexpr int most_on_a_gpu = 16;
    plan.most_in_flight =
        std::min(on_gpus ? std::min(as_in_batch, most_on_a_gpu) : as_in_batch, plan.most_fixtures);
    plan.first_in_flight = on_gpus ? 1 : plan.most_in_flight;
    plan.streams_per_device = plan.most_in_flight;
  }
  // A search is not begun if one job of its first trial would outlast it.
  const double search_s = std::max(2 * seconds, 2.0);
  const double job_s = plan.sampled_s * (on_gpus ? 1 : passed.key.threads);
  plan.search_s = job_s < search_s ? search_s : 0;
  return plan;
}

void sustain(Case& passed, const Path& folder, double seconds, const MachineRecord& machine,
             double timeout_s) {
  const JobKind kind = choose_job(passed, folder, timeout_s);
  const NodePlan plan = plan_node(passed, kind, seconds, machine, memory_limit());
  const RunUnderLoad run = [&](const NodePlan& own) {
    return under_load(passed, folder, own, machine, timeout_s);
  };
  const double deadline_s = passed.key.deadline_s().value_or(0);
  passed = deadline_s > passed.median_s() ? sustain_within(deadline_s, plan, run) : run(plan);
}

}  // namespace reprise
