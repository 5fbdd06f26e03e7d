#include "variants/pulsar/cpu/fourier.hpp"

#include <fftw3.h>

#include <stdexcept>

namespace reprise::pulsar {

// FFTW's interface lacks const, but with FFTW_PRESERVE_INPUT it does not write to the series.
RealTransform::RealTransform(int samples, int threads, const float* series, Amplitude* spectrum) {
  if (fftwf_init_threads() == 0) throw std::runtime_error("FFTW cannot start its threads");
  fftwf_plan_with_nthreads(threads);
  plan_.reset(fftwf_plan_dft_r2c_1d(samples, const_cast<float*>(series),
                                    reinterpret_cast<fftwf_complex*>(spectrum),
                                    FFTW_ESTIMATE | FFTW_PRESERVE_INPUT));
  if (!plan_) throw std::runtime_error("FFTW cannot plan the transform");
}

void RealTransform::operator()(const float* series, Amplitude* spectrum) const {
  fftwf_execute_dft_r2c(plan_.get(), const_cast<float*>(series), reinterpret_cast<fftwf_complex*>(spectrum));
}

void RealTransform::Release::operator()(fftwf_plan_s* plan) const noexcept { fftwf_destroy_plan(plan); }

}  // namespace reprise::pulsar
