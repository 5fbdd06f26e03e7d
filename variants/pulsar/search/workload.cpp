#include "variants/pulsar/search/workload.hpp"

#include <numeric>

#include "datasets/formats/observation_file.hpp"
#include "datasets/generators/radio_interference.hpp"
#include "harness/results/json.hpp"
#include "harness/workload.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/search/command.hpp"

namespace reprise::pulsar {
namespace {

const RegisterWorkload<PulsarSearchWorkload, PulsarSearch> search_workload{{
    .notes = [](const PulsarSearch::Input& input) { return input.plan.notes; },
    .metrics = PulsarSearchWorkload::metrics,
    .command = {.open = open_search_command,
                .thread_safe_variants = {"cpu-tuned", "cuda-tuned"},
                .job = "one observation, from files to files"},
    .program_files = PulsarSearchWorkload::program_files,
}};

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

Observation generated_observation(const InputRequest& request) {
  Observation observation = make_observation(observation_spec(request));
  add_interference(observation, request.parameters.integer("interference"), request.seed);
  return observation;
}

std::vector<ParameterSpec> generator_parameters() {
  return generator_only({
      {.name = "samples",
       .description = "in time",
       .default_value = 1048576.0,
       .numbers = Numbers::Whole,
       .low = fewest_time_samples,
       .high = most_time_samples},
      {.name = "sample_us",
       .description = "the sampling time, in microseconds",
       .default_value = 64.0,
       .numbers = Numbers::Real,
       .low = 1e-3,
       .high = 1e9},
      {.name = "channels",
       .description = "1 for a series; more for a filterbank of bytes from 1500 to 1200 MHz",
       .default_value = 1.0,
       .numbers = Numbers::Whole,
       .low = 1,
       .high = most_channels},
      {.name = "frequency",
       .description = "the pulsar's, in Hz",
       .default_value = 37.3,
       .numbers = Numbers::Real,
       .low = 1e-9,
       .high = 1e9},
      duty_parameter(),
      snr_parameter(),
      {.name = "z",
       .description = "the pulsar's acceleration, as the Fourier bins that it drifts",
       .default_value = 0.0,
       .numbers = Numbers::Real,
       .low = -1e6,
       .high = 1e6},
      {.name = "dm",
       .description = "the pulsar's dispersion measure in a filterbank",
       .default_value = 30.0,
       .numbers = Numbers::Real,
       .low = 0,
       .high = 1e5},
      {.name = "red_noise",
       .description = "the step of a random walk, in deviations of one sample",
       .default_value = 0.0,
       .numbers = Numbers::Real,
       .low = 0,
       .high = 100},
      {.name = "interference",
       .description =
           "bursts, dropouts and loud stretches, of each; any also brings unequal and bad channels",
       .default_value = 0.0,
       .numbers = Numbers::Whole,
       .low = 0,
       .high = 10000},

  });
}

std::vector<ParameterSpec> dm_parameters() {
  return {{.name = "dm_low",
           .description = "the first trial DM of a filterbank",
           .default_value = 0.0,
           .numbers = Numbers::Real,
           .low = 0,
           .high = 1e5},
          {.name = "dm_high",
           .description = "the last; auto is 1000, or less in a short observation",
           .default_value = "auto",
           .numbers = Numbers::Real,
           .low = 0,
           .high = 1e5,
           .words = {"auto"}}};
}

Parameters survey(double samples, double channels, double dm_high, double interference = 0) {
  Parameters size{{{"samples", samples}, {"channels", channels}, {"dm_high", dm_high}}};
  if (interference > 0) size.values["interference"] = interference;
  return size;
}

}  // namespace

WorkloadInfo PulsarSearchWorkload::info() {
  const ParameterSpec cleaning =
      choice("cleaning", "whether interference is masked and the channels are levelled first", {"yes", "no"});
  const auto parameters =
      concatenate({generator_parameters(), dm_parameters(), {cleaning}, search_parameters()});
  return {.field = "pulsar",
          .description = "finds pulsars in a filterbank, a series or its spectrum",
          .version = 2,
          .stages = {"upload", "clean", "dedisperse", "fft", "normalise", "plane", "sum", "download", "sift"},
          .parameters = parameters,
          .sizes = {{"quick", {survey(1 << 15, 16, 40)}},
                    {"paper", {survey(1 << 20, 64, 40)}},
                    {"large", {survey(1 << 22, 256, 100, /*interference=*/20)}}},
          .inputs = {{"observation", "a PRESTO .dat or .fft, or a SIGPROC .tim or .fil"}}};
}

PulsarSearch::Input PulsarSearchWorkload::load(const InputRequest& request) {
  Observation observation = request.files.empty() ? generated_observation(request)
                                                  : read_observation(request.files.at("observation"));
  const SearchSettings settings = workload_settings(request.parameters, observation);
  return prepare(std::move(observation), settings);
}

std::vector<Path> PulsarSearchWorkload::generate(const InputRequest& request) {
  const ObservationSpec spec = observation_spec(request);
  std::vector<Path> files = spec.channels > 1
                                ? request.paths_for({"pulsar.fil", "truth.json"})
                                : request.paths_for({"pulsar.tim", "pulsar.dat", "pulsar.inf", "truth.json"});
  const Observation observation = generated_observation(request);
  write_sigproc(files[0], observation);
  if (spec.channels == 1) write_presto(files[1], observation);
  write_text_file(
      files.back(),
      to_text({{"parameters", request.parameters}, {"seed", request.seed}, {"snr", spec.pulsars[0].snr}}));
  return files;
}

void PulsarSearchWorkload::digest(const Input& input, Digest& digest) {
  const Observation& observation = input.observation;
  digest.add(observation.bytes)
      .add(observation.values)
      .add(observation.channel_mhz)
      .add(observation.sample_s)
      .add(input.plan.dms);
  const SearchSettings& settings = input.plan.settings;
  digest.add(static_cast<int>(input.plan.cleans))
      .add(std::array{static_cast<int>(settings.algorithm), settings.harmonics, settings.zmax,
                      static_cast<int>(settings.presto_levels)})
      .add(std::array{settings.low_hz, settings.high_hz, settings.sigma.value_or(-1), settings.false_alarms});
}

// Each channel's first eighth changes places with its second: the same kind of noise, and most of the pulses.
// Then all samples move by two, which is one bin of a spectrum, so that no part stays as it was.
void PulsarSearchWorkload::alter(Input& input) {
  const int samples = input.observation.samples;
  const auto exchange = [&](auto& values) {
    const int part = samples / 16 * 2;
    for (auto start = values.begin(); start != values.end(); start += samples) {
      std::swap_ranges(start, start + part, start + part);
      std::shift_left(start, start + samples, 2);
    }
  };
  exchange(input.observation.bytes);
  exchange(input.observation.values);
}

// The cleaning must see every sample before any is dedispersed. Each trial's series is written, transformed
// and normalised, and its plane written and read.
Work PulsarSearchWorkload::work(const Input& input) {
  const SearchPlan& plan = input.plan;
  const auto observed =
      static_cast<double>(input.observation.bytes.size() + 4 * input.observation.values.size());
  const double of_trials =
      plan.trials() * (16.0 * plan.samples + 8.0 * static_cast<double>(plan.sums.shape.cells()));
  Work work{.bytes = (plan.cleans ? 2 : 1) * observed + of_trials,
            .stages = {"dedisperse", "fft", "normalise", "plane", "sum"},
            .cacheable_bytes = (plan.cleans ? observed : 0) + of_trials};
  if (plan.cleans) work.stages.insert(work.stages.begin(), "clean");
  return work;
}

Metrics PulsarSearchWorkload::metrics(const Input& input, const Output& output) {
  Metrics metrics{{"trial_dms", input.plan.trials()},
                  {"sigma_used", input.plan.sigma},
                  {"cells_over_threshold", output.cells()},
                  {"false_alarms_expected", input.plan.false_alarms(input.plan.sigma)},
                  {"candidates", output.findings.size()}};
  if (input.plan.cleans) metrics.emplace("masked_share", output.cleaning.masked_share);
  if (output.findings.empty()) return metrics;
  const Finding& best = output.findings.front();
  metrics.insert({{"best_frequency_hz", best.frequency_hz},
                  {"best_z", best.z},
                  {"best_dm", best.dm},
                  {"best_sigma", best.sigma}});
  return metrics;
}

}  // namespace reprise::pulsar
