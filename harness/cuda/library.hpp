// cuFFT and cuBLAS are loaded on first use. They are large and slow to load, and few variants need them.
#pragma once

namespace reprise::cuda {

/// From lib`library`.so.`major`, which then stays loaded. Throws Unavailable.
void* library_symbol(const char* library, int major, const char* name);

}  // namespace reprise::cuda

#define REPRISE_CUDA_LIBRARY(library, major, name) \
  reinterpret_cast<decltype(&(name))>(::reprise::cuda::library_symbol(library, major, #name))
