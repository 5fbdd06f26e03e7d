// A core of a large server waits so long for memory that its own fetching ahead gives it only a third of the
// bandwidth that it can have. These start to fetch values into the second level of the cache.
#pragma once

#include <cstddef>

namespace reprise {

/// For a part of a longer run, whose next part will fetch any line that is left over.
template <class T>
void prefetch_lines(const T* first, std::ptrdiff_t count) {
  for (std::ptrdiff_t k = 0; k < count; k += 64 / sizeof(T)) {
    __builtin_prefetch(first + k, 0, 2);
    asm volatile("");  // GCC would drop a loop that has no other effect.
  }
}

/// There must be at least one value.
template <class T>
void prefetch(const T* first, std::ptrdiff_t count) {
  prefetch_lines(first, count);
  prefetch_lines(first + count - 1, 1);
}

}  // namespace reprise
