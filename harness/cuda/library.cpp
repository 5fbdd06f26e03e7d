#include "harness/cuda/library.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include "reprise/errors.hpp"

namespace reprise::cuda {

void* library_symbol(const char* library, int major, const char* name) {
  const std::string file = fmt::format("lib{}.so.{}", library, major);
  for (const char* folder : {"", REPRISE_CUDA_LIBRARY_FOLDER "/", "/usr/local/cuda/lib64/"}) {
    void* const handle = dlopen((folder + file).c_str(), RTLD_NOW);
    if (void* const address = handle != nullptr ? dlsym(handle, name) : nullptr) return address;
  }
  throw Unavailable(file + " was not found; add the CUDA toolkit's libraries to LD_LIBRARY_PATH");
}

}  // namespace reprise::cuda
