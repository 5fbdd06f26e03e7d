#include "harness/solver.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>

namespace reprise {

VariantChoice::VariantChoice(const std::string& workload, const std::string& named)
    : is_users_(!named.empty()) {
  if (!is_users_) return;
  const VariantInfo& info = registry().variant(workload, named).info;
  name_ = info.name;
  if (uses_gpu(info.needs) && !gpu::why_unavailable().empty())
    throw InputError(name_ + " cannot run here: " + gpu::why_unavailable());
}

void VariantChoice::weigh(double one_core_s, double gpu_start_s) {
  if (!name_.empty()) return;
  name_ = one_core_s / omp_get_max_threads() > gpu_start_s && gpu::why_unavailable().empty() ? "cuda-tuned"
                                                                                             : "cpu-tuned";
}

std::string VariantChoice::give_up_gpu(const Unavailable& cause) {
  if (is_users_ || name_ == "cpu-tuned") throw InputError(name_ + " cannot run here: " + cause.what());
  name_ = "cpu-tuned";
  return std::string("using the CPU, as the GPU cannot be used: ") + cause.what();
}

void require_within(std::span<const float> values, float low, float high, const char* what) {
  const auto is_within = [=](float value) { return value >= low && value <= high; };
  std::size_t within = 0;
#pragma omp parallel for reduction(+ : within)
  for (const float value : values) within += is_within(value) ? 1 : 0;
  if (within == values.size()) return;
  const auto bad = std::ranges::find_if_not(values, is_within);
  throw InputError(
      fmt::format("{} {} is {}, but must be from {} to {}", what, bad - values.begin(), *bad, low, high));
}

}  // namespace reprise
