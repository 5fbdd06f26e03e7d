// NVIDIA's shared libraries are loaded on first use. A host may lack the driver, and cuFFT and cuBLAS are
// large, slow to load, and needed by few variants.
#pragma once

namespace reprise::cuda {

/// Finds a function in lib`library`.so.`major`, which then stays loaded. Throws Unavailable.
void* library_symbol(const char* library, int major, const char* name);

}  // namespace reprise::cuda

#define REPRISE_CUDA_LIBRARY(library, major, name) \
  reinterpret_cast<decltype(&(name))>(::reprise::cuda::library_symbol(library, major, #name))
