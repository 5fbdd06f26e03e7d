#include "variants/pulsar/cpu/fourier.hpp"

#include <fftw3.h>

#include <mutex>
#include <stdexcept>

namespace reprise::pulsar {
namespace {

fftwf_complex* for_fftw(Amplitude* amplitudes) { return reinterpret_cast<fftwf_complex*>(amplitudes); }

// Of FFTW's functions, only those that execute a plan may run on several threads at once. Its own
// fftw_make_planner_thread_safe() would not do: it leaves the number of threads unguarded, which is global.
constinit std::mutex planner_mutex;

template <class Make>
FftwPlan plan_for(int threads, Make make) {
  const std::scoped_lock lock(planner_mutex);
  if (fftwf_init_threads() == 0) throw std::runtime_error("FFTW cannot start its threads");
  fftwf_plan_with_nthreads(threads);
  FftwPlan plan(make(FFTW_ESTIMATE | FFTW_PRESERVE_INPUT));
  if (!plan) throw std::runtime_error("FFTW cannot plan the transform");
  return plan;
}

}  // namespace

void ReleaseFftwPlan::operator()(fftwf_plan_s* plan) const noexcept {
  const std::scoped_lock lock(planner_mutex);
  fftwf_destroy_plan(plan);
}

// FFTW's interface lacks const, but with FFTW_PRESERVE_INPUT it does not write to the series.
RealTransform::RealTransform(int samples, int threads, const float* series, Amplitude* spectrum)
    : plan_(plan_for(threads, [&](unsigned flags) {
        return fftwf_plan_dft_r2c_1d(samples, const_cast<float*>(series), for_fftw(spectrum), flags);
      })) {}

void RealTransform::operator()(const float* series, Amplitude* spectrum) const {
  fftwf_execute_dft_r2c(plan_.get(), const_cast<float*>(series), for_fftw(spectrum));
}

ComplexTransform::ComplexTransform(int length, Amplitude* values, Amplitude* spectrum)
    : plan_(plan_for(1, [&](unsigned flags) {
        return fftwf_plan_dft_1d(length, for_fftw(values), for_fftw(spectrum), FFTW_FORWARD, flags);
      })) {}

void ComplexTransform::operator()(Amplitude* values, Amplitude* spectrum) const {
  fftwf_execute_dft(plan_.get(), for_fftw(values), for_fftw(spectrum));
}

}  // namespace reprise::pulsar
