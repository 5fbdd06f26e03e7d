// Folding one channel takes a load and a store for each sample. But once channels are aligned, their samples
// at one time all go to the same bin. So squares of samples are transposed, and a vector adds sixteen
// channels at once. The sums are whole numbers, and do not depend on the order of the additions.
#include "variants/pulsar/cpu/byte_folds.hpp"

#include <algorithm>

#include "datasets/transpose.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pulsar/cpu/byte_folds.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pulsar::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

// Adds `count` samples from each of `rows` to `totals`, which has a sum for each bin and row. `count` is a
// multiple of a square's side.
void fold_squares(const std::uint8_t* const* rows, const std::uint8_t* bin_of, int count,
                  std::uint32_t* totals) {
  constexpr hn::CappedTag<std::uint32_t, square_side> words;
  constexpr hn::Rebind<std::uint8_t, decltype(words)> bytes;
  constexpr int prefetch_distance = 512;
  for (int first = 0; first < count; first += square_side) {
    // The rows of a long filterbank share their sets of the cache, which defeats the hardware's prefetch.
    if (first % 64 == 0 && first + prefetch_distance < count) {
      for (int k = 0; k < square_side; ++k) __builtin_prefetch(rows[k] + first + prefetch_distance, 0, 2);
    }
    std::array<std::array<std::uint8_t, square_side>, square_side> spectra;  // NOLINT(*-member-init)
    transpose_square([&](int k) { return rows[k] + first; }, [&](int k) { return spectra[k].data(); });
    for (int time = 0; time < square_side; ++time) {
      std::uint32_t* const bin = totals + std::size_t{bin_of[first + time]} * square_side;
      for (std::size_t k = 0; k < square_side; k += hn::Lanes(words))
        hn::Store(
            hn::Add(hn::Load(words, bin + k), hn::PromoteTo(words, hn::LoadU(bytes, &spectra[time][k]))),
            words, bin + k);
    }
  }
}

}  // namespace reprise::pulsar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pulsar {

HWY_EXPORT(fold_squares);

void fold_byte_channels(const ChannelWindow& window, std::span<const int> delays,
                        std::span<const std::uint8_t> bin_of, std::span<PhaseSums> sums) {
  constexpr int piece = 1 << 18;  // Its sums fit in 32 bits.
  constexpr std::size_t bins = std::tuple_size_v<PhaseSums>;
  const auto samples = static_cast<int>(bin_of.size());
#pragma omp parallel for collapse(2) schedule(dynamic)
  for (int group = window.first; group < window.end; group += square_side) {
    for (int start = 0; start < samples; start += piece) {
      alignas(64) std::array<std::uint32_t, bins * square_side> totals{};
      const int end = std::min(start + piece, samples);
      // Each stretch ends where one of the channels returns to its start.
      for (int time = start; time < end;) {
        std::array<const std::uint8_t*, square_side> rows{};
        int count = end - time;
        for (int k = 0; k < square_side; ++k) {
          const int channel = std::min(group + k, window.end - 1);
          const int source = (time + delays[channel]) % window.samples;
          rows[k] = window.bytes + window.start_of(channel) + source;
          count = std::min(count, window.samples - source);
        }
        const int in_squares = count / square_side * square_side;
        HWY_DYNAMIC_DISPATCH(fold_squares)(rows.data(), &bin_of[time], in_squares, totals.data());
        for (int step = in_squares; step < count; ++step) {
          for (int k = 0; k < square_side; ++k)
            totals[bin_of[time + step] * square_side + k] += rows[k][step];
        }
        time += count;
      }
#pragma omp critical(fold_byte_channels)
      for (int k = 0; k < std::min(square_side, window.end - group); ++k) {
        for (std::size_t bin = 0; bin < bins; ++bin) sums[group + k][bin] += totals[bin * square_side + k];
      }
    }
  }
}

}  // namespace reprise::pulsar
#endif
