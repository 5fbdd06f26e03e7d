// Nearly all sums are far below their threshold, and an upper bound proves it with a fraction of the bytes.
// The powers are pooled: byte j is the largest of the 2 pool - 1 powers from column j pool, rounded up. Sums
// of those bytes bound whole groups of cells, and only a group whose bound reaches a limit is summed exactly.
// The candidates are therefore the same as without a screen, whatever the data.
#pragma once

#include "variants/pulsar/model/sums.hpp"

namespace reprise::pulsar {

struct Screen {
  /// No limit is higher, so a power too large for a byte always passes.
  static constexpr int largest_byte = 127;
  /// Groups that one task screens, and may read past the last.
  static constexpr int tile = 1024;

  int shift = 0;  ///< The pool is 1, 2 or 4 columns.
  int pitch = 0;  ///< The bytes of a line, with padding.
  float scale = 0;
  std::array<int, most_stages> limits{};
  /// Only this many stages are screened. In later ones, noise would pass too often to save work.
  int useful_stages = 0;

  [[nodiscard]] constexpr int pool() const { return 1 << shift; }

  [[nodiscard]] constexpr std::uint8_t byte_of(float power) const {
    return static_cast<std::uint8_t>(static_cast<int>(std::min(power * scale, largest_byte - 1.0F)) + 1);
  }

  /// For equation 1, group g is the `pool` cells from g pool. Its term at `fraction` lies within the byte
  /// (g fraction + rounding) / 32.
  [[nodiscard]] constexpr int rounding() const { return 16 >> shift; }

  /// For a whole-bin sum, the size of a group among the cells whose last stage is `number`.
  [[nodiscard]] constexpr int group_size(int number) const { return std::max(1, (4 << shift) >> number); }

  /// Whether any of those cells can be a candidate. `bytes` is their line.
  template <Algorithm A>
  constexpr bool may_pass(const SumPlan& plan, const std::uint8_t* bytes, int last_stage,
                          Columns cells) const {
    if (last_stage >= useful_stages) return true;
    int bound = 0;
    int term = 0;
    bool passes = false;
    for (int number = 0; number <= last_stage; ++number) {
      for (; term < plan.stages[number].harmonics; ++term) {
        const Columns columns = columns_of<A>(term, cells);
        int largest = bytes[columns.first >> shift];
        for (int byte = (columns.last - pool() + 1) >> shift; byte > columns.first >> shift; --byte)
          largest = std::max<int>(largest, bytes[byte]);
        bound += largest;
      }
      passes = passes || bound >= limits[number];
    }
    return passes;
  }
};

/// The cells of a whole-bin sum whose last stage is `number`; none if `last` is below `first`.
constexpr Columns cells_ending_at(const SumPlan& plan, int number) {
  return {number + 1 < plan.count ? plan.stages[number + 1].end : 0, plan.stages[number].end - 1};
}

/// Takes the widest pool whose bounds on noise stay below the thresholds.
Screen choose_screen(const SumPlan& plan);

}  // namespace reprise::pulsar
