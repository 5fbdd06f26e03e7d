#pragma once

#include <complex>

#include "support/host_array.hpp"
#include "variants/pulsar/cpu/fourier.hpp"

namespace reprise::pulsar {

/// The transform of a series that is too long for the cache.
class LongTransform {
 public:
  static bool suits(int samples) { return samples >= 1 << 18 && samples % 4 == 0; }

  explicit LongTransform(int samples);

  /// Writes samples / 2 amplitudes, with all threads.
  void together(const float* series, Amplitude* spectrum);
  /// The same with the calling thread, beside others of its team that do likewise.
  void alone(const float* series, Amplitude* spectrum);

 private:
  /// exp(-2 pi i steps / samples), for up to samples / 2 steps.
  [[nodiscard]] Amplitude root(int steps) const;
  void transform_columns(const float* series, int first, Amplitude* spectrum, Amplitude* edges);
  void transform_edges(Amplitude* edges, Amplitude* spectrum);
  void transform_rows(int first, Amplitude* spectrum);
  [[nodiscard]] Amplitude* scratch();

  int rows_;  ///< The series is taken as a matrix, stored by rows.
  int columns_;
  std::size_t pitch_;  ///< Amplitudes in a line of scratch space.
  HostArray<Amplitude> scratch_;
  HostArray<Amplitude> edges_;  ///< Frequencies 0 and rows / 2 of every column, for each thread.
  std::vector<std::complex<double>> coarse_roots_;
  std::vector<std::complex<double>> fine_roots_;
  std::vector<Amplitude> roots_in_strip_;
  RealTransform down_columns_;
  ComplexTransform along_rows_;
};

}  // namespace reprise::pulsar
