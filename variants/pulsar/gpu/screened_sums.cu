// The screen of model/screen.hpp in two passes. Pooling reads every power once and is bound by memory. The
// second pass reads only the bytes, a sixteenth as many with the widest pool, and is bound by issuing loads.
//
// For equation 1 a thread bounds four neighbouring groups in the four bytes of a word. Their terms lie within
// two words of the pooled line, in a pattern that is the same for every 128th group, so a term costs two
// loads, one permutation and one addition.
#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/gpu/tiles.cuh"

namespace reprise::pulsar {
namespace {

constexpr int block_size = 256;
constexpr int pool_rounds = 4;
constexpr int pool_tile = 4 * block_size * pool_rounds;

// Writes the bytes that start within the first four of these eight powers.
template <int Pool>
__device__ void store_pooled(const Screen& screen, float4 own, float4 next, std::uint8_t* bytes) {
  const float powers[] = {own.x, own.y, own.z, own.w, next.x, next.y, next.z};
  unsigned packed = 0;
#pragma unroll
  for (int byte = 0; byte < 4 / Pool; ++byte) {
    float largest = powers[byte * Pool];
#pragma unroll
    for (int k = 1; k < 2 * Pool - 1; ++k) largest = fmaxf(largest, powers[byte * Pool + k]);
    packed |= unsigned{screen.byte_of(largest)} << (8 * byte);
  }
  using Packed =
      std::conditional_t<Pool == 1, unsigned, std::conditional_t<Pool == 2, std::uint16_t, std::uint8_t>>;
  *reinterpret_cast<Packed*>(bytes) = static_cast<Packed>(packed);
}

template <int Pool>
__global__ void __launch_bounds__(block_size)
    pool_powers(Screen screen, const float* __restrict__ powers, int columns, Tiles tiles,
                std::uint8_t* __restrict__ bytes) {
  const float* const line = powers + std::int64_t{tiles.line()} * columns;
  std::uint8_t* const pooled = bytes + std::int64_t{tiles.line()} * screen.pitch;
  const int first = tiles.first() + 4 * threadIdx.x;
  const auto pool_with = [&](auto load) {
    float4 own[pool_rounds];
    float4 next[pool_rounds];
#pragma unroll
    for (int round = 0; round < pool_rounds; ++round) {
      own[round] = load(first + 4 * block_size * round);
      next[round] = Pool > 1 ? load(first + 4 * block_size * round + 4) : float4{};
    }
#pragma unroll
    for (int round = 0; round < pool_rounds; ++round) {
      const int byte = (first + 4 * block_size * round) / Pool;
      if (byte < screen.pitch) store_pooled<Pool>(screen, own[round], next[round], pooled + byte);
    }
  };
  if (tiles.first() + pool_tile + 4 <= columns &&
      reinterpret_cast<std::uintptr_t>(line) % sizeof(float4) == 0) {
    pool_with([&](int column) { return *reinterpret_cast<const float4*>(line + column); });
  } else {
    const auto at = [&](int column) { return column < columns ? line[column] : 0.0F; };
    pool_with([&](int column) { return float4{at(column), at(column + 1), at(column + 2), at(column + 3)}; });
  }
}

constexpr int words_per_lane = Screen::tile / (4 * cuda::warp_size);
constexpr unsigned each_byte = 0x01010101;

// For __byte_perm: where four groups find their bytes, the first being `start` 32nds of a byte into a word.
__device__ unsigned selector_for(unsigned start, unsigned fraction) {
  const unsigned places = ((start * each_byte + fraction * 0x03020100U) >> 5) & (7 * each_byte);
  return __byte_perm(places | places >> 4, 0, 0x20);
}

// Bit k says that a group in this lane's word k may pass. A byte holds its bound plus 128 less the stage's
// limit, so its top bit shows when it gets there. That is seen before it can carry, since no term exceeds
// 127.
template <Algorithm A>
__device__ unsigned screen_tile(const SumPlan& plan, const Screen& screen, const std::uint8_t* bytes,
                                Place line, int first_group) {
  const unsigned lane = threadIdx.x % cuda::warp_size;
  unsigned bounds[words_per_lane] = {};
  unsigned seen[words_per_lane] = {};
#pragma unroll
  for (int number = 0; number < most_stages; ++number) {
    if (number >= plan.count) break;
    const unsigned bias =
        ((number == 0 ? 128 : screen.limits[number - 1]) - screen.limits[number]) * each_byte;
#pragma unroll
    for (int word = 0; word < words_per_lane; ++word) seen[word] |= bounds[word] += bias;
#pragma unroll
    for (int term = (1 << number) / 2; term < 1 << number; ++term) {
      const int fraction = fraction_of(term);
      const unsigned start = 4 * lane * fraction + screen.rounding();
      const unsigned selector = selector_for(start % 128, fraction);
      const int row = A == Algorithm::Plane ? row_at(line.row, fraction) : 0;
      const auto* const words =
          reinterpret_cast<const unsigned*>(bytes + std::int64_t{plan.shape.line_of(line.series, row)} *
                                                        screen.pitch) +
          (first_group / 128 * fraction + start / 128);
#pragma unroll
      for (int word = 0; word < words_per_lane; ++word) {
        bounds[word] += __byte_perm(words[word * fraction], words[word * fraction + 1], selector);
        seen[word] |= bounds[word];
      }
    }
  }
  unsigned passed = 0;
#pragma unroll
  for (int word = 0; word < words_per_lane; ++word)
    passed |= ((seen[word] & (128 * each_byte)) != 0 ? 1U : 0U) << word;
  return passed;
}

// A warp screens a tile, and then shares out the cells that passed, so that their loads are neighbours too.
template <Algorithm A>
__global__ void __launch_bounds__(block_size, 4)
    screen_fractions(const SumPlan plan, const Screen screen, const float* __restrict__ powers,
                     const std::uint8_t* __restrict__ bytes, Tiles tiles, GpuListSink sink) {
  const int first_group = tiles.first() + threadIdx.x / cuda::warp_size * Screen::tile;
  if (first_group >= pieces(plan.stages[0].end, screen.pool())) return;
  Place place = plan.shape.place(tiles.line(), 0);
  const unsigned passed = screen_tile<A>(plan, screen, bytes, place, first_group);
  if (!__any_sync(cuda::all_lanes, passed != 0)) return;
  const int word_shift = screen.shift + 2;
#pragma unroll 1
  for (int word = 0; word < words_per_lane; ++word) {
    const unsigned lanes = __ballot_sync(cuda::all_lanes, (passed >> word & 1) != 0);
    for (int k = threadIdx.x % cuda::warp_size; k < __popc(lanes) << word_shift; k += cuda::warp_size) {
      const int lane = __fns(lanes, 0, (k >> word_shift) + 1);
      place.cell = ((first_group + 4 * (cuda::warp_size * word + lane)) << screen.shift) +
                   (k & ((1 << word_shift) - 1));
      sum_cell<A>(plan, place, SeriesView(powers, plan.shape, place.series), sink);
    }
  }
}

// A thread takes one group of the cells whose last stage is `number`.
template <Algorithm A>
__global__ void __launch_bounds__(block_size)
    screen_multiples(const SumPlan plan, const Screen screen, const float* __restrict__ powers,
                     const std::uint8_t* __restrict__ bytes, int number, Tiles tiles, GpuListSink sink) {
  const Columns all = cells_ending_at(plan, number);
  const int size = screen.group_size(number);
  Place place{tiles.line(), 0, all.first + (tiles.first() + static_cast<int>(threadIdx.x)) * size};
  const int last = min(place.cell + size - 1, all.last);
  if (place.cell > last || !screen.may_pass<A>(plan, bytes + std::int64_t{place.series} * screen.pitch,
                                               number, {place.cell, last}))
    return;
  for (; place.cell <= last; ++place.cell)
    sum_cell<A>(plan, place, SeriesView(powers, plan.shape, place.series), sink);
}

}  // namespace

void ScreenedSums::queue(const SumJob& job) const {
  const SumPlan& plan = job.plan;
  const int lines = plan.shape.lines();
  if (std::holds_alternative<BestSink>(job.sink)) {
    find_best_sums(job);
    return;
  }
  const GpuListSink sink = std::get<GpuListSink>(job.sink);
  const Tiles pooled(lines, screen_.pitch << screen_.shift, pool_tile);
  cuda::launch(std::array{pool_powers<1>, pool_powers<2>, pool_powers<4>}[screen_.shift],
               {pooled.count, block_size}, job.stream, screen_, job.powers, plan.shape.columns, pooled,
               bytes_.data());
  with_algorithm(plan.algorithm, [&](auto algorithm) {
    if constexpr (is_fractional(algorithm())) {
      const Tiles tiles(lines, pieces(plan.stages[0].end, screen_.pool()),
                        block_size / cuda::warp_size * Screen::tile);
      cuda::launch(screen_fractions<algorithm()>, {tiles.count, block_size}, job.stream, plan, screen_,
                   job.powers, bytes_.data(), tiles, sink);
    } else {
      for (int number = 0; number < plan.count; ++number) {
        const Columns cells = cells_ending_at(plan, number);
        const Tiles tiles(lines, pieces(cells.last + 1 - cells.first, screen_.group_size(number)),
                          block_size);
        cuda::launch(screen_multiples<algorithm()>, {tiles.count, block_size}, job.stream, plan, screen_,
                     job.powers, bytes_.data(), number, tiles, sink);
      }
    }
  });
}

}  // namespace reprise::pulsar
