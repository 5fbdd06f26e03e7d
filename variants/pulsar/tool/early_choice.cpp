#include "variants/pulsar/tool/early_choice.hpp"

#include <atomic>

#include "variants/pulsar/engine/gpu_warm_up.hpp"
#include "variants/pulsar/engine/whole_search.hpp"

namespace reprise::pulsar {
namespace {

// A task that cannot get a thread is done when its result is asked for.
constexpr auto on_a_thread = std::launch::async | std::launch::deferred;

}  // namespace

void EarlyChoice::start(const SearchPlan& plan) {
  // The other jobs of a batch find the GPU started.
  static std::atomic<bool> has_started;
  if (has_started.exchange(true)) return;
  choosing_ = std::async(on_a_thread, [this, plan, threads = omp_get_max_threads()] {
    omp_set_num_threads(threads);  // The choice depends on it, and a new thread does not inherit it.
    choice_.choose(one_core_seconds(plan), gpu_start_s);
    choice_.run(notes_, [&](const Backend<PulsarSearch>& backend) {
      if (!backend.gpu) return;
      if constexpr (built_with_cuda) warm_up_ = std::async(on_a_thread, warm_up_gpu, plan, *backend.gpu);
      [[maybe_unused]] const gpu::Device started(*backend.gpu);
    });
  });
}

BackendChoice<PulsarSearch>& EarlyChoice::finish(const SearchPlan& plan, std::vector<std::string>& notes) {
  if (choosing_.valid()) choosing_.get();
  choice_.choose(one_core_seconds(plan), gpu_start_s);
  notes.insert(notes.end(), notes_.begin(), notes_.end());
  return choice_;
}

}  // namespace reprise::pulsar
