// A core of a large server waits so long for memory that its own fetching ahead gives it only a third of the
// bandwidth that it can have. These start to fetch values into the second level of the cache. On a GPU they
// do nothing.
#pragma once

#include <cstddef>

#include "support/host_device.hpp"

namespace reprise {

/// For a part of a longer run, whose next part will fetch any line that is left over.
template <class T>
REPRISE_HOST_DEVICE void prefetch_lines([[maybe_unused]] const T* first,
                                        [[maybe_unused]] std::ptrdiff_t count) {
#ifndef __CUDA_ARCH__
  for (std::ptrdiff_t k = 0; k < count; k += 64 / sizeof(T)) {
    __builtin_prefetch(first + k, 0, 2);
    asm volatile("");  // GCC would drop a loop that has no other effect.
  }
#endif
}

/// There must be at least one value.
template <class T>
REPRISE_HOST_DEVICE void prefetch(const T* first, std::ptrdiff_t count) {
  prefetch_lines(first, count);
  prefetch_lines(first + count - 1, 1);
}

}  // namespace reprise
