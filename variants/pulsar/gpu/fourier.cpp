#include "variants/pulsar/gpu/fourier.hpp"
#include "harness/cuda/library.hpp"
#include "reprise/errors.hpp"

namespace reprise::pulsar {
namespace {

void require(cufftResult status, const std::string& call) {
  if (status == CUFFT_ALLOC_FAILED) throw Unavailable("this GPU has too little memory for cuFFT");
  if (status != CUFFT_SUCCESS) throw cuda::Error(call + " failed with cufftResult " + std::to_string(status));
}

}  // namespace

#define REPRISE_CUFFT(name) REPRISE_CUDA_LIBRARY("cufft", CUFFT_VER_MAJOR, name)

GpuTransform::Handle::~Handle() { REPRISE_CUFFT(cufftDestroy)(value); }

GpuTransform::Handle::Handle() { require(REPRISE_CUFFT(cufftCreate)(&value), "cufftCreate"); }

void GpuTransform::load_library() { std::ignore = REPRISE_CUFFT(cufftCreate); }

GpuTransform::GpuTransform(const SearchPlan& plan, int batch) {
  long long samples = plan.samples;
  long long series_pitch = plan.series_pitch();
  long long spectrum_pitch = plan.spectrum_pitch();
  require(REPRISE_CUFFT(cufftSetAutoAllocation)(handle_.value, 0), "cufftSetAutoAllocation");
  require(REPRISE_CUFFT(cufftMakePlanMany64)(handle_.value, 1, &samples, &series_pitch, 1, series_pitch,
                                             &spectrum_pitch, 1, spectrum_pitch, CUFFT_R2C, batch,
                                             &scratch_bytes_),
          "cufftMakePlanMany64");
}

GpuTransform::GpuTransform(const SearchPlan& plan, int batch, cudaStream_t stream)
    : GpuTransform(plan, batch) {
  scratch_ = cuda::Buffer<std::byte>(scratch_bytes_);
  if (scratch_bytes_ > 0)
    require(REPRISE_CUFFT(cufftSetWorkArea)(handle_.value, scratch_.data()), "cufftSetWorkArea");
  require(REPRISE_CUFFT(cufftSetStream)(handle_.value, stream), "cufftSetStream");
}

void GpuTransform::operator()(float* series, Amplitude* spectra) const {
  static const auto execute = REPRISE_CUFFT(cufftExecR2C);
  require(execute(handle_.value, series, reinterpret_cast<cufftComplex*>(spectra)), "cufftExecR2C");
}

}  // namespace reprise::pulsar
