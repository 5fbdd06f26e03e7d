#include "reports/accept/jobs.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reports/compare/ratio.hpp"
#include "support/files.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// A parameter that only one side has is from another release, and counts as "auto".
std::string how_problem_differs(const TenderJob& job, const Parameters& own) {
  const auto text_in = [](const Parameters& parameters, const std::string& name) {
    return parameters.values.contains(name) ? lower_case(parameters.text(name)) : "auto";
  };
  for (const auto& [name, value] : job.problem.values) {
    const bool is_named = job.parameters.values.contains(name);
    if ((is_named || own.values.contains(name)) && text_in(own, name) != text_in(job.problem, name))
      return fmt::format("{}={}, where the job has {}", name, text_in(own, name), text_in(job.problem, name));
  }
  return "";
}

std::string how_input_differs(const TenderJob& job, const Case& one) {
  if (job.inputs.size() != one.key.inputs.size())
    return job.inputs.empty() ? "it read files, where the job's input is generated"
                              : "it did not read the job's files";
  if (job.inputs.empty() && one.key.seed != seed_of_jobs)
    return fmt::format("it has the seed {}", one.key.seed);
  // That digest is of what the workload read, so it holds whatever else the files' folder has.
  if (!job.input_digest.empty() && one.input_digest == job.input_digest) return "";
  for (const auto& [name, input] : job.inputs) {
    if (!read_as_input(one.key, name, input))
      return fmt::format("its input '{}' is not the job's file", name);
  }
  if (!job.input_digest.empty())
    return fmt::format("its input's digest is {}, and the spec's {}", one.input_digest, job.input_digest);
  return "";
}

std::string why_no_rate(const TenderJob& job, const Case& one, double least_sustain_s) {
  if (one.status != Status::Passed)
    return fmt::format("it has the status {}: {}", to_string(one.status), one.reason);
  if (std::string difference = how_input_differs(job, one); !difference.empty()) return difference;
  if (job.workload_version && one.workload_version != *job.workload_version)
    return fmt::format("its workload is version {}, and this release's is {}", one.workload_version,
                       *job.workload_version);
  if (one.checks.empty()) return "its answer has no checks";
  if (!one.is_timed()) return "it has no time";
  if (one.scrutiny() > job.check)
    return fmt::format("its check is '{}', which is looser than the job's '{}'", to_string(one.scrutiny()),
                       to_string(job.check));
  if (one.program) return "";
  if (!one.sustained || one.sustained->jobs_per_s <= 0) return "it has no sustained run";
  if (one.sustained->method == SustainMethod::OneAtATime) return "its sustained run is by the older method";
  if (!one.sustained->speed) return "its sustained run has no curve to confirm its rate";
  if (const double seconds = one.sustained->seconds.value_or(0); seconds < 0.999 * least_sustain_s)
    return fmt::format("it was sustained for {:g} s, and the spec asks for {:g}", seconds, least_sustain_s);
  return "";
}

JobRate rate_in(const TenderJob& job, const Case& one, const TimingNoise& noise) {
  const auto& run = one.sustained;
  const NoisyTime time = run ? time_for_each_job(*run) : noise.of(one, one.total);
  const double factor = std::exp(time.margin.value_or(margin_of_one_sample));
  const double per_hour = 3600 / time.seconds;
  JobRate rate{.measured = &one,
               .per_hour = {.value = per_hour, .low = per_hour / factor, .high = per_hour * factor},
               .latency_s = run ? run->latency_p99_s : std::ranges::max(one.total.samples)};
  rate.meets_deadline = !job.deadline_s || (rate.latency_s && *rate.latency_s <= *job.deadline_s);
  return rate;
}

}  // namespace

bool read_as_input(const CaseKey& key, const std::string& name, const InputFile& wanted) {
  const auto part_of = [](const InputFile& input) {
    return lower_case(split_file_part(Path(input.file).filename()).part);
  };
  const auto own = key.inputs.find(name);
  return own != key.inputs.end() && part_of(own->second) == part_of(wanted) &&
         (wanted.digest.empty() || own->second.digest == wanted.digest);
}

JobRate rate_of(const TenderJob& job, const Machine& machine, const Catalogue& catalogue,
                double least_sustain_s) {
  const TimingNoise noise(machine.cases);
  JobRate best{.why_not = "the result has no case of " + job.workload};
  std::vector<std::string> ports_left_out;
  int nearness = 0;  // Of the case that `why_not` speaks of.
  const auto explain = [&](int own, const std::string& reason) {
    if (own > nearness) best.why_not = reason;
    nearness = std::max(nearness, own);
  };
  for (const Case& one : machine.cases) {
    if (one.key.workload != job.workload || one.key.multiprocessors()) continue;
    if (const std::string other = how_problem_differs(job, catalogue.problem_parameters(one.key));
        !other.empty()) {
      explain(1, fmt::format("its {} has {}", job.workload, other));
    } else if (const std::string reason = why_no_rate(job, one, least_sustain_s); !reason.empty()) {
      const std::string clause = fmt::format("{} does not count, as {}", one.key.variant, reason);
      explain(one.status == Status::Skipped ? 2 : 3, clause);
      if (one.program) ports_left_out.push_back(clause);
    } else if (const JobRate rate = rate_in(job, one, noise);
               best.measured == nullptr || std::pair(rate.meets_deadline, rate.per_hour.value) >
                                               std::pair(best.meets_deadline, best.per_hour.value)) {
      best = rate;
      nearness = 4;
    }
  }
  best.ports_left_out = std::move(ports_left_out);
  return best;
}

std::vector<JobRate> rates_of(const std::vector<TenderJob>& jobs, const Machine& machine,
                              const Catalogue& catalogue, double least_sustain_s) {
  std::vector<JobRate> rates;
  rates.reserve(jobs.size());
  for (const TenderJob& job : jobs) rates.push_back(rate_of(job, machine, catalogue, least_sustain_s));
  return rates;
}

double whole_nodes(double load) { return std::max(1.0, std::ceil(load - 1e-9)); }

std::optional<Estimate> load_of(const std::vector<TenderJob>& jobs, const std::vector<JobRate>& rates) {
  Estimate load;
  for (std::size_t k = 0; k < jobs.size(); ++k) {
    if (rates[k].measured == nullptr) return std::nullopt;
    load.value += jobs[k].per_hour / rates[k].per_hour.value;
    load.low += jobs[k].per_hour / rates[k].per_hour.high;
    load.high += jobs[k].per_hour / rates[k].per_hour.low;
  }
  return load;
}

double counted_watts(const std::vector<TenderJob>& jobs, const std::vector<JobRate>& rates) {
  const std::optional<Estimate> load = load_of(jobs, rates);
  double watts = 0;
  for (std::size_t k = 0; load && k < jobs.size(); ++k) {
    if (const auto& run = rates[k].measured->sustained)
      watts += jobs[k].per_hour / 3600 / load->value * (run->gpu_j.value_or(0) + run->cpu_j.value_or(0));
  }
  return watts;
}

}  // namespace reprise
