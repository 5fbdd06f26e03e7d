#include <fmt/format.h>
#include <omp.h>

#include <reprise/pulsar.hpp>

#include "datasets/transpose.hpp"
#include "harness/device/array_reader.hpp"
#include "harness/device/processor_choice.hpp"
#include "variants/pulsar/engine/lists.hpp"
#include "variants/pulsar/engine/samples_on_gpu.hpp"
#include "variants/pulsar/engine/settings.hpp"
#include "variants/pulsar/engine/whole_search.hpp"

namespace reprise {

using namespace pulsar;

namespace {

SearchSettings whole_settings(Settings named) {
  const auto dm = named.extract("dm");
  const auto ignored = named.extract("ignore");
  const auto masked = named.extract("mask_channels");
  const Parameters parameters = parse_settings(
      concatenate({search_parameters(),
                   {choice("cleaning", "", {"yes", "no"}), choice("sifting", "", {"yes", "no"})}}),
      named);
  SearchSettings settings = search_settings(parameters);
  settings.cleaning.is_automatic = parameters.text("cleaning") == "yes";
  settings.sift = parameters.text("sifting") == "yes";
  if (dm) settings.dm = parse_dm_range(dm.mapped());
  if (ignored) settings.ignored = parse_ignored(ignored.mapped());
  if (masked) settings.cleaning.masked_channels = parse_channels(masked.mapped());
  return settings;
}

// `spectra` has the axes time and channel. The observation has no samples yet.
Observation describe_recording(const PulsarSearcher::Recording& recording, const ArrayView& spectra,
                               const std::string& name) {
  Observation observation;
  const std::int64_t channels = spectra.shape[1];
  const auto frequencies = std::ssize(recording.channel_mhz);
  if (frequencies != channels && (channels != 1 || frequencies > 0)) {
    throw InputError(fmt::format("{} has the shape {}, and channel_mhz has {} frequencies, but {}", name,
                                 shape_in_words(recording.samples), frequencies,
                                 frequencies == spectra.shape[0] ? "time must be the first axis; transpose it"
                                                                 : "each channel needs one"));
  }
  if (channels < 1 || channels > most_channels)
    throw InputError(
        fmt::format("{} has {} channels; a search takes from 1 to {}", name, channels, most_channels));
  set_sampling(observation, static_cast<double>(spectra.shape[0]), recording.sample_s, name);
  if (channels == 1) {
    observation.dm = recording.dm;
    return observation;
  }
  observation.kind = Observation::Kind::Filterbank;
  observation.channel_mhz = recording.channel_mhz;
  try {
    require_channel_frequencies(observation.channel_mhz, name);
  } catch (const InputError&) {
    throw InputError("channel_mhz must give each channel a frequency of its own, from 1 to 10 million MHz");
  }
  return observation;
}

// Each thread takes a piece of spectra that stays in its cache while it is converted and transposed.
template <class T>
void spread_array(const ArrayView& spectra, ElementType type, T* rows) {
  const std::int64_t samples = spectra.shape[0];
  const std::int64_t channels = spectra.shape[1];
  const auto piece =
      round_up<std::int64_t>(pieces<std::int64_t>(512 << 10, channels * sizeof(T)), square_side);
  const bool needs_converting = !is_plain(spectra, type);
  HostArray<T> buffers(needs_converting ? omp_get_max_threads() * piece * channels : 0);
#pragma omp parallel for schedule(dynamic)
  for (std::int64_t first = 0; first < samples; first += piece) {
    const std::int64_t count = std::min(piece, samples - first);
    T* const own = needs_converting ? &buffers[omp_get_thread_num() * piece * channels] : nullptr;
    if (needs_converting) convert_elements(spectra, first * channels, count * channels, type, own);
    const T* const from = needs_converting ? own : static_cast<const T*>(spectra.data) + first * channels;
    spread_spectra(from, count, channels, rows + first, samples);
  }
}

// The reader converts and transposes a few channels at a time, so that it needs little memory of its own.
template <class T>
std::shared_ptr<T> copy_on_gpu(ArrayReader& reader, const ArrayView& channels, ElementType type,
                               const Workspace& gpu) {
  const std::int64_t samples = channels.shape[1];
  const std::int64_t at_once = std::max<std::int64_t>((std::int64_t{1} << 28) / samples, 1);
  PlacedArray<T> copy = gpu.allocate<T>(element_count(channels));
  for (std::int64_t first = 0; first < channels.shape[0]; first += at_once) {
    const ArrayView part = sliced(channels, 0, first, std::min(at_once, channels.shape[0] - first));
    gpu.queue().copy(copy.data() + first * samples, reader.place(part, type, gpu.processor()).data,
                     element_count(part) * sizeof(T));
    gpu.wait();
  }
  return copy.on_gpu;
}

}  // namespace

struct PulsarSearcher::State {
  // Gives the observation a copy of the samples, and returns where that lies.
  Workspace load(const ArrayView& spectra, const std::string& name, Observation& observation) {
    const ArrayView channels = permuted(spectra, {1, 0});
    const bool has_bytes = observation.kind == Observation::Kind::Filterbank && size_of(spectra.type) == 1;
    const ElementType type = has_bytes ? ElementType::UInt8 : ElementType::Float32;
    reader.require_single_precision(channels, name);
    const std::size_t count = element_count(spectra);
    if (has_bytes && spare.bytes.size() == count) observation.bytes = std::move(spare.bytes);
    if (!has_bytes && spare.values.size() == count) observation.values = std::move(spare.values);
    spare = {};
    if (const Processor where =
            processor.value_or(spectra.gpu ? Processor::gpu(*spectra.gpu) : Processor::cpu());
        spectra.gpu && where.is_gpu) {
      // Refining holds a series and its spectrum on the host, and the times in the order of their phases.
      require_memory(16.0 * observation.samples, "split " + name + " in time");
      const bool is_like_last = std::exchange(size_on_gpu, count * size_of(type)) == count * size_of(type);
      if (!is_like_last || !is_same_processor(gpu.processor(), where)) gpu = Workspace(where);
      if (has_bytes) {
        observation.bytes_on_gpu = copy_on_gpu<std::uint8_t>(reader, channels, type, gpu);
      } else {
        observation.values_on_gpu = copy_on_gpu<float>(reader, channels, type, gpu);
      }
      return gpu;
    }
    load_samples(observation, has_bytes, name, {}, [&](const TimeSlab& slab) {
      if (spectra.gpu || spectra.shape[1] == 1 ||
          std::abs(spectra.strides[0]) < std::abs(spectra.strides[1])) {
        reader.copy_to_host(channels, type, has_bytes ? static_cast<void*>(slab.bytes) : slab.values);
      } else if (has_bytes) {
        spread_array(spectra, type, slab.bytes);
      } else {
        spread_array(spectra, type, slab.values);
      }
    });
    return {};
  }

  std::optional<Processor> processor;
  SearchSettings settings;
  ArrayReader reader;
  Workspace gpu;  // It keeps its memory while the samples keep their size.
  std::size_t size_on_gpu = 0;
  Observation spare;  // That of the last call, whose pages need not be cleared again.
};

PulsarSearcher::PulsarSearcher(std::optional<Processor> processor, const Settings& settings)
    : state_(std::make_unique<State>()) {
  state_->processor = processor;
  state_->settings = whole_settings(settings);
}

PulsarSearcher::PulsarSearcher(PulsarSearcher&&) noexcept = default;
PulsarSearcher& PulsarSearcher::operator=(PulsarSearcher&&) noexcept = default;
PulsarSearcher::~PulsarSearcher() = default;

PulsarSearcher::Result PulsarSearcher::run(const Recording& recording) {
  ArrayView spectra = checked_view(recording.samples, "the observation", 1, 2, "(time) or (time, channel)");
  const std::string name = spectra.shape.size() == 1 ? "the series" : "the filterbank";
  if (spectra.shape.size() == 1) spectra = with_new_axis(spectra, 1);
  Observation observation = describe_recording(recording, spectra, name);
  const Workspace workspace = state_->load(spectra, name, observation);

  Result result;
  const Stopwatch watch;
  workspace.is_gpu() ? centre_on_gpu(workspace, observation, name) : centre(observation, name);
  PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), state_->settings);
  input.runs_once = true;
  input.workspace = workspace;
  const SearchPlan plan = input.plan;
  result.notes = plan.notes;
  ProcessorChoice<PulsarSearch> choice(state_->processor, spectra.gpu);
  const RunSearch run = [&](const PulsarSearch::Input& current) {
    return choice.run(one_core_seconds(plan), gpu_start_s, result, [&](Processor processor) {
      return std::move(Engine<PulsarSearch>(current, processor).run());
    });
  };
  const PulsarSearch::Output output = search_whole(input, run, result.notes);
  result.engine_s = watch.seconds();
  state_->spare = std::move(input.observation);

  for (const Finding& one : output.findings) {
    result.candidates.push_back(
        {{one.frequency_hz, one.z, static_cast<int>(one.harmonics), one.power, one.sigma},
         one.dm,
         plan.false_alarms(one.sigma)});
  }
  result.trial_dms = plan.dms;
  result.masked_channels = output.cleaning.masked_channels;
  result.masked_share = output.cleaning.masked_share;
  result.samples = plan.samples;
  result.duration_s = plan.seconds;
  result.sigma_threshold = plan.sigma;
  result.cells_over_threshold = output.cells();
  result.false_alarms_expected = plan.false_alarms(plan.sigma);
  return result;
}

std::vector<PulsarCandidate> find_pulsars(std::span<const float> series, double sample_s, Processor processor,
                                          const Settings& settings) {
  const PulsarSearcher::Result result =
      PulsarSearcher(processor, settings)
          .run({{.data = series.data(), .shape = {std::ssize(series)}}, sample_s});
  return {result.candidates.begin(), result.candidates.end()};
}

}  // namespace reprise
