// A signal that drifts by z bins spreads over as many. Correlating the spectrum with that response gathers it
// again, at whole and half bins: column 2 b + h of a row is the power at bin b + h / 2.
#pragma once

#include <vector>

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

/// Row q has z = 2 q, and its template reaches this many bins either side.
constexpr int template_reach(int row) { return 11 * (row < 0 ? -row : row) / 10 + 16; }

/// The weights of the bins `offset` places from bin b, for its two columns.
struct alignas(16) Tap {
  Amplitude whole;
  Amplitude half;
};

/// Rows of negative z have the conjugate weights, so only those from 0 up are held. `whole` is the same at
/// offsets o and -o, but that it ends one sooner above. `half` is opposite at o and 1 - o.
struct Templates {
  Templates() = default;
  /// PRESTO's templates pass 99% of the noise. With `unit_gain` they pass it all.
  Templates(int last_row, bool unit_gain);

  [[nodiscard]] int pitch() const { return 2 * reach + 1; }
  /// Offsets from -reach to reach may be added. Those past the row's own reach have no weight.
  [[nodiscard]] const Tap* row(int number) const { return &taps[std::size_t{1} * number * pitch() + reach]; }

  int reach = 0;
  std::vector<Tap> taps;
};

/// One cell of the plane, by the definition. `taps` are its row's, and bins outside the spectrum are 0.
constexpr float plane_power(const Amplitude* spectrum, int bins, const Tap* taps, int row, int column) {
  const int bin = column / 2;
  const int half = column % 2;
  const int reach = template_reach(row);
  const float sign = row < 0 ? -1 : 1;
  Amplitude sum{0, 0};
  for (int offset = std::max(half - reach, -bin); offset < std::min(half + reach, bins - bin); ++offset) {
    const Amplitude value = spectrum[bin + offset];
    const Amplitude weight = half == 0 ? taps[offset].whole : taps[offset].half;
    sum.real += value.real * weight.real - value.imaginary * (sign * weight.imaginary);
    sum.imaginary += value.real * (sign * weight.imaginary) + value.imaginary * weight.real;
  }
  return sum.power();
}

}  // namespace reprise::pulsar
