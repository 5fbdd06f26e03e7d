#include "variants/subtraction/gpu/device_pair.hpp"

namespace reprise::subtraction {

DevicePair::DevicePair(const Pair& pair, Difference& output)
    : pair_(pair),
      given_outputs_(output.planes()),
      geometry_(pair.geometry()),
      basis_(basis_size(geometry_)) {
  const auto twin = [&]<class T>(const HostArray<T>& array) {
    if (!array.empty()) pins_.emplace_back(array);
    return cuda::Buffer<T>(array.size());
  };
  for (const Side side : {Template, Science}) {
    const Exposure& exposure = pair.exposures[side];
    exposures_[side] = {twin(exposure.image.pixels), twin(exposure.noise), twin(exposure.mask)};
  }
  difference_ = twin(output.difference.pixels);
  noise_ = twin(output.noise.pixels);
  mask_ = twin(output.mask.pixels);
  convolved_ = twin(output.convolved.pixels);
}

void DevicePair::reallocate() {
  for (DeviceExposure& exposure : exposures_)
    cuda::reallocate(exposure.pixels, exposure.noise, exposure.mask);
  cuda::reallocate(difference_, noise_, mask_, convolved_);
}

void DevicePair::upload_images(const cuda::Stream& stream) const {
  if (pair_.workspace().is_gpu()) {
    pair_.workspace().wait();
    return;
  }
  for (const Side side : {Template, Science}) {
    stream.upload(exposures_[side].pixels, pair_.exposures[side].image.pixels);
    stream.upload(exposures_[side].noise, pair_.exposures[side].noise);
    stream.upload(exposures_[side].mask, pair_.exposures[side].mask);
  }
}

void DevicePair::download(Range rows, const cuda::Stream& stream) const {
  const std::size_t first = geometry_.index(0, rows.first);
  const auto copy = [&](auto* to, const auto& from) {
    if (from.size() > 0) stream.copy(to + first, from.data() + first, geometry_.index(0, rows.size()));
  };
  copy(given_outputs_.difference, difference_);
  copy(given_outputs_.noise, noise_);
  copy(given_outputs_.mask, mask_);
  copy(given_outputs_.convolved, convolved_);
}

Planes DevicePair::planes() const {
  if (pair_.workspace().is_gpu()) return pair_.planes();
  const auto plane = [&](Side side) {
    const DeviceExposure& device = exposures_[side];
    return Plane{device.pixels.data(), device.noise.data(), device.mask.data(),
                 pair_.exposures[side].detector, pair_.options.fill};
  };
  return {plane(Template), plane(Science)};
}

OutputPlanes DevicePair::outputs() const {
  if (pair_.workspace().is_gpu()) return given_outputs_;
  return {difference_.data(), noise_.data(), mask_.data(), convolved_.data()};
}

}  // namespace reprise::subtraction
