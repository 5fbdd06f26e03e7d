// A buyer's own jobs, and the rate at which a node does each.
#pragma once

#include "reports/common/catalogue.hpp"
#include "reports/common/machines.hpp"

namespace reprise {

struct TenderJob {
  std::string name;
  std::string workload;
  Parameters parameters;  ///< As the spec gives them.
  /// All parameters of its problem, with their defaults. A case has done the job only if it has just these.
  Parameters problem;
  std::map<std::string, InputFile> inputs;  ///< A digest is empty if the file was not at hand.
  std::string input_digest;                 ///< That of a case, if the spec gives it.
  std::optional<int> workload_version;      ///< This release's, if it has the workload.
  Scrutiny check = Scrutiny::Full;          ///< The loosest that a port may have had.
  std::string one_job;                      ///< What `per_hour` counts, such as "one run, in memory".
  double per_hour = 0;
  std::optional<double> deadline_s;
};

/// The seed of every generated job.
constexpr std::uint64_t seed_of_jobs = 1;

/// Whether the case read the `wanted` file as its input `name`, whatever the node has called that file. The
/// contents must be the same, if their digest is known, and so must the part, as in "mosaic.fits[3]".
bool read_as_input(const CaseKey& key, const std::string& name, const InputFile& wanted);

struct JobRate {
  const Case* measured = nullptr;  ///< It is null if no case gives the job a rate.
  std::string why_not;
  std::vector<std::string> ports_left_out;  ///< A clause on each program of its workload that gives no rate.
  Estimate per_hour;
  /// The 99th percentile on a full node, or a port's slowest run.
  std::optional<double> latency_s;
  bool meets_deadline = true;

  [[nodiscard]] bool is_port() const { return measured != nullptr && measured->program; }
};

/// The highest rate of the cases that did the job, among those that meet its deadline if any does. A built-in
/// variant needs a sustained run of `least_sustain_s` or more. A port's rate is that of one job at a time.
JobRate rate_of(const TenderJob& job, const Machine& machine, const Catalogue& catalogue,
                double least_sustain_s);

/// The rate of each job, in order.
std::vector<JobRate> rates_of(const std::vector<TenderJob>& jobs, const Machine& machine,
                              const Catalogue& catalogue, double least_sustain_s);

/// A load, rounded up.
double whole_nodes(double load);

/// How many nodes with these rates the jobs keep busy. It is empty if one of them has no rate.
std::optional<Estimate> load_of(const std::vector<TenderJob>& jobs, const std::vector<JobRate>& rates);

/// What the energy counters see of a node that is full of these jobs. It is 0 if one of them has no rate.
double counted_watts(const std::vector<TenderJob>& jobs, const std::vector<JobRate>& rates);

}  // namespace reprise
