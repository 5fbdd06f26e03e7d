#include "variants/subtraction/gpu/device_pair.hpp"

#include <atomic>

#include "harness/device/gpu.hpp"

namespace reprise::subtraction {
namespace {

// Originals stay on the GPU between jobs, so together they may take only a small part of its memory.
std::shared_ptr<const float> upload_if_room(const HostArray<float>& pixels, int number) {
  static std::array<std::atomic<std::size_t>, 256> held_by_gpu;
  std::atomic<std::size_t>& held_bytes = held_by_gpu.at(number);
  const std::size_t bytes = pixels.size() * sizeof(float);
  std::size_t free = 0;
  std::size_t total = 0;
  REPRISE_CUDA(cudaMemGetInfo(&free, &total));
  if (held_bytes + bytes > free / 8) return nullptr;
  auto buffer = std::make_shared<cuda::Buffer<float>>(pixels.size(), cuda::Contents::Constant);
  const cuda::Stream stream("original");
  stream.upload(*buffer, pixels);
  stream.wait();
  held_bytes += bytes;
  const auto release = [buffer, bytes, &held_bytes, device = gpu::Device(number)](const float* /*data*/) {
    held_bytes -= bytes;
    try {
      const gpu::DeviceScope scope(device);
      *buffer = {};
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the jobs have reported a failed GPU.
    }
  };
  return {buffer->data(), release};
}

// It lasts as long as the shared image does.
const float* on_this_gpu(SharedImage& shared) {
  int number = 0;
  REPRISE_CUDA(cudaGetDevice(&number));
  const std::scoped_lock lock(shared.mutex);
  if (!shared.on_gpus.contains(number)) shared.on_gpus[number] = upload_if_room(shared.image.pixels, number);
  return shared.on_gpus[number].get();
}

}  // namespace

DevicePair::DevicePair(const Pair& pair, Difference& output)
    : pair_(pair),
      host_outputs_(output.planes()),
      geometry_(pair.geometry()),
      basis_(basis_size(geometry_)),
      difference_(geometry_.pixels()),
      noise_(geometry_.pixels()),
      mask_(geometry_.pixels()),
      convolved_(output.convolved.pixels.size()) {
  const auto twin = [&]<class T>(const HostArray<T>& array) {
    pins_.emplace_back(array);
    return cuda::Buffer<T>(array.size());
  };
  for (const Side side : {Template, Science}) {
    const Exposure& exposure = pair.exposures[side];
    exposures_[side] = {twin(exposure.image.pixels), twin(exposure.noise), twin(exposure.mask)};
    if (exposure.origin.original) exposures_[side].original = on_this_gpu(*exposure.origin.original);
  }
  pins_.emplace_back(output.difference.pixels);
  pins_.emplace_back(output.noise.pixels);
  pins_.emplace_back(output.mask.pixels);
  pins_.emplace_back(output.convolved.pixels);
}

void DevicePair::reallocate() {
  for (DeviceExposure& exposure : exposures_)
    cuda::reallocate(exposure.pixels, exposure.noise, exposure.mask);
  cuda::reallocate(difference_, noise_, mask_, convolved_);
}

void DevicePair::upload_images(const cuda::Stream& stream) const {
  for (const Side side : {Template, Science}) {
    constexpr int rows_worth_a_copy = 16;
    const Exposure& host = pair_.exposures[side];
    float* const pixels = exposures_[side].pixels.data();
    std::vector<Range> sent{{0, geometry_.height}};
    if (pair_.on_gpu) {
      stream.copy(pixels, pair_.on_gpu->inputs[side], geometry_.pixels());
      sent.clear();
    } else if (exposures_[side].original != nullptr) {
      stream.copy(pixels, exposures_[side].original, geometry_.pixels());
      sent = host.origin.changed_rows(rows_worth_a_copy);
    }
    for (const Range rows : sent)
      stream.copy(pixels + geometry_.index(0, rows.first), &host.image.at(0, rows.first),
                  geometry_.index(0, rows.size()));
    stream.upload(exposures_[side].noise, pair_.exposures[side].noise);
    stream.upload(exposures_[side].mask, pair_.exposures[side].mask);
  }
}

void DevicePair::download(Range rows, const cuda::Stream& stream) const {
  const std::size_t first = geometry_.index(0, rows.first);
  const auto copy = [&](auto* to, const auto& from) {
    if (to != nullptr) stream.copy(to + first, from.data() + first, geometry_.index(0, rows.size()));
  };
  const OutputPlanes& wanted = pair_.on_gpu ? pair_.on_gpu->outputs : host_outputs_;
  copy(wanted.difference, difference_);
  copy(wanted.noise, noise_);
  copy(wanted.mask, mask_);
  copy(wanted.convolved, convolved_);
}

Planes DevicePair::planes() const {
  const auto plane = [&](Side side) {
    const DeviceExposure& device = exposures_[side];
    return Plane{device.pixels.data(), device.noise.data(), device.mask.data(),
                 pair_.exposures[side].detector, pair_.options.fill};
  };
  return {plane(Template), plane(Science)};
}

}  // namespace reprise::subtraction
