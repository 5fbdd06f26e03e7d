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

/// Runs the baseline only to store the answers that other variants are verified against. No time is kept.
struct BaselineAnswer {
  /// The problem's own input, the altered input that exposes a remembered answer, or one after the other.
  enum class Inputs : char { Both, Given, Altered };

  Inputs inputs = Inputs::Both;
  bool operator==(const BaselineAnswer&) const = default;
};

/// Repeats the job for a fixed time, as one of the streams that together load a whole node.
struct SustainedStream {
  int index = 0;
  int streams = 1;
  double seconds = 0;
  double sampled_s = 0;  ///< The case's time for one job.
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

struct ProcessTask {
  CaseKey key;
  Path folder;  ///< All cases of a problem share it. It holds the baseline's answer once there is one.
  std::variant<TimedSampling, BaselineAnswer, SustainedStream, UnseenTrial, InputTrial> mode;
  bool operator==(const ProcessTask&) const = default;
};

}  // namespace reprise
