#include "harness/machine/host_ceilings.hpp"

#include <fmt/format.h>
#include <omp.h>

#include <algorithm>
#include <cstring>
#include <limits>

#include "harness/device/stages.hpp"
#include "harness/machine/topology.hpp"
#include "reprise/errors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "harness/machine/host_ceilings.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Runs enough independent chains of multiply-adds to fill the pipelines. Returns the number of operations.
template <class Real>
double multiply_add(int rounds) {
  constexpr int chains = 12;
  const hn::ScalableTag<Real> tag;
  volatile Real opaque = 0.5;
  const auto factor = hn::Set(tag, opaque);
  hn::Vec<decltype(tag)> sums[chains];
  for (auto& sum : sums) sum = hn::Set(tag, opaque);
  for (int round = 0; round < rounds; ++round) {
#pragma GCC unroll 12
    for (auto& sum : sums) sum = hn::MulAdd(sum, factor, factor);
  }
  auto total = hn::Zero(tag);
  for (const auto& sum : sums) total = hn::Add(total, sum);
  opaque = hn::GetLane(hn::SumOfLanes(tag, total));
  return 2.0 * chains * rounds * static_cast<double>(hn::Lanes(tag));
}

double multiply_add_either(bool fp64, int rounds) {
  return fp64 ? multiply_add<double>(rounds) : multiply_add<float>(rounds);
}

const char* instruction_set() { return hwy::TargetName(HWY_TARGET); }

}  // namespace reprise::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise {
namespace {

HWY_EXPORT(multiply_add_either);
HWY_EXPORT(instruction_set);

// The highest rate of five tries. `work` returns the amount that it did, in bytes or operations.
template <class Work>
double best_rate(Work work) {
  double best = 0;
  for (int attempt = 0; attempt < 5; ++attempt) {
    const Stopwatch watch;
    const double amount = work();
    best = std::max(best, amount / watch.seconds());
  }
  return best;
}

double flops(bool fp64) {
  return best_rate([=] {
    double operations = 0;
#pragma omp parallel reduction(+ : operations)
    operations += HWY_DYNAMIC_DISPATCH(multiply_add_either)(fp64, 3'000'000);
    return operations;
  });
}

void measure_bandwidths(HostCeilings& ceilings) {
  const std::size_t bytes = std::max(2 * host_topology().cache_bytes, std::size_t{64} << 20U);
  const std::string advice =
      "it is for measuring this machine's bandwidth, not for an input, so raise the limit";
  const double both = 2.0 * static_cast<double>(bytes);
  require_memory(both, advice);
  HostArray<char> from;
  HostArray<char> to;
  try {
    from.resize(bytes);
    to.resize(bytes);
  } catch (const std::bad_alloc&) {
    throw InputError(
        fmt::format("this needs {:.2f} GB of memory beside what the process holds; {}", both / 1e9, advice));
  }
  const auto each_share = [&](auto action) {
#pragma omp parallel
    {
      const std::size_t share = bytes / omp_get_num_threads();
      action(share * omp_get_thread_num(), share);
    }
  };
  each_share([&](std::size_t first, std::size_t count) { std::memset(&from[first], 1, count); });
  ceilings.copy_bytes_per_s = best_rate([&] {
    each_share([&](std::size_t first, std::size_t count) { std::memcpy(&to[first], &from[first], count); });
    return 2 * static_cast<double>(bytes);
  });
  ceilings.read_bytes_per_s = best_rate([&] {
    // Searching for a byte that is not there reads the whole array.
    each_share([&](std::size_t first, std::size_t count) {
      [[maybe_unused]] const void* volatile found = std::memchr(&from[first], 2, count);
    });
    return static_cast<double>(bytes);
  });
}

}  // namespace

HostCeilings measure_host_ceilings() {
  HostCeilings ceilings{
      .threads = omp_get_max_threads(), .fp32_flops = flops(false), .fp64_flops = flops(true)};
  measure_bandwidths(ceilings);
  return ceilings;
}

std::string host_instruction_set() { return HWY_DYNAMIC_DISPATCH(instruction_set)(); }

void HostCacheFlusher::flush(int cores) {
  constexpr std::size_t words_per_line = 8;
  const bool is_new = filler_.empty();
  if (is_new) filler_.resize(host_topology().cache_bytes * 3 / 2 / sizeof(std::uint64_t));
  std::uint64_t sum = 0;
  const int case_threads = omp_get_max_threads();
  const int team = std::max(case_threads, cores);
#pragma omp parallel for reduction(+ : sum) num_threads(team)
  for (std::size_t word = 0; word < filler_.size(); word += words_per_line) {
    if (is_new) filler_[word] = word;
    sum += filler_[word];
  }
  sum_ += sum;
  if (team == case_threads) return;
  // The extra threads would spin beside the case, so the whole team is ended. The case's own threads are then
  // started again here, so that starting them is not timed.
  omp_pause_resource_all(omp_pause_soft);
#pragma omp parallel
  {
#pragma omp barrier
  }
}

}  // namespace reprise
#endif
