#pragma once

#include <cuda_runtime_api.h>

#include <memory>

struct cublasContext;

namespace reprise::pcasift {

/// cuBLAS, loaded at run time: linking it would add 85 ms to the start of every command.
class Blas {
 public:
  /// Throws Unavailable if the library is missing.
  explicit Blas(cudaStream_t stream);

  /// Queues product = left x right, for matrices stored by columns. The product's are `product_pitch` apart.
  /// With one column, that is cuBLAS's product of a matrix and a vector.
  void multiply(int rows, int columns, int terms, const float* left, const float* right, float* product,
                int product_pitch) const;

 private:
  std::unique_ptr<cublasContext, void (*)(cublasContext*)> handle_;
};

}  // namespace reprise::pcasift
