#pragma once

namespace reprise {

/// CMake defines the macro. A call to a function that only a CUDA build defines must sit in a template,
/// behind `if constexpr` on this.
constexpr bool built_with_cuda = REPRISE_HAVE_CUDA;

}  // namespace reprise
