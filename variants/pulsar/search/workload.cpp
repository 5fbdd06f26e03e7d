#include "variants/pulsar/search/workload.hpp"

#include <numeric>

#include "harness/results/result_file.hpp"
#include "harness/workload.hpp"
#include "variants/pulsar/parameters.hpp"

namespace reprise::pulsar {
namespace {

const RegisterWorkload<PulsarSearch> registration;

ObservationSpec observation_spec(const InputRequest& request) {
  const Parameters& parameters = request.parameters;
  require_memory(parameters.real("samples") * (parameters.real("channels") + 8),
                 "choose fewer samples or channels");
  return {.samples = parameters.integer("samples"),
          .sample_s = parameters.real("sample_us") / 1e6,
          .channels = parameters.integer("channels"),
          .red_noise = parameters.real("red_noise"),
          .pulsars = {{.frequency_hz = parameters.real("frequency"),
                       .duty = parameters.real("duty"),
                       .snr = snr_of(parameters, parameters.real("samples")),
                       .z = parameters.real("z"),
                       .dm = parameters.real("dm")}},
          .seed = request.seed};
}

std::vector<ParameterSpec> generator_parameters() {
  return of_generator({
      {"samples", "in time", 1048576.0, Numbers::Whole, fewest_time_samples, most_time_samples},
      {"sample_us", "the sampling time, in microseconds", 64.0, Numbers::Real, 1e-3, 1e9},
      {"channels", "1 for a series; more for a filterbank of bytes from 1500 to 1200 MHz", 1.0,
       Numbers::Whole, 1, most_channels},
      {"frequency", "the pulsar's, in Hz", 37.3, Numbers::Real, 1e-9, 1e9},
      duty_parameter(),
      snr_parameter(),
      {"z", "the pulsar's acceleration, as the Fourier bins that it drifts", 0.0, Numbers::Real, -1e6, 1e6},
      {"dm", "the pulsar's dispersion measure in a filterbank", 30.0, Numbers::Real, 0, 1e5},
      {"red_noise", "the step of a random walk, in deviations of one sample", 0.0, Numbers::Real, 0, 100},
  });
}

std::vector<ParameterSpec> dm_parameters() {
  return {{"dm_low", "the first trial DM of a filterbank", 0.0, Numbers::Real, 0, 1e5},
          {"dm_high",
           "the last; auto is 1000, or less in a short observation",
           "auto",
           Numbers::Real,
           0,
           1e5,
           {"auto"}}};
}

Parameters survey(double samples, double channels, double dm_high) {
  return {{{"samples", samples}, {"channels", channels}, {"dm_high", dm_high}}};
}

}  // namespace

std::int64_t PulsarSearch::Output::cells() const {
  return std::transform_reduce(trials.begin(), trials.end(), std::int64_t{0}, std::plus(),
                               std::mem_fn(&TrialRecord::cells));
}

PulsarSearch::Input PulsarSearch::prepare(Observation observation, const SearchSettings& settings) {
  SearchPlan plan(observation, settings);
  std::vector<std::string> notes = plan.notes;
  return {std::move(observation), std::move(plan), std::move(notes)};
}

WorkloadInfo PulsarSearch::info() {
  const auto parameters = joined({generator_parameters(), dm_parameters(), search_parameters()});
  return {.field = "pulsar",
          .description = "finds pulsars in a filterbank, a series or its spectrum",
          .stages = {"upload", "dedisperse", "fft", "normalise", "plane", "sum", "download", "sift"},
          .parameters = parameters,
          .sizes = {{"quick", {survey(1 << 15, 16, 40)}},
                    {"paper", {survey(1 << 20, 64, 40)}},
                    {"large", {survey(1 << 22, 256, 100)}}},
          .inputs = {{"observation", "a PRESTO .dat or .fft, or a SIGPROC .tim or .fil"}}};
}

PulsarSearch::Input PulsarSearch::load(const InputRequest& request) {
  const Parameters& parameters = request.parameters;
  Observation observation = request.files.empty() ? make_observation(observation_spec(request))
                                                  : read_observation(request.files.at("observation"));
  SearchSettings settings = search_settings(parameters);
  if (observation.kind == Observation::Kind::Filterbank)
    settings.dm = {parameters.real("dm_low"),
                   parameters.number("dm_high").value_or(standard_dm_range(observation).high)};
  return prepare(std::move(observation), settings);
}

std::vector<Path> PulsarSearch::generate(const InputRequest& request) {
  const ObservationSpec spec = observation_spec(request);
  const Observation observation = make_observation(spec);
  std::vector<Path> files{request.folder / (spec.channels > 1 ? "pulsar.fil" : "pulsar.tim")};
  write_sigproc(files[0], observation);
  if (spec.channels == 1) {
    files.insert(files.end(), {request.folder / "pulsar.dat", request.folder / "pulsar.inf"});
    write_presto(files[1], observation);
  }
  files.push_back(request.folder / "truth.json");
  write_text_file(
      files.back(),
      to_text({{"parameters", request.parameters}, {"seed", request.seed}, {"snr", spec.pulsars[0].snr}}));
  return files;
}

void PulsarSearch::digest(const Input& input, Digest& digest) {
  const Observation& observation = input.observation;
  digest.add(observation.bytes)
      .add(observation.values)
      .add(observation.channel_mhz)
      .add(observation.sample_s)
      .add(input.plan.dms);
  const SearchSettings& settings = input.plan.settings;
  digest
      .add(std::array{static_cast<int>(settings.algorithm), settings.harmonics, settings.zmax,
                      static_cast<int>(settings.presto_levels)})
      .add(std::array{settings.low_hz, settings.high_hz, settings.sigma.value_or(-1), settings.false_alarms});
}

// Each channel's first eighth changes places with its second: the same kind of noise, and most of the pulses.
void PulsarSearch::alter(Input& input) {
  const int samples = input.observation.samples;
  const auto exchange = [&](auto& values) {
    const int part = samples / 16 * 2;
    for (auto start = values.begin(); start != values.end(); start += samples)
      std::swap_ranges(start, start + part, start + part);
  };
  exchange(input.observation.bytes);
  exchange(input.observation.values);
}

// Each trial's series is written, transformed and normalised, and its plane written and read.
Work PulsarSearch::work(const Input& input) {
  const SearchPlan& plan = input.plan;
  const auto observed =
      static_cast<double>(input.observation.bytes.size() + 4 * input.observation.values.size());
  return {.bytes = observed +
                   plan.trials() * (16.0 * plan.samples + 8.0 * static_cast<double>(plan.sums.shape.cells())),
          .stages = {"dedisperse", "fft", "normalise", "plane", "sum"}};
}

Metrics PulsarSearch::metrics(const Input& input, const Output& output) {
  Metrics metrics{{"trial_dms", input.plan.trials()},
                  {"sigma_used", input.plan.sigma},
                  {"cells_over_threshold", output.cells()},
                  {"false_alarms_expected", input.plan.false_alarms(input.plan.sigma)},
                  {"candidates", output.findings.size()}};
  if (output.findings.empty()) return metrics;
  const Finding& best = output.findings.front();
  metrics.insert({{"best_frequency_hz", best.frequency_hz},
                  {"best_z", best.z},
                  {"best_dm", best.dm},
                  {"best_sigma", best.sigma}});
  return metrics;
}

}  // namespace reprise::pulsar
