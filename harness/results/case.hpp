// What a result file says of one case, which is one variant run on one problem. docs/results.md and
// results/schema.json describe each field.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "harness/results/counters.hpp"
#include "harness/results/statistics.hpp"
#include "harness/results/values.hpp"
#include "support/metrics.hpp"
#include "support/parameters.hpp"

namespace reprise {

/// An unsound case may have the right answer, but its time cannot be believed.
enum class Status : char { Passed, Wrong, Unsound, Crashed, TimedOut, Skipped };

std::string to_string(Status status);

/// The least time in which the machine's ceilings allow a case's work to be done.
struct Floor {
  double seconds = 0;
  std::string bound;      ///< "memory", "arithmetic", "transfers" or "launch".
  double measured_s = 0;  ///< The median time of the stages that do the work.
};

/// On the warm clock, but for `cold_over_serial`.
struct Speedup {
  std::optional<double> over_serial;
  std::optional<double> over_best_cpu;
  std::string best_cpu;
  std::optional<double> cold_over_serial;
};

/// The joules that one run uses. A counter that is missing or unreadable gives no figure.
struct Energy {
  std::optional<double> gpu_j;
  std::optional<double> cpu_j;
  double window_s = 0;  ///< How long the counters were watched.
};

/// Two of these are equal whatever their folders are, because a result does not keep those.
struct InputFile {
  std::string file;
  std::string digest;
  bool operator==(const InputFile& other) const;
  bool operator<(const InputFile& other) const;
};

/// The parameter that confines any GPU variant to a part of the GPU. A case that has the whole GPU lacks it.
inline constexpr const char* multiprocessors_parameter = "gpu_multiprocessors";
/// The parameter that bounds the latency of a sustained run. A case that fills the node freely lacks it.
inline constexpr const char* deadline_parameter = "sustain_deadline_s";

/// What was asked for. Two cases with equal keys are the same measurement.
struct CaseKey {
  std::string workload;
  std::string variant;
  Parameters parameters;
  std::uint64_t seed = 0;
  std::map<std::string, InputFile> inputs;
  int threads = 1;
  int device = 0;

  /// The number of multiprocessors to which the case is confined, if it is.
  [[nodiscard]] std::optional<int> multiprocessors() const;
  [[nodiscard]] std::optional<double> deadline_s() const;
  bool operator==(const CaseKey&) const = default;
  bool operator<(const CaseKey& other) const;
};

struct StageTiming {
  std::string name;
  Timing timing;
  std::optional<SweepPoint> sweep_point;  ///< Set if the stage is one point of a sweep.
};

struct TimeSeries {
  std::vector<double> seconds;  ///< From the start of the run.
  std::vector<double> values;
};

/// What a sustained run repeated. Figures of different methods are not comparable. The later a method is
/// here, the nearer it is to what a user of the node gets.
enum class SustainMethod : char {
  OneAtATime,  ///< Earlier releases: one job at a time on each GPU, always on the same input.
  Variant,     ///< The variant's run, with as many in flight as fill the node.
  Command,     ///< The batch command's job, from files to files, with as many in flight as fill the node.
};

/// The part of a node that keeps its rate from being higher. The link joins the host to a GPU.
enum class NodeLimit : char { Files, Host, Link, Gpu };

std::string to_string(SustainMethod method);
std::string to_string(NodeLimit limit);

/// The throughput of a whole node. A stream is one of the processes that share the jobs.
struct SustainedRun {
  double jobs_per_s = 0;  ///< The sum over all streams.
  SustainMethod method = SustainMethod::OneAtATime;
  std::optional<NodeLimit> limit;
  std::optional<int> jobs_in_flight;  ///< On the whole node.
  std::optional<int> job_parts;       ///< Into how many a job is split. Each counts as one in flight.
  std::optional<double> latency_median_s;
  std::optional<double> latency_p99_s;
  std::optional<int> streams;
  std::optional<double> seconds;  ///< How long the load was held.
  std::optional<double> gpu_j;    ///< For each job.
  std::optional<double> cpu_j;    ///< For each job.
  /// The fraction by which the last quarter of the run is below the first, on the GPU where it falls most.
  std::optional<double> speed_fall;
  std::optional<double> clock_fall;
  /// On a node with several GPUs: the slowest one's number, and its rate divided by the median GPU's.
  std::optional<int> slowest_gpu;
  std::optional<double> slowest_gpu_share;
  std::optional<TimeSeries> speed;      ///< In jobs a second, summed over the streams.
  std::optional<TimeSeries> clock_mhz;  ///< The mean over the GPUs.
};

/// The time of a run, and the part of it that the stages of the workload's Work took.
struct RunTime {
  double total_s = 0;
  double work_s = 0;
};

enum class Clock : char { Warm, Cold };

/// How closely an answer was checked.
enum class Scrutiny : char {
  Full,     ///< All of the output was held to the baseline's.
  Partial,  ///< A part of it was, and the rest was not given.
  Truth,    ///< It was held only to what the generator put into the input.
};

std::string to_string(Clock clock);
std::string to_string(Scrutiny scrutiny);

/// The outside program that a case ran.
struct ProgramRecord {
  std::string manifest;       ///< The file's name, without its folder. Nothing is ever run because of it.
  Clock clock = Clock::Cold;  ///< That of the case's total time. A whole process has no warm one.
  Scrutiny check = Scrutiny::Full;
  std::vector<std::string> outputs;
  std::string version;
  std::string digest;
  bool operator==(const ProgramRecord&) const = default;
};

struct Case {
  CaseKey key;
  int workload_version = 1;
  Needs needs = Needs::OneThread;
  bool tuned = false;  ///< The variant is the best that we can do on its processor, and so ends a ladder.
  std::optional<ProgramRecord> program;
  std::string input_digest;
  Status status = Status::Skipped;
  std::string reason;
  Checks checks;
  std::vector<std::string> notes;

  // Only a passed case has the fields below.
  double setup_s = 0;
  std::optional<Timing> cold;  ///< Set-up plus the first run, with one sample from each process.
  Timing total;
  std::vector<StageTiming> stages;
  std::vector<int> processes;     ///< For each sample, the number of the process that took it.
  std::optional<RunTime> unseen;  ///< The first run on the altered input.
  std::uint64_t peak_host_bytes = 0;
  std::uint64_t peak_device_bytes = 0;
  Work work;
  Metrics metrics;
  std::optional<Energy> energy;
  std::optional<Floor> floor;
  std::optional<Speedup> speedup;
  std::optional<SustainedRun> sustained;
  std::optional<CaseCounters> counters;
  std::vector<Series> series;
  std::vector<Preview> previews;

  [[nodiscard]] bool failed() const { return status != Status::Passed && status != Status::Skipped; }
  /// The clock of `total`. Times on different clocks are never set against each other.
  [[nodiscard]] Clock clock() const { return program ? program->clock : Clock::Warm; }
  [[nodiscard]] Scrutiny scrutiny() const { return program ? program->check : Scrutiny::Full; }
  /// Whether its total is a warm time for the whole job, so that it may stand for the best of a machine.
  [[nodiscard]] bool is_like_for_like() const {
    return clock() == Clock::Warm && scrutiny() == Scrutiny::Full;
  }
  /// What follows its variant's name wherever that is shown, such as " (whole process)". It is empty if the
  /// case is like for like.
  [[nodiscard]] std::string marks() const;
  /// Whether the case passed and all of its samples are above 0, so that it can stand in a ratio.
  [[nodiscard]] bool is_timed() const;
  /// How many processes have timed a passed case.
  [[nodiscard]] int process_count() const;
  /// The total time that the samples give, whatever summary of them a file has stored.
  [[nodiscard]] double median_s() const { return summarise(total.samples, processes).median; }
  /// Adds up the named stages sample by sample. The name "total" stands for the whole run. The result is
  /// empty if the case lacks one of them.
  [[nodiscard]] std::optional<Timing> time_of(const std::vector<std::string>& names) const;
  /// The median time of the stages that do the work, or of the whole run if the case lacks one of them.
  [[nodiscard]] double work_s() const { return time_of(work.stages).value_or(total).median; }
};

/// Adds to a passed case the samples that another process took of the same case.
void pool_samples(Case& pooled, const Case& further);

/// Summarises the samples of pooled cases afresh, with all that follows from that. A stored summary may have
/// weighted each process by its number of samples.
void summarise_pooled(std::vector<Case>& cases);

/// Gives every passed case its speedups in total time over the passed CPU cases that had the same input. A
/// whole process gets only the one on the cold clock.
void assign_speedups(std::vector<Case>& cases);

}  // namespace reprise
