// harness/device/gpu.hpp for a build without CUDA. No GPU can be made current, so nothing acts on one.
#include "harness/device/gpu.hpp"
#include "harness/device/gpu_copier.hpp"
#include "harness/device/gpu_queue.hpp"
#include "reprise/errors.hpp"

namespace reprise::gpu {

std::string why_unavailable() { return "this build has no CUDA"; }
std::vector<Description> describe_all() { return {}; }
bool is_in_use() { return false; }
Device::Device(int /*number*/) { throw Unavailable(why_unavailable()); }
DeviceScope::DeviceScope(const Device& device) {
  if (device.context_ == nullptr) throw Unavailable(why_unavailable());
}
DeviceScope::~DeviceScope() {}  // NOLINT(modernize-use-equals-default): it is not trivial with CUDA.
void select(int /*device*/) { throw Unavailable(why_unavailable()); }
void limit_multiprocessors(int /*count*/) { throw Unavailable(why_unavailable()); }
Ceilings measure_ceilings() { throw Unavailable(why_unavailable()); }
std::unique_ptr<Copier> make_copier() { throw Unavailable(why_unavailable()); }
std::shared_ptr<Queue> make_queue(int /*number*/) { throw Unavailable(why_unavailable()); }
void finish() {}
void poison_buffers() {}
void flush_cache() {}
std::size_t peak_bytes() { return 0; }
void start_profiler() {}
void stop_profiler() {}

}  // namespace reprise::gpu
