// Candidates come through the screen of model/screen.hpp, and are bound by reading the powers once. Equation
// 1's columns repeat their pattern every 32 cells, so a term is one load and one shuffle for a vector of
// cells: of bytes in the screen, and of floats for the best sums.
#include <cmath>

#include "variants/pulsar/cpu/sums.hpp"
#include "variants/pulsar/cpu/tasks.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pulsar/cpu/fast_sums.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pulsar::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr int period = 32;

// Where each term reads for each place in a period, counted from where it reads for the first of its vector.
template <class Index, int Lanes>
struct Pattern {
  explicit Pattern(int rounding) {
    for (int term = 0; term < most_harmonics; ++term) {
      const auto at = [&](int place) { return (place * fraction_of(term) + rounding) / period; };
      for (int place = 0; place < period; ++place)
        steps[term][place] = static_cast<Index>(at(place) - at(place / Lanes * Lanes));
    }
  }
  alignas(64) std::array<std::array<Index, period>, most_harmonics> steps{};
};

// Each term's line, for cells of `line`.
template <class T>
std::array<const T*, most_harmonics> term_lines(const Shape& shape, const T* lines, int pitch, int line) {
  const Place place = shape.place(line, 0);
  std::array<const T*, most_harmonics> found{};
  for (int term = 0; term < most_harmonics; ++term)
    found[term] =
        lines + std::int64_t{shape.line_of(place.series, row_at(place.row, fraction_of(term)))} * pitch;
  return found;
}

template <int Pool>
void pool_piece(const Screen screen, const float* __restrict line, int columns, Task task,
                std::uint8_t* __restrict bytes) {
  constexpr int tile = 512;
  std::array<std::uint8_t, tile * Pool + 64> single;  // NOLINT(*-member-init): filled below.
  for (int first = task.first; first < task.end; first += tile) {
    const std::int64_t start = std::int64_t{first} * Pool;
    const auto present = static_cast<int>(std::clamp<std::int64_t>(columns - start, 0, single.size()));
    for (int k = 0; k < present; ++k) single[k] = screen.byte_of(line[start + k]);
    std::fill(single.begin() + present, single.end(), 0);
    const int count = std::min(tile, task.end - first);
    for (int byte = 0; byte < count; ++byte) {
      std::uint8_t largest = 0;
      for (int k = 0; k < 2 * Pool - 1; ++k) largest = std::max(largest, single[byte * Pool + k]);
      bytes[first + byte] = largest;
    }
  }
}

void pool_task(const Screen& screen, const float* line, int columns, const Task& task, std::uint8_t* bytes) {
  std::array{pool_piece<1>, pool_piece<2>, pool_piece<4>}.at(screen.shift)(screen, line, columns, task,
                                                                           bytes);
}

void screen_fractions(const SumPlan& plan, const Screen& screen, const float* powers,
                      const std::uint8_t* bytes, const Task& task, ListSink sink) {
  constexpr hn::CappedTag<std::uint8_t, 16> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  static const std::array patterns{Pattern<std::uint8_t, lanes>(16), Pattern<std::uint8_t, lanes>(8),
                                   Pattern<std::uint8_t, lanes>(4)};
  const auto& steps = patterns.at(screen.shift).steps;
  const auto lines = term_lines(plan.shape, bytes, screen.pitch, task.line);
  const int rounding = screen.rounding();
  const int count = plan.count;
  // Neighbours that pass are summed together: around a bright pulsar, a call for each costs more than its
  // sums.
  Task passed{task.line, task.first, task.first};
  for (std::int64_t group = task.first >> screen.shift; group << screen.shift < task.end; group += lanes) {
    auto bound = hn::Zero(tag);
    auto room = hn::Set(tag, 1);
#pragma GCC unroll 6
    for (int number = 0; number < most_stages; ++number) {
      if (number == count) break;
#pragma GCC unroll 16
      for (int term = (1 << number) / 2; term < 1 << number; ++term) {
        const auto loaded = hn::LoadU(tag, lines[term] + ((group * fraction_of(term) + rounding) >> 5));
        bound = hn::SaturatedAdd(
            bound, hn::TableLookupBytes(loaded, hn::Load(tag, &steps[term][group & (period - 1)])));
      }
      room = hn::Min(room,
                     hn::SaturatedSub(hn::Set(tag, static_cast<std::uint8_t>(screen.limits[number])), bound));
    }
    if (hn::AllFalse(tag, hn::Eq(room, hn::Zero(tag)))) continue;
    std::array<std::uint8_t, lanes> rooms{};
    hn::StoreU(room, tag, rooms.data());
    for (int lane = 0; lane < lanes; ++lane) {
      const int cell = static_cast<int>(group + lane) << screen.shift;
      if (rooms[lane] > 0 || cell >= task.end) continue;
      if (cell != passed.end) {
        sum_plainly(plan, powers, passed, sink);
        passed.first = cell;
      }
      passed.end = std::min(cell + screen.pool(), task.end);
    }
  }
  sum_plainly(plan, powers, passed, sink);
}

constexpr int groups_at_once = 256;
using Rooms = std::array<int, groups_at_once>;

// For each of `count` groups from cell `first`, the least by which a stage's bound is under its limit. It
// takes a term at a time: vectors widen the bytes to the term's whole window, which leaves one load for each
// group.
template <Algorithm A>
Rooms rooms_of(const SumPlan& plan, const Screen screen, const std::uint8_t* line, int last_stage, int first,
               int count) {
  const int size = screen.group_size(last_stage);
  constexpr hn::CappedTag<std::uint8_t, 32> tag;
  constexpr int lanes = hn::MaxLanes(tag);
  Rooms bounds{};
  Rooms rooms{};
  rooms.fill(1);
  std::array<std::uint8_t, groups_at_once * most_harmonics> widened;  // NOLINT(*-member-init): filled below.
  for (int number = 0, term = 0; number <= last_stage; ++number) {
    for (; term < plan.stages[number].harmonics; ++term) {
      const Columns window = columns_of<A>(term, {first, first + size - 1});
      const int stride = (term + 1) * size;
      const int start = window.first % screen.pool();
      const int length = ((start + (count - 1) * stride) >> screen.shift) + 1;
      const std::uint8_t* const bytes = line + (window.first >> screen.shift);
      const int reach = (window.last - window.first) >> screen.shift;
      for (int k = 0; k < length; k += lanes) {
        auto largest = hn::LoadU(tag, bytes + k);
        for (int further = 1; further <= reach; ++further)
          largest = hn::Max(largest, hn::LoadU(tag, bytes + k + further));
        hn::StoreU(largest, tag, &widened[k]);
      }
      for (int group = 0; group < count; ++group)
        bounds[group] += widened[(start + group * stride) >> screen.shift];
    }
    for (int group = 0; group < count; ++group)
      rooms[group] = std::min({rooms[group], screen.limits[number] - bounds[group]});
  }
  return rooms;
}

template <Algorithm A>
void screen_stage(const SumPlan& plan, const Screen& screen, const float* powers, const std::uint8_t* line,
                  int number, const Task& cells, ListSink sink) {
  const int size = screen.group_size(number);
  for (int start = cells.first; start < cells.end; start += groups_at_once * size) {
    const int count = std::min(groups_at_once, pieces(cells.end - start, size));
    const Rooms rooms = rooms_of<A>(plan, screen, line, number, start, count);
    for (int group = 0; group < count; ++group) {
      if (rooms[group] > 0) continue;
      // rooms_of() used windows up to a byte wider than a group's own, so the group may still be ruled out.
      const int first = start + group * size;
      const int end = std::min(first + size, cells.end);
      if (screen.may_pass<A>(plan, line, number, {first, end - 1}))
        sum_plainly(plan, powers, {cells.line, first, end}, sink);
    }
  }
}

void screen_multiples(const SumPlan& plan, const Screen& screen, const float* powers,
                      const std::uint8_t* bytes, const Task& task, ListSink sink) {
  const auto screen_cells = plan.algorithm == Algorithm::Bin
                                ? screen_stage<Algorithm::Bin>
                                : (plan.algorithm == Algorithm::Max ? screen_stage<Algorithm::Max>
                                                                    : screen_stage<Algorithm::Greedy>);
  for (int number = plan.count - 1; number >= 0; --number) {
    const Columns all = cells_ending_at(plan, number);
    const Task cells{task.line, std::max(all.first, task.first), std::min(all.last + 1, task.end)};
    if (number < screen.useful_stages) {
      screen_cells(plan, screen, powers, bytes + std::int64_t{task.line} * screen.pitch, number, cells, sink);
    } else {
      sum_plainly(plan, powers, cells, sink);
    }
  }
}

void best_fractions(const SumPlan& plan, const float* powers, const Task& task, BestSink sink) {
  constexpr hn::CappedTag<float, 16> tag;
  constexpr hn::RebindToSigned<decltype(tag)> whole_tag;
  constexpr int lanes = hn::MaxLanes(tag);
  static const Pattern<std::int32_t, lanes> pattern(16);
  // Vectors serve the cells that every stage tests.
  const int first = std::clamp(round_up(plan.stages[plan.count - 1].first, period), task.first, task.end);
  const int end = first + (task.end - first) / lanes * lanes;
  sum_plainly(plan, powers, {task.line, task.first, first}, sink);
  sum_plainly(plan, powers, {task.line, end, task.end}, sink);
  const auto lines = term_lines(plan.shape, powers, plan.shape.columns, task.line);
  const std::int64_t start = std::int64_t{task.line} * plan.shape.columns;
  for (int cell = first; cell < end; cell += lanes) {
    auto sum = hn::Zero(tag);
    auto best_sum = sum;
    auto best_snr = hn::Set(tag, -INFINITY);
    auto best_harmonics = sum;
#pragma GCC unroll 6
    for (int number = 0; number < most_stages; ++number) {
      if (number == plan.count) break;
#pragma GCC unroll 16
      for (int term = (1 << number) / 2; term < 1 << number; ++term) {
        const auto loaded = hn::LoadU(tag, lines[term] + column_at(cell, fraction_of(term)));
        sum = hn::Add(sum, hn::TableLookupLanes(
                               loaded, hn::SetTableIndices(tag, &pattern.steps[term][cell & (period - 1)])));
      }
      const Stage& stage = plan.stages[number];
      const auto snr = hn::Mul(hn::Sub(sum, hn::Set(tag, stage.mean)), hn::Set(tag, stage.inverse_deviation));
      const auto better = hn::Gt(snr, best_snr);
      best_snr = hn::IfThenElse(better, snr, best_snr);
      best_sum = hn::IfThenElse(better, sum, best_sum);
      best_harmonics = hn::IfThenElse(better, hn::Set(tag, static_cast<float>(1 << number)), best_harmonics);
    }
    hn::StoreU(best_sum, tag, sink.sums + start + cell);
    constexpr hn::Rebind<std::uint8_t, decltype(tag)> byte_tag;
    hn::StoreU(hn::DemoteTo(byte_tag, hn::ConvertTo(whole_tag, best_harmonics)), byte_tag,
               sink.harmonics + start + cell);
  }
}

}  // namespace reprise::pulsar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pulsar {

HWY_EXPORT(pool_task);
HWY_EXPORT(screen_fractions);
HWY_EXPORT(screen_multiples);
HWY_EXPORT(best_fractions);

void FastSums::best(const SumPlan& plan, const float* powers, BestSink sink) {
  if (!is_fractional(plan.algorithm)) {
    PlainSums(/*parallel=*/true).best(plan, powers, sink);
    return;
  }
  for_each_task(plan.shape.lines(), plan.shape.columns, /*parallel=*/true,
                [&](const Task& task) { HWY_DYNAMIC_DISPATCH(best_fractions)(plan, powers, task, sink); });
}

Candidates FastSums::candidates(const SumPlan& plan, const float* powers) {
  bytes_.resize(std::size_t{1} * plan.shape.lines() * screen_.pitch);
  for_each_task(plan.shape.lines(), screen_.pitch, /*parallel=*/true, [&](const Task& task) {
    HWY_DYNAMIC_DISPATCH(pool_task)(screen_, powers + std::int64_t{task.line} * plan.shape.columns,
                                    plan.shape.columns, task,
                                    &bytes_[std::int64_t{task.line} * screen_.pitch]);
  });
  return gather_candidates(plan, /*parallel=*/true, [&](const Task& task, ListSink sink) {
    if (is_fractional(plan.algorithm)) {
      HWY_DYNAMIC_DISPATCH(screen_fractions)(plan, screen_, powers, bytes_.data(), task, sink);
    } else {
      HWY_DYNAMIC_DISPATCH(screen_multiples)(plan, screen_, powers, bytes_.data(), task, sink);
    }
  });
}

}  // namespace reprise::pulsar
#endif
