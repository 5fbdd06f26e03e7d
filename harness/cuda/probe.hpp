// Whether this build's kernels can run on the selected GPU.
#pragma once

#include <cuda_runtime_api.h>

namespace reprise::cuda {

cudaError_t load_a_kernel();

/// The oldest compute capability that this build has code for, such as 75 for 7.5.
int oldest_architecture();

}  // namespace reprise::cuda
