#include "variants/minkowski/common/checks.hpp"

#include <algorithm>
#include <bit>
#include <numeric>

#include "harness/checks.hpp"

namespace reprise::minkowski {
namespace {

constexpr int corner_count = 8;

template <class T>
void count_corners(const Field& field, Threshold threshold, Bounds bounds,
                   std::array<Count, corner_count + 1>& totals) {
  const Cells cells(field.extent, bounds);
  const auto within = [](int start, int origin, int count) {
    return start >= origin && start < origin + count;
  };
  for (std::int64_t n = 0; n < field.extent.rows(); ++n) {
    const auto y = static_cast<int>(n % field.extent.y);
    const auto z = static_cast<int>(n / field.extent.y);
    const T* row = field.row<T>(y, z);
    const auto admitted = [&](int x) -> Count { return threshold.admits(field.value(row, x)) ? 1 : 0; };
    Count in_row = 0;
    Count nans = 0;
    for (int x = 0; x < field.extent.x; ++x) {
      const double value = field.value(row, x);
      in_row += threshold.admits(value) ? 1 : 0;
      nans += is_nan(value) ? 1 : 0;
    }
    if (z >= bounds.first_own_plane()) totals.back() += nans;
    for (int corner = 0; corner < corner_count; ++corner) {
      if (!within(y - corner / 2 % 2, cells.origin, cells.count.y) ||
          !within(z - corner / 4, cells.origin_z, cells.count.z))
        continue;
      totals[corner] +=
          in_row - (bounds.border == Border::Padded ? 0 : admitted(corner % 2 == 0 ? field.extent.x - 1 : 0));
    }
  }
}

}  // namespace

Checks compare(const Analyses& reference, const Analyses& actual) {
  const auto unequal = [&]<class Row>(const auto& expected, const auto& found, Row /*type*/) {
    ErrorTally errors(std::tuple_size_v<Row>);
    for (std::size_t k = 0, index = 0; k < expected.size(); ++k) {
      const auto left = std::bit_cast<Row>(expected[k]);
      const auto right = std::bit_cast<Row>(found.at(k));
      for (std::size_t i = 0; i < left.size(); ++i)
        errors.add(index++, static_cast<double>(left[i]), static_cast<double>(right[i]), 1);
    }
    return errors;
  };
  return {unequal(reference.counts, actual.counts, std::array<Count, pattern_count + 1>{})
              .unequal("counts_unequal", 0,
                       "counts are integers; a place is (pattern, analysis), and pattern 256 is the NaNs"),
          unequal(reference.functionals, actual.functionals,
                  std::array<double, sizeof(Functionals) / sizeof(double)>{})
              .unequal("functionals_unequal", 0, "equal counts go through the same arithmetic")};
}

Check check_totals(std::span<const Counts> counts, const Cells& cells) {
  ErrorTally errors(1);
  for (std::size_t k = 0; k < counts.size(); ++k)
    errors.add(k, static_cast<double>(cells.count.voxels()),
               static_cast<double>(std::reduce(counts[k].patterns.begin(), counts[k].patterns.end())), 1);
  return errors.unequal("totals_unequal", 0, "each cell is counted once");
}

Check check_corners(const Field& field, Threshold threshold, Bounds bounds, const Counts& counts) {
  std::array<Count, corner_count + 1> direct{};
  with_voxel_type(field.type, [&]<class T>(T) { count_corners<T>(field, threshold, bounds, direct); });
  ErrorTally errors(direct.size());
  for (unsigned corner = 0; corner < corner_count; ++corner) {
    Count set = 0;
    for (unsigned pattern = 0; pattern < pattern_count; ++pattern)
      set += counts.patterns[pattern] * ((pattern >> corner) & 1U);
    errors.add(corner, static_cast<double>(direct[corner]), static_cast<double>(set), 1);
  }
  errors.add(corner_count, static_cast<double>(direct.back()), static_cast<double>(counts.nans), 1);
  return errors.unequal("corners_unequal", 0, "a direct count of the voxels at each corner, and of the NaNs");
}

}  // namespace reprise::minkowski
