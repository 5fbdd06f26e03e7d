// What one child process is asked to do with a case. The command line and result files call such a process a
// "launch"; the code keeps that word for kernels.
#pragma once

#include <optional>
#include <variant>

#include "harness/results/case.hpp"
#include "support/files.hpp"

namespace reprise {

/// The work that is done once for a case, by the first of its processes. That process also records the
/// metrics, and checks that the times are sound.
struct FirstProcess {
  /// The other processes may never be started, so this one takes more than its share of the samples.
  bool may_be_the_only = false;
  bool checks_altered_input = false;  ///< After sampling, it alters the input and verifies the answer again.
  bool previews = false;
  bool energy = false;
  bool operator==(const FirstProcess&) const = default;
};

/// Verifies a variant and takes samples of its time.
struct TimedSampling {
  int samples = 0;    ///< 0 leaves the number to the sampler.
  int processes = 1;  ///< How many processes share the case's time budget.
  std::optional<FirstProcess> first;
  bool operator==(const TimedSampling&) const = default;
};

/// Verifies an outside program and takes samples of its time. The process computes the baseline's answers
/// itself.
struct ProgramSampling {
  Path manifest;
  TimedSampling sampling;
  double timeout_s = 0;  ///< For the program alone.
  bool operator==(const ProgramSampling&) const = default;
};

/// Runs the baseline only to store the answers that other variants are verified against. No time is kept.
struct BaselineAnswer {
  /// The problem's own input, the altered input that exposes a remembered answer, or one after the other.
  enum class Inputs : char { Both, Given, Altered };

  Inputs inputs = Inputs::Both;
  bool operator==(const BaselineAnswer&) const = default;
};

/// Makes the files that the batch command's jobs read under sustained load, and the baseline's answers to
/// them. The case is skipped if the command refuses the problem.
struct CommandAnswer {
  bool operator==(const CommandAnswer&) const = default;
};

/// How the streams of a sustained run share the node. A *device* is one of its GPUs, or else all its cores.
struct NodePlan {
  bool runs_command = false;  ///< Otherwise a job is a run of the variant.
  int devices = 1;
  int threads = 1;  ///< For each device.
  /// With one stream for each device, the jobs in flight are its threads. Otherwise each is a stream, and the
  /// streams that are not needed stay idle.
  int streams_per_device = 1;
  int first_in_flight = 1;  ///< On each device, in the first trial.
  int most_in_flight = 1;
  int most_fixtures = 1;  ///< How many the memory holds, for each device.
  double seconds = 0;
  double search_s = 0;   ///< No trial starts after this time.
  double sampled_s = 0;  ///< The case's time for one job.

  [[nodiscard]] int streams() const { return devices * streams_per_device; }
  bool operator==(const NodePlan&) const = default;
};

/// Does jobs as one of the processes that together load a whole node.
struct SustainedStream {
  int index = 0;  ///< The devices take turns, so the first streams are one for each.
  NodePlan plan;
  Path shared_folder;  ///< It is empty at the start, and the same for all the streams.
  bool operator==(const SustainedStream&) const = default;
};

/// Gathers evidence for check_unseen_time(); none of its times is reported. The process samples the input
/// that it starts with. If that is the problem's own, it then times a first run on the altered input.
struct UnseenTrial {
  bool starts_altered = false;
  int warm_ups = 0;  ///< Runs between the first and the samples, for a variant that learns an input slowly.
  int samples = 1;
  bool operator==(const UnseenTrial&) const = default;
};

/// Only loads the user's files, so that the workload can refuse them.
struct InputTrial {
  bool operator==(const InputTrial&) const = default;
};

/// Runs a variant once and verifies nothing, to learn whether the problem can be done at all.
struct JobTrial {
  bool operator==(const JobTrial&) const = default;
};

struct ProcessTask {
  CaseKey key;
  Path folder;  ///< All cases of a problem share it. It holds the baseline's answer once there is one.
  std::variant<TimedSampling, BaselineAnswer, CommandAnswer, SustainedStream, UnseenTrial, InputTrial,
               JobTrial, ProgramSampling>
      mode;
  bool operator==(const ProcessTask&) const = default;
};

}  // namespace reprise
