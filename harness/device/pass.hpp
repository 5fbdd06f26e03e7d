// A *pass* applies one rule to each of many items. A rule is a plain struct whose call operator is marked
// REPRISE_HOST_DEVICE, so that the CPU and the GPU run the same code. It takes one of these:
//
//   (std::size_t k)     a number
//   (int x, int y)      a place in a GridSize
//   (const Item& item)  an element of a list, if the rule declares `Item`
//
// For a GPU, some .cu file must include harness/cuda/pass.cuh and instantiate start_pass() for the rule.
#pragma once

#include <omp.h>

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "support/host_device.hpp"

namespace reprise {

struct GridSize {
  int width = 0;
  int height = 0;
};

/// The items of a pass, and where its results go.
struct Pass {
  std::size_t count = 0;
  int width = 0;  ///< That of a GridSize.
  const void* items = nullptr;
  void* results = nullptr;
};

template <class Rule>
concept GridRule = std::is_invocable_v<const Rule&, int, int>;

template <class Rule>
REPRISE_HOST_DEVICE auto answer_of(const Rule& rule, const Pass& pass, std::size_t k) {
  if constexpr (GridRule<Rule>) {
    const auto place = static_cast<unsigned>(k);  // A GPU divides 64 bits slowly.
    return rule(static_cast<int>(place % pass.width), static_cast<int>(place / pass.width));
  } else if constexpr (requires { typename Rule::Item; }) {
    return rule(static_cast<const typename Rule::Item*>(pass.items)[k]);
  } else {
    return rule(k);
  }
}

template <class Rule>
using Answer = decltype(answer_of(std::declval<Rule>(), {}, 0));

/// A truth value is stored as a byte, because std::vector<bool> has no array.
template <class Rule>
using StoredAnswer = std::conditional_t<std::is_same_v<Answer<Rule>, bool>, std::uint8_t, Answer<Rule>>;

template <class Rule>
REPRISE_HOST_DEVICE void apply_rule(const Rule& rule, const Pass& pass, std::size_t k) {
  if constexpr (std::is_void_v<Answer<Rule>>) {
    answer_of(rule, pass, k);
  } else {
    static_cast<StoredAnswer<Rule>*>(pass.results)[k] = answer_of(rule, pass, k);
  }
}

/// Runs it on all of OpenMP's threads. Each takes neighbouring items in their order.
template <class Rule>
void run_pass(const Pass& pass, const Rule& rule) {
  constexpr bool by_rows = GridRule<Rule> && std::is_void_v<Answer<Rule>>;
  const std::size_t piece =
      by_rows ? pass.width : pieces<std::size_t>(pass.count, std::size_t{8} * omp_get_max_threads());
#ifndef __CUDACC__  // It only sees this function, and is not given OpenMP.
#pragma omp parallel for schedule(dynamic, by_rows ? 16 : 1) if (pass.count > 1)
#endif
  for (std::size_t first = 0; first < pass.count; first += piece) {
    const Rule own = rule;  // The compiler then knows that no store changes it.
    if constexpr (by_rows) {
      const auto y = static_cast<int>(first / piece);
      for (int x = 0, width = pass.width; x < width; ++x) own(x, y);
    } else {
      for (std::size_t k = first, last = std::min(first + piece, pass.count); k < last; ++k)
        apply_rule(own, pass, k);
    }
  }
}

/// Queues it on a CUDA stream.
template <class Rule>
void start_pass(void* stream, const Pass& pass, const Rule& rule);

}  // namespace reprise
