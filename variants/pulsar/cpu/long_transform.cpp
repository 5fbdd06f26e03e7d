// FFTW's estimated plan for a long series is slow to make and bound by cache misses, and a measured one takes
// far longer than a search. This is the four-step method around FFTW's short transforms: down the columns, a
// twist, then along the rows, a strip at a time. The series is read once, and the spectrum written twice.
//
// Frequency k of the columns ends in the bins k + rows j and, conjugated, in (rows - k) + rows j. Between the
// steps its values wait in those same bins, so there is no array in between.
#include "variants/pulsar/cpu/long_transform.hpp"

#include <omp.h>

#include <numbers>

namespace reprise::pulsar {
namespace {

constexpr int strip = 16;
constexpr int fine_steps = 1 << 12;
constexpr int rows_ahead = 16;

// An even divisor near the square root, which leaves an even quotient.
int columns_for(int samples) {
  int columns = static_cast<int>(std::sqrt(samples)) / 2 * 2;
  while (samples % (2 * columns) != 0) columns -= 2;
  return columns;
}

Amplitude times(Amplitude first, Amplitude second) {
  return {first.real * second.real - first.imaginary * second.imaginary,
          first.real * second.imaginary + first.imaginary * second.real};
}

// Strides of a page or more defeat the hardware's own prefetch.
template <class T>
void prefetch_strip(const T* first) {
  for (std::size_t k = 0; k < strip; k += 64 / sizeof(T)) __builtin_prefetch(first + k);
  __builtin_prefetch(first + strip - 1);
}

}  // namespace

LongTransform::LongTransform(int samples)
    : rows_(samples / columns_for(samples)),
      columns_(samples / rows_),
      pitch_(round_up(std::max(rows_ / 2 + 1, columns_), 16) + 8),  // An odd number of cache lines.
      scratch_(pitch_ * (strip + 2) * omp_get_max_threads()),
      edges_(2 * pitch_ * omp_get_max_threads()),
      down_columns_(rows_, 1, &scratch_[0].real, &scratch_[pitch_]),
      along_rows_(columns_, scratch_.data(), &scratch_[pitch_]) {
  const double angle = -2 * std::numbers::pi / samples;
  for (int steps = 0; steps <= samples / 2; steps += fine_steps)
    coarse_roots_.push_back(std::polar(1.0, angle * steps));
  for (int steps = 0; steps < fine_steps; ++steps) fine_roots_.push_back(std::polar(1.0, angle * steps));
  for (int column = 0; column < std::min(strip, columns_); ++column) {
    for (int k = 0; k <= rows_ / 2; ++k) roots_in_strip_.push_back(root(column * k));
  }
}

Amplitude LongTransform::root(int steps) const {
  const std::complex<double> value = coarse_roots_[steps / fine_steps] * fine_roots_[steps % fine_steps];
  return {static_cast<float>(value.real()), static_cast<float>(value.imag())};
}

Amplitude* LongTransform::scratch() { return &scratch_[pitch_ * (strip + 2) * omp_get_thread_num()]; }

void LongTransform::transform_columns(const float* series, int first, Amplitude* spectrum, Amplitude* edges) {
  const int count = std::min(strip, columns_ - first);
  const int half = rows_ / 2;
  auto* const lines = reinterpret_cast<float*>(scratch());
  Amplitude* const twisted = scratch() + strip * pitch_;
  Amplitude* const twists = twisted + pitch_;
  for (int row = 0; row < rows_; ++row) {
    const float* const from = series + std::ptrdiff_t{row} * columns_ + first;
    if (row + rows_ahead + 1 < rows_) prefetch_strip(from + std::ptrdiff_t{rows_ahead} * columns_);
    for (int line = 0; line < count; ++line) lines[2 * pitch_ * line + row] = from[line];
  }
  for (int k = 0; k <= half; ++k) twists[k] = root(first * k);
  for (int line = 0; line < count; ++line) {
    const int column = first + line;
    down_columns_(lines + 2 * pitch_ * line, twisted);
    const Amplitude* const further = &roots_in_strip_[std::size_t{1} * line * (half + 1)];
    for (int k = 0; k <= half; ++k) twisted[k] = times(twisted[k], times(twists[k], further[k]));
    edges[column] = twisted[0];
    edges[pitch_ + column] = twisted[half];
    Amplitude* const bins = spectrum + std::ptrdiff_t{column % (columns_ / 2)} * rows_;
    if (column < columns_ / 2) {
      std::copy(twisted + 1, twisted + half, bins + 1);
    } else {
      std::reverse_copy(twisted + 1, twisted + half, bins + half + 1);
    }
  }
}

void LongTransform::transform_rows(int first, Amplitude* spectrum) {
  const int count = std::min(strip, rows_ / 2 - first);
  const int half = columns_ / 2;
  // Each line is transformed into the place of the one before.
  Amplitude* const results = scratch();
  Amplitude* const lines = results + pitch_;
  const auto for_each_pair = [&](auto visit) {
    for (int j = 0; j < half; ++j) {
      Amplitude* const bins = spectrum + std::ptrdiff_t{j} * rows_;
      if (j + rows_ahead < half) {
        prefetch_strip(bins + std::ptrdiff_t{rows_ahead} * rows_ + first);
        prefetch_strip(bins + std::ptrdiff_t{rows_ahead + 1} * rows_ - first - strip + 1);
      }
      for (int line = 0; line < count; ++line)
        visit(line * pitch_, j, bins[first + line], bins[rows_ - first - line]);
    }
  };
  for_each_pair([&](std::size_t start, int j, Amplitude direct, Amplitude mirrored) {
    lines[start + j] = direct;
    lines[start + half + j] = mirrored;
  });
  for (int line = 0; line < count; ++line) along_rows_(lines + line * pitch_, results + line * pitch_);
  for_each_pair([&](std::size_t start, int j, Amplitude& direct, Amplitude& mirrored) {
    direct = results[start + j];
    mirrored = {results[start + columns_ - 1 - j].real, -results[start + columns_ - 1 - j].imaginary};
  });
}

void LongTransform::transform_edges(Amplitude* edges, Amplitude* spectrum) {
  Amplitude* const results = scratch();
  for (std::size_t edge = 0; edge < 2; ++edge) {
    along_rows_(edges + edge * pitch_, results);
    for (int j = 0; j < columns_ / 2; ++j)
      spectrum[std::size_t{1} * j * rows_ + edge * (rows_ / 2)] = results[j];
  }
}

void LongTransform::together(const float* series, Amplitude* spectrum) {
#pragma omp parallel
  {
#pragma omp for
    for (int first = 0; first < columns_; first += strip)
      transform_columns(series, first, spectrum, edges_.data());
#pragma omp for
    for (int first = 1; first < rows_ / 2; first += strip) transform_rows(first, spectrum);
  }
  transform_edges(edges_.data(), spectrum);
}

void LongTransform::alone(const float* series, Amplitude* spectrum) {
  Amplitude* const edges = &edges_[2 * pitch_ * omp_get_thread_num()];
  for (int first = 0; first < columns_; first += strip) transform_columns(series, first, spectrum, edges);
  for (int first = 1; first < rows_ / 2; first += strip) transform_rows(first, spectrum);
  transform_edges(edges, spectrum);
}

}  // namespace reprise::pulsar
