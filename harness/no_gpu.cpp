// harness/gpu.hpp for a build without CUDA. select() always throws, so nothing acts on a GPU.
#include "harness/gpu.hpp"
#include "support/errors.hpp"

namespace reprise::gpu {

std::string why_unavailable() { return "this build has no CUDA"; }
std::vector<Description> describe_all() { return {}; }
void select(int /*device*/) { throw Unavailable(why_unavailable()); }
Ceilings measure_ceilings() { throw Unavailable(why_unavailable()); }
void finish() {}
void poison_buffers() {}
void flush_cache() {}
std::size_t peak_bytes() { return 0; }
void start_profiler() {}
void stop_profiler() {}

}  // namespace reprise::gpu
