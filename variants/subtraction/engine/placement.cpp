#include "variants/subtraction/engine/placement.hpp"

#include <utility>

namespace reprise::subtraction {
namespace {

// It is null if the GPU has no room for it.
const void* original_on(gpu::Queue& queue, SharedImage& shared) {
  const std::scoped_lock lock(shared.mutex);
  const HostArray<float>& pixels = shared.image.pixels;
  if (!shared.on_gpus.contains(queue.number()))
    shared.on_gpus[queue.number()] = queue.lasting_copy(pixels.data(), pixels.size() * sizeof(float));
  return shared.on_gpus[queue.number()].get();
}

}  // namespace

Exposure copy_to(const Workspace& gpu, const Exposure& exposure) {
  const std::size_t count = exposure.view().size();
  const auto copy = [&]<class T>(const HostArray<T>& on_host, const void* on_gpu) -> std::shared_ptr<T> {
    if (on_gpu == nullptr && on_host.empty()) return nullptr;
    std::shared_ptr<T> array = gpu.allocate<T>(count).on_gpu;
    if (on_gpu != nullptr) {
      gpu.queue().copy(array.get(), on_gpu, count * sizeof(T));
    } else {
      gpu.queue().upload(array.get(), on_host.data(), count * sizeof(T));
    }
    return array;
  };
  SharedImage* const original = exposure.origin.original.get();
  return {.image = shape_only<float>(exposure.image.width, exposure.image.height),
          .detector = exposure.detector,
          .workspace = gpu,
          .on_gpu = {original != nullptr ? copy(original->image.pixels, original_on(gpu.queue(), *original))
                                         : copy(exposure.image.pixels, exposure.on_gpu.pixels.get()),
                     copy(exposure.noise, exposure.on_gpu.noise.get()),
                     copy(exposure.mask, exposure.on_gpu.mask.get())}};
}

Exposure copy_to_host(const Exposure& exposure) {
  const ImageView view = exposure.view();
  const auto fetch = [&]<class T>(const T* data) {
    return exposure.workspace.fetch<T, HostArray<T>>(data, data == nullptr ? 0 : view.size());
  };
  Exposure copy{shape_only<float>(view.width, view.height), fetch(view.plane.noise), fetch(view.plane.mask),
                exposure.detector};
  copy.image.pixels = fetch(view.plane.pixels);
  return copy;
}

void bring_to_host(Difference& output) {
  const Workspace workspace = std::exchange(output.workspace, {});
  const auto bring = [&]<class T>(Image<T>& image, std::shared_ptr<T>& on_gpu) {
    if (!on_gpu) return;
    image = {output.difference.width, output.difference.height};
    workspace.queue().download(image.pixels.data(), on_gpu.get(), image.pixels.size() * sizeof(T));
    on_gpu.reset();
  };
  bring(output.difference, output.on_gpu.pixels);
  bring(output.noise, output.on_gpu.noise);
  bring(output.mask, output.on_gpu.mask);
  bring(output.convolved, output.convolved_on_gpu);
}

}  // namespace reprise::subtraction
