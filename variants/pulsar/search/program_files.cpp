// The search's input and output as files, and the check of another algorithm against the generator's pulsar.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/npy.hpp"
#include "datasets/formats/observation_file.hpp"
#include "datasets/random.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::pulsar {
namespace {

constexpr std::size_t finding_columns = 4;

bool is_evenly_spaced(const std::vector<double>& mhz) {
  for (std::size_t k = 2; k < mhz.size(); ++k) {
    if (std::abs(mhz[k] - mhz[k - 1] - (mhz[1] - mhz[0])) > 1e-6 * std::abs(mhz[1] - mhz[0])) return false;
  }
  return mhz.size() > 1;
}

void write_observation_file(const PulsarSearch::Input& input, Path& file) {
  const Observation& observation = input.observation;
  if (observation.kind == Observation::Kind::Series) {
    write_presto(file.replace_extension(".dat"), observation);
  } else if (observation.has_bytes() && is_evenly_spaced(observation.channel_mhz)) {
    write_sigproc(file, observation);
  } else {
    throw Unavailable(
        "a program can be given only a series, or a filterbank of up to 8 bits with evenly spaced channels");
  }
}

void write_findings_file(const PulsarSearch::Input& /*input*/, const PulsarSearch::Output& output,
                         const Path& file) {
  std::vector<double> rows;
  for (const Finding& one : output.findings)
    rows.insert(rows.end(), {one.frequency_hz, one.z, one.dm, one.sigma});
  write_npy(file, {output.findings.size(), finding_columns}, rows);
}

// The best first.
std::vector<Finding> read_findings(const Path& file) {
  const HostArray<double> values = read_npy<double>(file, {any_rows, finding_columns});
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError(file.string() + ": holds a value that is not finite");
  std::vector<Finding> findings;
  for (std::size_t at = 0; at < values.size(); at += finding_columns)
    findings.push_back(
        {.frequency_hz = values[at], .z = values[at + 1], .dm = values[at + 2], .sigma = values[at + 3]});
  std::ranges::stable_sort(findings, std::greater(), &Finding::sigma);
  return findings;
}

// A search may report a pulsar at a multiple or a fraction of its frequency, if that sums better.
Checks check_best_finding(const InputRequest& request, const PulsarSearch::Input& input,
                          const PulsarSearch::Output& /*reference*/, const Path& given) {
  const std::vector<Finding> findings = read_findings(given);
  if (findings.empty()) return {{"pulsar_missed", 1, 0, "the input has a pulsar", "there is no candidate"}};
  const Finding& best = findings.front();
  const SearchPlan& plan = input.plan;
  const double pulsar_hz = request.parameters.real("frequency");
  double bins_off = INFINITY;
  for (const double ratio : {1.0, 2.0, 3.0, 4.0, 1 / 2.0, 1 / 3.0, 1 / 4.0})
    bins_off = std::min(bins_off, std::abs(best.frequency_hz / ratio - pulsar_hz) * plan.seconds);
  Checks checks{
      {"frequency_of_best", bins_off, 1 + std::abs(request.parameters.real("z")) / 2,
       "in Fourier bins from the pulsar's, or from up to 4 times or a quarter of it; it may drift by z",
       fmt::format("{} Hz, where the pulsar is at {} Hz", best.frequency_hz, pulsar_hz)}};
  if (input.observation.kind != Observation::Kind::Filterbank) return checks;
  const auto [lowest, highest] = std::ranges::minmax(input.observation.channel_mhz);
  const double pulse_s = request.parameters.real("duty") / pulsar_hz + input.observation.sample_s;
  checks.push_back(
      {"dm_of_best",
       std::abs(best.dm - request.parameters.real("dm")) * dispersion_delay(lowest, highest) / pulse_s, 2,
       "the smearing that its error causes, in widths of the pulse",
       fmt::format("DM {}, where the pulsar is at {}", best.dm, request.parameters.real("dm"))});
  return checks;
}

}  // namespace

ProgramFiles<PulsarSearchWorkload> PulsarSearchWorkload::program_files() {
  return {.inputs = {{{"observation",
                       "a SIGPROC .fil of bytes, or for a series PRESTO's .dat with its .inf beside it",
                       ".fil", /*is_generated=*/true},
                      write_observation_file},
                     {{"dms", "the trial DMs"},
                      [](const Input& input, Path& file) {
                        write_npy(file, {input.plan.dms.size()}, input.plan.dms);
                      }}},
          .outputs = {{{"candidates", "a row for each sifted candidate: frequency in Hz, z, DM and sigma"},
                       write_findings_file}},
          .check =
              [](const Input& input, const Output& reference, const NamedFiles& given) {
                return check_findings(input, reference, read_findings(given.at("candidates")));
              },
          .perturb =
              [](Input& input, double share) {
                const auto rotate = [&](auto& values) {
                  const int samples = input.observation.samples;
                  for (auto start = values.begin(); start != values.end(); start += samples)
                    std::rotate(start, start + static_cast<int>(share * samples), start + samples);
                };
                rotate(input.observation.bytes);
                rotate(input.observation.values);
              },
          .resolve =
              [](const Input& input, Parameters& parameters) {
                parameters.values["sigma"] = input.plan.sigma;
                parameters.values["dm_high"] = input.plan.dms.back();
              },
          .truth = {.output = "candidates",
                    .description = "its best candidate is the generator's pulsar",
                    .withheld = {"frequency", "z", "dm"},
                    .vary =
                        [](Parameters& parameters, std::uint64_t seed) {
                          parameters.values["frequency"] =
                              parameters.real("frequency") * Random(seed, 0, 0).uniform(0.7, 1.3);
                        }},
          .check_truth = check_best_finding};
}

}  // namespace reprise::pulsar
