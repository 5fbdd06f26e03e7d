// Vectors sort the corners of many cells at once. Each corner's entry is then counted once, under its rank,
// its place in the cell and the pattern that it makes, which also says what pattern it ends. It is bound by
// those eight increments for each cell, whatever the volume holds.
#include "variants/minkowski/cpu/sweep_steps.hpp"

#include <omp.h>

#include <algorithm>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/minkowski/cpu/sweep_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::minkowski::HWY_NAMESPACE {

constexpr unsigned ranks_in_row = most_in_sweep + 1;

HWY_INLINE unsigned first_entry(unsigned corner, unsigned pattern) {
  return (corner * pattern_count + pattern) * ranks_in_row;
}

void count_entries(const Rank* first, const Extent& corners, std::uint32_t* entries) {
  constexpr int run = 128;
  const std::ptrdiff_t row = corners.x;
  const std::ptrdiff_t plane = corners.plane();
  std::array<std::array<unsigned, run>, 8> places;  // NOLINT(cppcoreguidelines-pro-type-member-init)
  for (int left = corners.x - 1; left > 0; left -= run, first += run) {
    const int count = std::min(left, run);
    for (int x = 0; x < count; ++x) {
      const auto keys = sorted_cell(sorted_face(first + x, row), sorted_face(first + plane + x, row));
      unsigned pattern = 0;
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) {
        pattern |= CornerKey::bit(keys[k]);
        places[k][x] = first_entry(CornerKey::corner(keys[k]), pattern) + CornerKey::rank(keys[k]);
      }
    }
    for (int x = 0; x < count; ++x) {
#pragma GCC unroll 8
      for (int k = 0; k < 8; ++k) ++entries[places[k][x]];
    }
  }
}

// Adds the entries to the changes of one pattern, for which they are either a beginning or an end.
void add_entries(const std::uint32_t* entries, unsigned pattern, std::array<Count, ranks_in_row>& changes) {
  for (unsigned corner = 0; corner < 8; ++corner) {
    const bool begins = (pattern >> corner & 1U) != 0;
    const std::uint32_t* const row = entries + first_entry(corner, pattern | 1U << corner);
    for (unsigned rank = 0; rank < ranks_in_row; ++rank)
      changes[rank] += begins ? Count{row[rank]} : -Count{row[rank]};
  }
}

}  // namespace reprise::minkowski::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::minkowski {
namespace {

HWY_EXPORT(count_entries);
HWY_EXPORT(add_entries);

constexpr std::size_t entry_count = std::size_t{8} * pattern_count * (most_in_sweep + 1);

// Returns the NaNs.
template <class T>
Count rank_row(const Field& field, const T* row, const Sweep& sweep, std::span<const Rank> by_value,
               Rank* ranks) {
  if constexpr (std::is_integral_v<T>) {
    if (!by_value.empty()) {
      std::transform(row, row + field.extent.x, ranks, [&](T value) { return by_value[value]; });
      return 0;
    }
  }
  Count nans = 0;
  for (int x = 0; x < field.extent.x; ++x) {
    const double value = field.value(row, x);
    ranks[x] = rank_of(value, sweep.thresholds.data(), static_cast<int>(sweep.thresholds.size()));
    nans += is_nan(value) ? 1 : 0;
  }
  return nans;
}

}  // namespace

CpuSweepSteps::CpuSweepSteps(const Minkowski::Input& input, Minkowski::Output& output,
                             std::vector<Sweep> sweeps)
    : Steps(input.spacing),
      input_(input),
      output_(output),
      sweeps_(std::move(sweeps)),
      ranks_(RankGrid::room_for(input.extent)),
      entries_(omp_get_max_threads()) {
  for (HostArray<std::uint32_t>& own : entries_) own.resize(entry_count);
  const bool are_integers = input.fields == 1 && size_of(input.type) <= sizeof(std::uint16_t);
  for (const Sweep& sweep : sweeps_) {
    std::vector<Rank>& ranks =
        ranks_of_integers_.emplace_back(are_integers ? 1U << 8 * size_of(input.type) : 0);
    for (int value = 0; value < std::ssize(ranks); ++value)
      ranks[value] = rank_of(value, sweep.thresholds.data(), static_cast<int>(sweep.thresholds.size()));
  }
}

void CpuSweepSteps::pack(std::size_t k) {
  const Field field = input_.field();
  const RankGrid grid(field.extent, input_.bounds);
  Count nans = 0;
#pragma omp parallel for reduction(+ : nans)
  for (std::int64_t row = 0; row < grid.corners.rows(); ++row) {
    const int y = static_cast<int>(row % grid.corners.y) + grid.cells.origin;
    const int z = static_cast<int>(row / grid.corners.y) + grid.cells.origin_z;
    Rank* const ranks = &ranks_[row * grid.corners.x];
    if (y < 0 || y >= field.extent.y || z < 0 || z >= field.extent.z) {
      std::fill_n(ranks, grid.corners.x, 0);
      continue;
    }
    ranks[0] = ranks[grid.corners.x - 1] = 0;
    const Count in_row = with_voxel_type(field.type, [&]<class T>(T) {
      return rank_row(field, field.row<T>(y, z), sweeps_[k], ranks_of_integers_[k],
                      ranks - grid.cells.origin);
    });
    if (z >= input_.bounds.first_own_plane()) nans += in_row;
  }
  nans_ = nans;
}

void CpuSweepSteps::count(std::size_t k) {
  const RankGrid grid(input_.extent, input_.bounds);
  const Extent cells = grid.cells.count;
  const auto found = std::make_unique<PatternChanges>();
  found->nans = nans_;
  // A round has too few cells to overflow a counter.
  const std::int64_t rows_in_round = UINT32_MAX / grid.corners.x;
  for (std::int64_t first = 0; first < cells.rows(); first += rows_in_round) {
    const std::int64_t end = std::min(first + rows_in_round, cells.rows());
#pragma omp parallel num_threads(std::clamp<std::int64_t>(cells.voxels() >> 18U, 1, entries_.size()))
    {
      HostArray<std::uint32_t>& own = entries_[omp_get_thread_num()];
      std::ranges::fill(own, 0);
#pragma omp for schedule(dynamic, pieces(1 << 15, grid.corners.x))
      for (std::int64_t row = first; row < end; ++row) {
        const std::int64_t start =
            grid.corners.index(0, static_cast<int>(row % cells.y), static_cast<int>(row / cells.y));
        HWY_DYNAMIC_DISPATCH(count_entries)(&ranks_[start], grid.corners, own.data());
      }
#pragma omp for
      for (int pattern = 1; pattern < pattern_count; ++pattern) {
        std::array<Count, most_in_sweep + 1> changes{};
        for (int thread = 0; thread < omp_get_num_threads(); ++thread)
          HWY_DYNAMIC_DISPATCH(add_entries)(entries_[thread].data(), pattern, changes);
        for (int rank = 0; rank <= most_in_sweep; ++rank) found->changes[rank][pattern] += changes[rank];
      }
    }
  }
  sweeps_[k].add_up(*found, grid.cells, output_.counts);
}

}  // namespace reprise::minkowski
#endif
