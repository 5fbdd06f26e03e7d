// The one kernel of every pass: a thread for each item. A pass over pixels is bound by memory. One over a few
// stars is bound by the latency of a single thread, so its threads get a block each, where they neither
// diverge nor share a multiprocessor.
#pragma once

#include "harness/cuda/launch.cuh"
#include "harness/device/pass.hpp"

namespace reprise {

constexpr unsigned most_pass_threads = 128;

template <class Rule>
__global__ void __launch_bounds__(most_pass_threads)
    apply_to_each(const __grid_constant__ Rule rule, Pass pass) {
  if (const std::size_t k = cuda::thread_index(); k < pass.count) apply_rule(rule, pass, k);
}

template <class Rule>
void start_pass(void* stream, const Pass& pass, const Rule& rule) {
  constexpr std::size_t blocks_at_once = 1024;
  const auto block = std::min<std::size_t>(pieces(pass.count, blocks_at_once), most_pass_threads);
  cuda::launch(apply_to_each<Rule>, cuda::cover(pass.count, block), static_cast<cudaStream_t>(stream), rule,
               pass);
}

}  // namespace reprise

#define REPRISE_PASS_ON_GPU(...) \
  template void reprise::start_pass(void*, const reprise::Pass&, const __VA_ARGS__&)
