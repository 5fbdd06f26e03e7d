#include "variants/pulsar/engine/gpu_warm_up.hpp"

#include "harness/device/gpu.hpp"
#include "variants/pulsar/gpu/search_steps.hpp"

namespace reprise::pulsar {

std::shared_ptr<void> warm_up_gpu(const SearchPlan& plan, int number) {
  GpuTransform::load_library();  // This needs no context, which another thread may be creating.
  const gpu::Device device(number);
  const gpu::DeviceScope scope(device);
  const auto release = [device](const GpuTransform* transform) {
    try {
      const gpu::DeviceScope again(device);
      delete transform;
    } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the search reports a failed GPU.
    }
  };
  return std::shared_ptr<GpuTransform>(new GpuTransform(plan, GpuSearchSteps::largest_batch(plan)), release);
}

}  // namespace reprise::pulsar
