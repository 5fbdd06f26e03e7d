// Every pair is tried, a vector of candidates at a time. The leading components hold most of the variance, so
// most vectors are out of the running after a third of them.
#include "variants/pcasift/tool/matching.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

#include "support/host_device.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pcasift/tool/matching.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pcasift::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);
constexpr int block = 16;  // Candidates whose components are interleaved.
constexpr float infinity = std::numeric_limits<float>::infinity();

// Squared distances.
struct Nearest {
  float best = infinity;
  float next = infinity;
  int place = 0;

  void consider(float distance, int candidate) {
    next = std::min(next, std::max(best, distance));
    if (distance < best) place = candidate;
    best = std::min(best, distance);
  }
};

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

HostArray<float> interleave(std::span<const Feature> features) {
  HostArray<float> values(round_up<std::size_t>(features.size(), block) * descriptor_length, infinity);
  for (std::size_t k = 0; k < features.size(); ++k) {
    for (int d = 0; d < descriptor_length; ++d)
      values[(k / block * descriptor_length + d) * block + k % block] = features[k].descriptor[d];
  }
  return values;
}

std::vector<Match> match_all(std::span<const Feature> first, std::span<const Feature> second, double ratio) {
  constexpr int queries_at_once = 64;
  constexpr int candidates_in_cache = 512;
  const HostArray<float> candidates = interleave(second);
  const int queries = static_cast<int>(first.size());
  const int count = static_cast<int>(second.size());
  std::vector<Nearest> nearest(queries);
#pragma omp parallel for schedule(dynamic)
  for (int start = 0; start < queries; start += queries_at_once) {
    for (int from = 0; from < count; from += candidates_in_cache) {
      for (int k = start; k < std::min(start + queries_at_once, queries); ++k)
        search(first[k].descriptor, candidates.data(), from, std::min(from + candidates_in_cache, count),
               nearest[k]);
    }
  }
  std::vector<Match> matches;
  for (int k = 0; k < queries; ++k) {
    const auto [best, next, place] = nearest[k];
    if (next < infinity && best < ratio * ratio * next)
      matches.push_back({k, place, std::sqrt(best), std::sqrt(best / next)});
  }
  return matches;
}

}  // namespace reprise::pcasift::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pcasift {

HWY_EXPORT(match_all);

std::vector<Match> match_features(std::span<const Feature> first, std::span<const Feature> second,
                                  double ratio) {
  return HWY_DYNAMIC_DISPATCH(match_all)(first, second, ratio);
}

}  // namespace reprise::pcasift
#endif
