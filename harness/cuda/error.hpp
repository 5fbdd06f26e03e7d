#pragma once

#include <cuda_runtime_api.h>

#include <stdexcept>

namespace reprise::cuda {

class Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// Throws Unavailable if this GPU cannot do the job at all (too little memory, no code for it), else Error.
[[noreturn]] void fail(cudaError_t status, const char* call, const char* file, int line);

/// For destructors, which must not throw: reports on standard error.
void report(cudaError_t status, const char* call) noexcept;

}  // namespace reprise::cuda

#define REPRISE_CUDA(call)                                                    \
  do {                                                                        \
    if (const cudaError_t cuda_status = (call); cuda_status != cudaSuccess) { \
      ::reprise::cuda::fail(cuda_status, #call, __FILE_NAME__, __LINE__);     \
    }                                                                         \
  } while (false)

#define REPRISE_CUDA_RELEASE(call) ::reprise::cuda::report((call), #call)
