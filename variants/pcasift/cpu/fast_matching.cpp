// Every pair is tried, a vector of candidates at a time. The leading components hold most of the variance, so
// most vectors are out of the running after a third of them.
#include <algorithm>
#include <cmath>
#include <limits>

#include "variants/pcasift/model/matching.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pcasift/cpu/fast_matching.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pcasift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);
constexpr int block = 16;  // Candidates whose components are interleaved.
constexpr float infinity = std::numeric_limits<float>::infinity();

void search(const Descriptor& query, const float* candidates, int first, int end, Nearest& nearest) {
  constexpr int stride = 12;
  for (int k = first; k < end; k += lanes) {
    const float* const components =
        candidates + std::int64_t{k / block} * block * descriptor_length + k % block;
    auto sum = hn::Zero(floats);
    int d = 0;
    for (; d < descriptor_length; d += stride) {
      REPRISE_UNROLL
      for (int n = 0; n < stride; ++n) {
        const auto difference =
            hn::Sub(hn::Load(floats, components + (d + n) * block), hn::Set(floats, query[d + n]));
        sum = hn::MulAdd(difference, difference, sum);
      }
      if (hn::AllFalse(floats, hn::Lt(sum, hn::Set(floats, nearest.next)))) break;
    }
    if (d < descriptor_length) continue;
    std::array<float, lanes> distances{};
    hn::StoreU(sum, floats, distances.data());
    for (int lane = 0; lane < lanes; ++lane) nearest.consider(distances[lane], k + lane);
  }
}

void search_all(const Matching::Input& input, HostArray<float>& candidates, HostArray<Nearest>& nearest) {
  candidates.resize(round_up<std::size_t>(input.candidates.size(), block) * descriptor_length);
  constexpr int queries_at_once = 64;
  constexpr int candidates_in_cache = 512;
  const int queries = static_cast<int>(input.queries.size());
  const int count = static_cast<int>(input.candidates.size());
  for (std::size_t k = 0; k < candidates.size() / descriptor_length; ++k) {
    for (int d = 0; d < descriptor_length; ++d)
      candidates[(k / block * descriptor_length + d) * block + k % block] =
          k < input.candidates.size() ? input.candidates[k][d] : infinity;
  }
  std::ranges::fill(nearest, Nearest{});
#pragma omp parallel for schedule(dynamic)
  for (int start = 0; start < queries; start += queries_at_once) {
    for (int from = 0; from < count; from += candidates_in_cache) {
      for (int k = start; k < std::min(start + queries_at_once, queries); ++k)
        search(input.queries[k], candidates.data(), from, std::min(from + candidates_in_cache, count),
               nearest[k]);
    }
  }
}

}  // namespace reprise::pcasift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pcasift {

namespace {

HWY_EXPORT(search_all);

class CpuMatchingSteps final : public MatchingSteps {
 public:
  CpuMatchingSteps(const Matching::Input& input, Matching::Output& output) : input_(input), output_(output) {}

  void search() override { HWY_DYNAMIC_DISPATCH(search_all)(input_, interleaved_, output_.nearest); }

 private:
  const Matching::Input& input_;
  Matching::Output& output_;
  HostArray<float> interleaved_;
};

}  // namespace

std::unique_ptr<MatchingSteps> Matching::cpu_steps(const Input& input, Output& output) {
  return std::make_unique<CpuMatchingSteps>(input, output);
}

}  // namespace reprise::pcasift
#endif
