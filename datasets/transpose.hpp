// Files hold one spectrum after another, and a search works on one channel after another.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>

namespace reprise {

constexpr int square_side = 16;

/// Transposes a square of bytes. `from(k)` points at its row k, and `to(k)` at the place for its column k.
/// Interleaving the upper half of the rows with the lower half rotates the bits of each byte's index by one,
/// so four rounds swap row and column. It takes only instructions that every x86-64 and Arm processor has.
template <class From, class To>
[[gnu::always_inline]] inline void transpose_square(From from, To to) {
  using Row = std::uint8_t __attribute__((vector_size(square_side)));
  std::array<Row, square_side> rows;  // NOLINT(*-member-init): the loop fills it.
#pragma GCC unroll 16
  for (int k = 0; k < square_side; ++k) std::memcpy(&rows[k], from(k), sizeof(Row));
#pragma GCC unroll 4
  for (int round = 0; round < 4; ++round) {
    std::array<Row, square_side> mixed;  // NOLINT(*-member-init)
#pragma GCC unroll 8
    for (std::size_t k = 0; k < square_side / 2; ++k) {
      const Row upper = rows[k];
      const Row lower = rows[k + square_side / 2];
      mixed[2 * k] =
          __builtin_shufflevector(upper, lower, 0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23);
      mixed[2 * k + 1] =
          __builtin_shufflevector(upper, lower, 8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31);
    }
    rows = mixed;
  }
#pragma GCC unroll 16
  for (int k = 0; k < square_side; ++k) std::memcpy(to(k), &rows[k], sizeof(Row));
}

/// Turns `count` spectra into channels, which start `pitch` apart. Those often share their sets of the cache,
/// so a strip of them is gathered in a buffer, and each is then written in one run.
template <class T>
void spread_spectra(const T* spectra, std::size_t count, std::size_t channels, T* rows, std::size_t pitch) {
  constexpr std::size_t side = square_side;
  constexpr std::size_t run = 1024 / sizeof(T);
  std::array<std::array<T, run>, side> strip;  // NOLINT(*-member-init): only what is filled is read.
  for (std::size_t start = 0; start < count; start += run) {
    const std::size_t length = std::min(run, count - start);
    for (std::size_t first = 0; first < channels; first += side) {
      const std::size_t width = std::min(side, channels - first);
      const T* const corner = spectra + start * channels + first;
      std::size_t time = 0;
      if constexpr (sizeof(T) == 1) {
        for (; width == side && time + side <= length; time += side)
          transpose_square([&](int k) { return corner + (time + k) * channels; },
                           [&](int k) { return &strip[k][time]; });
      }
      for (; time < length; ++time) {
        for (std::size_t k = 0; k < width; ++k) strip[k][time] = corner[time * channels + k];
      }
      for (std::size_t k = 0; k < width; ++k)
        std::copy_n(strip[k].data(), length, rows + (first + k) * pitch + start);
    }
  }
}

}  // namespace reprise
