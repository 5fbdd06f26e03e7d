#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

float median_of(std::span<const float> values) {
  std::vector<float> copy(values.begin(), values.end());
  const auto middle = copy.begin() + std::ssize(copy) / 2;
  std::ranges::nth_element(copy, middle);
  return *middle;
}

std::vector<Bins> merged(std::vector<Bins> stretches, const std::vector<Bins>& more) {
  stretches.insert(stretches.end(), more.begin(), more.end());
  std::ranges::sort(stretches, {}, &Bins::first);
  std::vector<Bins> joined;
  for (const Bins stretch : stretches) {
    if (joined.empty() || stretch.first > joined.back().end) joined.push_back(stretch);
    joined.back().end = std::max(joined.back().end, stretch.end);
  }
  return joined;
}

std::vector<Bins> noise_runs(int bins, int drift) {
  std::vector<Bins> runs{{1, 7}};
  while (true) {
    const int first = runs.back().end;
    const int end = first + std::max(static_cast<int>(6 * std::log(first)),
                                     std::min({4 * drift, first / 4, longest_block / 2}));
    if (end > bins) break;
    runs.push_back({first, end});
  }
  runs.back().end = bins;
  return runs;
}

std::vector<Block> presto_blocks(int bins, int low_bin, int reach) {
  int length = 1024;
  while (length < 6 * reach && length < longest_block) length *= 2;
  const int step = length - 2 * reach;
  std::vector<Block> blocks;
  // The bins below the search, which serve only as lower harmonics, have blocks of their own from bin 8.
  for (const Bins part : {Bins{8, low_bin}, Bins{low_bin, bins}}) {
    for (int first = part.first; first < part.end; first += step) {
      const int window = std::max(1, std::min(first - reach, bins - length));
      blocks.push_back(
          {{first, std::min(first + step, part.end)}, {window, std::min(window + length, bins)}});
    }
  }
  blocks.front().scaled.first = 0;
  return blocks;
}

}  // namespace reprise::pulsar
