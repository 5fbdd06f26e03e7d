#pragma once

#include <cstddef>

namespace reprise::subtraction {

/// Starts to fetch these values into the second level of the cache.
template <class T>
void prefetch(const T* first, std::ptrdiff_t count) {
  constexpr std::ptrdiff_t line = 64 / sizeof(T);
  for (std::ptrdiff_t k = 0; k < count + line - 1; k += line) {
    __builtin_prefetch(first + (k < count ? k : count - 1), 0, 2);
    asm volatile("");  // GCC would drop a loop that has no other effect.
  }
}

}  // namespace reprise::subtraction
