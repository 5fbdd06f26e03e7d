#pragma once

#include "variants/minkowski/model/cells.hpp"
#include "variants/minkowski/model/moments.hpp"

namespace reprise::minkowski {

// Their defaults are zero, which is how OpenMP starts each thread's copy.
#pragma omp declare reduction(+ : Counts, Moments : omp_out += omp_in)

}  // namespace reprise::minkowski
