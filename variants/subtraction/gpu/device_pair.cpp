#include "variants/subtraction/gpu/device_pair.hpp"

namespace reprise::subtraction {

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
    stream.upload(exposures_[side].pixels, pair_.exposures[side].image.pixels);
    stream.upload(exposures_[side].noise, pair_.exposures[side].noise);
    stream.upload(exposures_[side].mask, pair_.exposures[side].mask);
  }
}

void DevicePair::download(Range rows, const cuda::Stream& stream) const {
  const std::size_t first = geometry_.index(0, rows.first);
  const auto copy = [&](auto* host, const auto& device) {
    if (host != nullptr) stream.copy(host + first, device.data() + first, geometry_.index(0, rows.size()));
  };
  copy(host_outputs_.difference, difference_);
  copy(host_outputs_.noise, noise_);
  copy(host_outputs_.mask, mask_);
  copy(host_outputs_.convolved, convolved_);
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
