// The load of a workload that has no batch command: runs of the variant, one at a time in each process. A
// variant need not be safe in threads, and its runs end by waiting for the whole GPU.
#include <omp.h>

#include <algorithm>
#include <cmath>
#include <deque>

#include "harness/device/gpu.hpp"
#include "harness/machine/placement.hpp"
#include "harness/machine/topology.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/sustain/load.hpp"
#include "harness/run/verified_runs.hpp"
#include "harness/soundness/time_checks.hpp"

namespace reprise {
namespace {

// A copy of the problem, with an input, an output and a variant of its own.
struct ProblemCopy {
  ProblemCopy(std::unique_ptr<Fixture> loaded, Case& record)
      : fixture(std::move(loaded)), runs(*fixture, record) {}

  std::unique_ptr<Fixture> fixture;
  VerifiedRuns runs;
  OutputProbe verified;
  int threads = 0;  // Those for which its variant was set up.
};

class VariantLoad final : public Load {
 public:
  VariantLoad(const ProcessTask& task, Path own_folder, Case& record)
      : task_(task),
        plan_(std::get<SustainedStream>(task.mode).plan),
        own_folder_(std::move(own_folder)),
        record_(record) {}

  Crew prepare(int in_flight) override {
    const int share = std::max(plan_.threads / in_flight, 1);
    threads_ = uses_threads(record_.needs) ? share : 1;
    omp_set_num_threads(share);
    std::optional<FirstTouch> placement;
    if (host_topology().numa_nodes > 1) placement.emplace(parallel_touch(threads_));
    if (copies_.empty()) add_copy();
    const std::size_t wanted = copies_wanted(in_flight);
    while (copies_.size() > wanted) copies_.pop_back();
    while (copies_.size() < wanted) add_copy();
    omp_set_num_threads(threads_);
    for (ProblemCopy& copy : copies_) {
      if (copy.threads != threads_) set_up(copy);
    }
    // The fixtures keep their own arrays, and the variant sees the allocator with which it was sampled.
    return {.workers = 1, .threads = threads_, .keeps_pages = false};
  }

  // A full check between the jobs would be part of the load. So each job only has a few words of its output
  // poisoned and looked at, and conclude() checks the last ones in full.
  void run(const Turn& turn) override {
    ProblemCopy& copy = copies_[turn.number % copies_.size()];
    OutputProbe::poison(copy.fixture->output_bytes());
    timed_as(uses_gpu(record_.needs) ? Activity::Gpu : Activity::Cpu, [&] { copy.runs.timed_run(); });
    if (copy.runs.latest_output().has_poison_unlike(copy.verified))
      throw UnsoundRun("a job was skipped, or left a part of its output unwritten");
  }

  void conclude(double jobs_per_s) override {
    for (ProblemCopy& copy : copies_) copy.runs.verify("in the last job, ");
    ProblemCopy& copy = copies_.front();
    copy.runs.poison();
    copy.runs.timed_run();
    copy.runs.verify("after the last job, ");
    const Path altered = altered_reference_file(task_.folder);
    if (!std::filesystem::exists(altered)) return;
    copy.fixture->alter_input();
    const double unseen_s = copy.runs.timed_run().total_s;
    copy.runs.expect(altered);
    copy.runs.verify("given another input, ");
    const double sampled_s = plan_.sampled_s * std::min(1.0, 1.0 * task_.key.threads / threads_);
    if (const std::string finding = check_sustained_rate(1 / jobs_per_s, sampled_s, unseen_s);
        !finding.empty())
      throw UnsoundRun(finding);
  }

 private:
  void add_copy() {
    const WorkloadEntry& workload = registry().workload(task_.key.workload);
    copies_.emplace_back(workload.load(input_request(task_.key, own_folder_)), record_);
  }

  // Enough that the streams together go through twice the caches before any returns to an input. Each copy
  // costs a set-up, so a very small problem does not get that many.
  [[nodiscard]] std::size_t copies_wanted(int in_flight) const {
    constexpr int most_copies = 32;
    const Work work = copies_.front().fixture->work();
    const double bytes = (work.bytes - work.cacheable_bytes) * in_flight * plan_.devices;
    if (bytes <= 0) return 1;
    const double enough = std::ceil(2 * static_cast<double>(host_topology().cache_bytes) / bytes);
    return static_cast<std::size_t>(
        std::clamp<double>(enough, 1, std::clamp(plan_.most_fixtures / in_flight, 1, most_copies)));
  }

  void set_up(ProblemCopy& copy) const {
    copy.threads = 0;
    copy.fixture->set_up(registry().variant(task_.key.workload, task_.key.variant), task_.key.parameters);
    if (uses_gpu(record_.needs)) gpu::finish();
    copy.runs.poison();
    copy.runs.timed_run();
    copy.runs.expect(reference_file(task_.folder));
    copy.runs.verify("");
    copy.verified = copy.runs.latest_output();
    copy.threads = threads_;
  }

  const ProcessTask& task_;
  const NodePlan& plan_;
  Path own_folder_;
  Case& record_;
  std::deque<ProblemCopy> copies_;
  int threads_ = 1;
};

}  // namespace

std::unique_ptr<Load> variant_load(const ProcessTask& task, const Path& own_folder, Case& record) {
  return std::make_unique<VariantLoad>(task, own_folder, record);
}

}  // namespace reprise
