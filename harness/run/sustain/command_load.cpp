// The load of a workload that has a batch command: that command's own jobs, from files to files.
#include "harness/fixture.hpp"
#include "harness/machine/topology.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/sustain/solution_judge.hpp"
#include "harness/run/verified_runs.hpp"
#include "support/job_limits.hpp"

namespace reprise {
namespace {

class CommandLoad final : public Load {
 public:
  CommandLoad(const ProcessTask& task, Path own_folder, Case& record)
      : task_(task),
        stream_(std::get<SustainedStream>(task.mode)),
        own_folder_(std::move(own_folder)),
        record_(record),
        files_(task.folder),
        command_(registry().workload(task.key.workload).command.open(input_request(task.key, task.folder))),
        parts_(command_->parts()),
        copies_(CommandFiles::copies_of(parts_, host_topology().cache_bytes)) {}

  Crew prepare(int in_flight) override {
    const NodePlan& plan = stream_.plan;
    const int streams_on_device = plan.streams_per_device == 1 ? 1 : in_flight;
    const int streams = plan.devices * streams_on_device;
    first_copy_ = static_cast<std::size_t>(stream_.index) * copies_ / streams;
    const Crew crew = crew_within(memory_limit() / streams, in_flight / streams_on_device,
                                  std::max(plan.threads / streams_on_device, 1));
    for (int worker = 0; worker < crew.workers; ++worker) {
      std::filesystem::remove_all(out_folder(worker));  // A round that ran out of memory may have left files.
      make_folder(out_folder(worker));
    }
    return crew;
  }

  [[nodiscard]] double jobs_per_run() const override { return 1.0 / static_cast<double>(parts_.size()); }

  void run(const Turn& turn) override {
    const Stopwatch watch;
    const std::size_t part = turn.number % parts_.size();
    const auto copy = static_cast<int>((first_copy_ + turn.number / parts_.size()) % copies_);
    SolutionJudge judge(files_, verified_, part, turn.phase);
    try {
      command_->run({.inputs = files_.in_copy(copy, parts_[part]),
                     .out_folder = out_folder(turn.worker),
                     .variant = registry().variant(task_.key.workload, task_.key.variant),
                     .parameters = task_.key.parameters,
                     .device = task_.key.device,
                     .observer = judge});
    } catch (const InputError& error) {
      require_sound(judge, /*has_failed=*/true);
      // The command did this job with the baseline, and the variant has done no wrong.
      throw FileFailure(error.what());
    }
    require_sound(judge, /*has_failed=*/false);
    if (turn.phase == Turn::Phase::Timed) verified_.earn(watch.seconds());
  }

  // That bounds the use of the disk, and each job makes a new file as it does in a batch.
  void clear_up(const Turn& turn) override {
    for (const Path& output : std::filesystem::directory_iterator(out_folder(turn.worker)))
      std::filesystem::remove(output);
  }

 private:
  [[nodiscard]] Path out_folder(int worker) const { return own_folder_ / std::to_string(worker); }

  void require_sound(const SolutionJudge& judge, bool has_failed) {
    if (!judge.failed_checks().empty()) {
      const std::scoped_lock lock(recording_);
      record_.checks = judge.failed_checks();
    }
    judge.require_sound(has_failed);
  }

  const ProcessTask& task_;
  const SustainedStream& stream_;
  Path own_folder_;
  std::mutex recording_;
  Case& record_;
  CommandFiles files_;
  std::unique_ptr<BatchCommand> command_;
  CommandFiles::Parts parts_;
  int copies_;
  std::size_t first_copy_ = 0;  // The streams start at different copies.
  VerifiedSolutions verified_;
};

}  // namespace

std::unique_ptr<Load> command_load(const ProcessTask& task, const Path& own_folder, Case& record) {
  return std::make_unique<CommandLoad>(task, own_folder, record);
}

}  // namespace reprise
