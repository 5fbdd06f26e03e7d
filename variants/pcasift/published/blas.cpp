#include <cublas_v2.h>

#include <string>

#include "harness/cuda/error.hpp"
#include "harness/cuda/library.hpp"
#include "reprise/errors.hpp"
#include "variants/pcasift/published/blas.hpp"

namespace reprise::pcasift {
namespace {

void require(cublasStatus_t status, const std::string& call) {
  if (status == CUBLAS_STATUS_ALLOC_FAILED) throw Unavailable("this GPU has too little memory for cuBLAS");
  if (status != CUBLAS_STATUS_SUCCESS)
    throw cuda::Error(call + " failed with cublasStatus " + std::to_string(status));
}

}  // namespace

#define REPRISE_CUBLAS(name) REPRISE_CUDA_LIBRARY("cublas", CUBLAS_VER_MAJOR, name)

Blas::Blas(cudaStream_t stream)
    : handle_(nullptr, [](cublasContext* handle) { REPRISE_CUBLAS(cublasDestroy_v2)(handle); }) {
  cublasHandle_t handle = nullptr;
  require(REPRISE_CUBLAS(cublasCreate_v2)(&handle), "cublasCreate");
  handle_.reset(handle);
  require(REPRISE_CUBLAS(cublasSetStream_v2)(handle, stream), "cublasSetStream");
}

void Blas::multiply(int rows, int columns, int terms, const float* left, const float* right, float* product,
                    int product_pitch) const {
  static const auto sgemm = REPRISE_CUBLAS(cublasSgemm_v2);
  static const auto sgemv = REPRISE_CUBLAS(cublasSgemv_v2);
  const float one = 1;
  const float zero = 0;
  if (columns == 1) {
    require(sgemv(handle_.get(), CUBLAS_OP_N, rows, terms, &one, left, rows, right, 1, &zero, product, 1),
            "cublasSgemv");
    return;
  }
  require(sgemm(handle_.get(), CUBLAS_OP_N, CUBLAS_OP_N, rows, columns, terms, &one, left, rows, right, terms,
                &zero, product, product_pitch),
          "cublasSgemm");
}

}  // namespace reprise::pcasift
