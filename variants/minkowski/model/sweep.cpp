#include "variants/minkowski/model/sweep.hpp"

#include <algorithm>
#include <numeric>

namespace reprise::minkowski {

void Sweep::add_up(const PatternChanges& found, const Cells& cells, std::span<Counts> counts) const {
  Counts running{.nans = found.nans};
  for (std::size_t rank = thresholds.size(); rank > 0; --rank) {
    for (int pattern = 1; pattern < pattern_count; ++pattern)
      running.patterns[pattern] += found.changes[rank][pattern];
    running.patterns[0] =
        cells.count.voxels() - std::reduce(running.patterns.begin() + 1, running.patterns.end());
    counts[places[rank - 1]] = running;
  }
}

std::vector<Sweep> plan_sweeps(std::span<const Threshold> thresholds, std::size_t fewest, int most) {
  if (thresholds.size() < fewest) return {};
  const Op op = thresholds.front().op;
  const auto is_unlike = [&](const Threshold& one) { return one.op != op || std::isnan(one.level); };
  if (op == Op::Eq || op == Op::Ne || std::ranges::any_of(thresholds, is_unlike)) return {};
  std::vector<std::size_t> order(thresholds.size());
  std::iota(order.begin(), order.end(), 0);
  const double sign = op == Op::Ge || op == Op::Gt ? 1 : -1;
  std::ranges::sort(order, {}, [&](std::size_t place) { return sign * thresholds[place].level; });
  std::vector<Sweep> sweeps(pieces<std::size_t>(order.size(), most));
  for (std::size_t k = 0; k < order.size(); ++k) {
    sweeps[k / most].thresholds.push_back(thresholds[order[k]]);
    sweeps[k / most].places.push_back(order[k]);
  }
  return sweeps;
}

}  // namespace reprise::minkowski
