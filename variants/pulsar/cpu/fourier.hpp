// FFTW's forward transforms, out of place, of arrays that are aligned to 64 bytes. The plans are its
// estimates, which touch no array and are the same on every run. Several threads may use one at once.
#pragma once

#include <memory>

#include "variants/pulsar/model/levels.hpp"

struct fftwf_plan_s;

namespace reprise::pulsar {

struct ReleaseFftwPlan {
  void operator()(fftwf_plan_s* plan) const noexcept;
};
using FftwPlan = std::unique_ptr<fftwf_plan_s, ReleaseFftwPlan>;

class RealTransform {
 public:
  RealTransform(int samples, int threads, const float* series, Amplitude* spectrum);
  /// Writes samples / 2 + 1 amplitudes.
  void operator()(const float* series, Amplitude* spectrum) const;

 private:
  FftwPlan plan_;
};

class ComplexTransform {
 public:
  ComplexTransform(int length, Amplitude* values, Amplitude* spectrum);
  void operator()(Amplitude* values, Amplitude* spectrum) const;

 private:
  FftwPlan plan_;
};

}  // namespace reprise::pulsar
