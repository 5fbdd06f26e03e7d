// The steps of a search that every GPU variant takes alike, with a thread for each output. Each kernel loads
// one value for each addition or product, and is bound by those loads.
#include "variants/pulsar/gpu/search_steps.hpp"
#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;

// Neighbouring blocks take the same samples at neighbouring DMs, and so share them in the cache.
__global__ void add_float_channels(Dedispersion job) {
  const int trial = blockIdx.x % job.trials;
  const int time = blockIdx.x / job.trials * block_size + threadIdx.x;
  if (time < job.samples) job.series[trial * job.series_pitch + time] = job.sum_at<float>(trial, time);
}

__global__ void find_whole_bin_powers(Correlation job, Tiles tiles) {
  const Place place = job.shape.place(tiles.line(), tiles.first() + threadIdx.x);
  if (place.cell < job.shape.columns)
    job.planes[job.shape.index(place)] = job.spectra[place.series * job.spectrum_pitch + place.cell].power();
}

template <Algorithm A>
__global__ void gather_terms(const float* planes, Shape shape, const TermRequest* requests, std::size_t count,
                             Term* terms) {
  if (cuda::thread_index() >= count) return;
  const TermRequest request = requests[cuda::thread_index()];
  list_terms<A>(planes, shape, request.place, request.harmonics, terms + request.start);
}

std::size_t value_bytes(const Observation& observation) {
  return observation.has_bytes() ? 1 : sizeof(float);
}

template <class Byte, class Value>
auto first_byte(const BasicChannelWindow<Byte, Value>& window) {
  using Pointer = std::conditional_t<std::is_const_v<Byte>, const std::byte*, std::byte*>;
  return window.bytes != nullptr ? reinterpret_cast<Pointer>(window.bytes)
                                 : reinterpret_cast<Pointer>(window.values);
}

// 0 unless the observation is a filterbank. The margin lets a kernel read whole words.
std::size_t channel_pitch(const Observation& observation, const SearchPlan& plan) {
  if (plan.delays_per_dm.empty()) return 0;
  return round_up(observation.samples + delay_at(plan.dms.back(), std::ranges::max(plan.delays_per_dm)) + 16,
                  16);
}

// Larger batches gain nothing.
constexpr std::size_t most_batch_bytes = std::size_t{2} << 30U;

// cuFFT may need as much again as a trial does.
int batch_for(const SearchPlan& plan) {
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  return plan.batch_within(std::min(free / 3, most_batch_bytes) / plan.trial_bytes());
}

// A series is cleaned whole, though its last samples may not be transformed.
std::size_t room_for_planes(const Observation& observation, const SearchPlan& plan, int batch) {
  return std::max<std::size_t>(batch * plan.plane_room(), round_up(observation.samples, 16));
}

}  // namespace

GpuSearchSteps::GpuSearchSteps(const PulsarSearch::Input& input)
    : observation_(input.observation),
      editable_(input.editable),
      workspace_(input.workspace),
      given_on_gpu_(observation_.bytes_on_gpu
                        ? reinterpret_cast<std::byte*>(observation_.bytes_on_gpu.get())
                        : reinterpret_cast<std::byte*>(observation_.values_on_gpu.get())),
      plan_(input.plan),
      channel_pitch_(channel_pitch(observation_, plan_)),
      channels_(channel_pitch_ * observation_.channels() * value_bytes(observation_)),
      delays_per_dm_(stream.constant_copy(plan_.delays_per_dm)),
      dms_(stream.constant_copy(plan_.dms)),
      taps_(stream.constant_copy(plan_.templates.taps)),
      batch_(batch_for(plan_)),
      spectra_(batch_ * plan_.spectrum_pitch()),
      planes_(room_for_planes(observation_, plan_, batch_)),
      normaliser_(plan_, batch_, stream),
      list_(stream) {
  if (observation_.kind == Observation::Kind::Filterbank && (input.runs_once || observation_.file)) {
    if (!workspace_.is_gpu()) staging_.emplace(stream);
  } else if (observation_.has_bytes()) {
    pin_.emplace(observation_.bytes);
  } else {
    pin_.emplace(observation_.values);
  }
  // A single run makes its plan as late as it can, since another thread may still be loading cuFFT.
  if (observation_.kind != Observation::Kind::Spectrum && !input.runs_once)
    fft_.emplace(plan_, batch_, stream);
  if (plan_.cleans) cleaning_ = std::make_unique<GpuCleaningSteps>(observation_, samples(), stream);
}

int GpuSearchSteps::largest_batch(const SearchPlan& plan) {
  return plan.batch_within(most_batch_bytes / plan.trial_bytes());
}

DeviceChannels GpuSearchSteps::samples() const {
  if (observation_.kind == Observation::Kind::Filterbank)
    return {channels_.data(), channel_pitch_, observation_.channels(), observation_.samples};
  const bool is_series = observation_.kind == Observation::Kind::Series;
  return {is_series ? static_cast<void*>(planes_.data()) : spectra_.data(), 0, 1, observation_.samples};
}

cuda::Staging::Rows GpuSearchSteps::rows(int first, int end) const {
  const std::size_t size = value_bytes(observation_);
  return {.on_gpu = channels_.data() + first * channel_pitch_ * size,
          .pitch = channel_pitch_ * size,
          .length = observation_.samples * size,
          .count = static_cast<std::size_t>(end - first)};
}

void GpuSearchSteps::repeat_starts() {
  const std::size_t length = observation_.samples * value_bytes(observation_);
  const std::size_t pitch = channel_pitch_ * value_bytes(observation_);
  REPRISE_CUDA(cudaMemcpy2DAsync(channels_.data() + length, pitch, channels_.data(), pitch, pitch - length,
                                 observation_.channels(), cudaMemcpyDefault, stream));
}

void GpuSearchSteps::upload(Stages& stages) {
  workspace_.wait();
  const auto scope = stages.scope("upload", stream);
  if (observation_.kind != Observation::Kind::Filterbank) {
    stream.copy(samples().row<float>(0), data_in(observation_.values, observation_.values_on_gpu),
                observation_.samples);
    return;
  }
  const auto take = [&](const cuda::Staging::Rows& to, const std::byte* from) {
    if (staging_) {
      staging_->upload(to, from);
      return;
    }
    REPRISE_CUDA(cudaMemcpy2DAsync(to.on_gpu, to.pitch, from, to.length, to.length, to.count,
                                   cudaMemcpyDefault, stream));
  };
  if (workspace_.is_gpu()) {
    take(rows(0, observation_.channels()), given_on_gpu_);
  } else {
    observation_.read_windows(
        [&](const ChannelWindow& window) { take(rows(window.first, window.end), first_byte(window)); });
  }
  repeat_starts();
}

void GpuSearchSteps::finish_cleaning(bool has_changed, Stages& stages) {
  if (!has_changed) return;
  if (observation_.kind == Observation::Kind::Filterbank) {
    const auto scope = stages.scope("clean", stream);
    repeat_starts();
  }
  if (editable_ != nullptr) download_samples(stages);
}

void GpuSearchSteps::download_samples(Stages& stages) {
  const auto scope = stages.scope("download", stream);
  const auto give = [&](const cuda::Staging::Rows& from, std::byte* to) {
    if (staging_) {
      staging_->download(from, to);
      return;
    }
    REPRISE_CUDA(cudaMemcpy2DAsync(to, from.length, from.on_gpu, from.pitch, from.length, from.count,
                                   cudaMemcpyDefault, stream));
  };
  if (observation_.kind != Observation::Kind::Filterbank) {
    stream.copy(data_in(editable_->values, editable_->values_on_gpu), planes_.data(), observation_.samples);
  } else if (workspace_.is_gpu()) {
    give(rows(0, observation_.channels()), given_on_gpu_);
  } else {
    editable_->edit_windows(
        [&](const EditableWindow& window) { give(rows(window.first, window.end), first_byte(window)); });
  }
  stream.wait();  // The input's samples must be whole if a later step fails.
}

void GpuSearchSteps::dedisperse(int first_trial, int count) {
  const Dedispersion job{
      channels_.data(),          channel_pitch_, observation_.channels(), delays_per_dm_.data(),
      dms_.data() + first_trial, count,          plan_.samples,           planes_.data(),
      plan_.series_pitch(),      first_trial};
  if (!observation_.has_bytes()) {
    cuda::launch(add_float_channels,
                 {static_cast<unsigned>(pieces(job.samples, block_size)) * job.trials, block_size}, stream,
                 job);
  } else {
    add_byte_channels(job);
  }
}

void GpuSearchSteps::transform(int /*count*/) {
  if (observation_.kind == Observation::Kind::Spectrum) return;
  if (!fft_) fft_.emplace(plan_, batch_, stream);
  (*fft_)(planes_.data(), spectra_.data());
}

void GpuSearchSteps::make_plane(int count) {
  const Correlation job{spectra_.data(),
                        plan_.spectrum_pitch(),
                        plan_.bins(),
                        taps_.data() + plan_.templates.reach,
                        plan_.templates.pitch(),
                        plan_.sums.for_series(count).shape,
                        planes_.data()};
  if (is_fractional(plan_.sums.algorithm)) {
    correlate(job);
  } else {
    const Tiles tiles(job.shape.lines(), job.shape.columns, block_size);
    cuda::launch(find_whole_bin_powers, {tiles.count, block_size}, stream, job, tiles);
  }
  normaliser_.scale_blocks(planes_.data(), count);
}

Candidates GpuSearchSteps::sum(int count, Stages& stages) {
  const auto find = [&](GpuListSink sink) {
    queue_sums({plan_.sums.for_series(count), planes_.data(), sink, stream});
  };
  list_.start(find, stages);
  return list_.finish(find, stages);
}

void GpuSearchSteps::find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) {
  cuda::make_room(requests_, requests.size());
  cuda::make_room(terms_, terms.size());
  stream.upload(requests_, requests);
  with_algorithm(plan_.sums.algorithm, [&](auto algorithm) {
    cuda::launch(gather_terms<algorithm()>, cuda::cover(requests.size()), stream, planes_.data(),
                 plan_.sums.shape, requests_.data(), requests.size(), terms_.data());
  });
  stream.copy(terms.data(), terms_.data(), terms.size());
  stream.wait();
}

}  // namespace reprise::pulsar
