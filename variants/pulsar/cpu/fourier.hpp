#pragma once

#include <memory>

#include "variants/pulsar/model/levels.hpp"

struct fftwf_plan_s;

namespace reprise::pulsar {

/// FFTW's forward transform of real values. Arrays must be aligned to 64 bytes.
class RealTransform {
 public:
  /// The arrays are not touched. The plan is FFTW's estimate, which is made at once and is the same on every
  /// run.
  RealTransform(int samples, int threads, const float* series, Amplitude* spectrum);

  /// Writes samples / 2 + 1 amplitudes. Several threads may call it at once.
  void operator()(const float* series, Amplitude* spectrum) const;

 private:
  struct Release {
    void operator()(fftwf_plan_s* plan) const noexcept;
  };

  std::unique_ptr<fftwf_plan_s, Release> plan_;
};

}  // namespace reprise::pulsar
