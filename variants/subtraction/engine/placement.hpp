// Takes a subtraction's images to a GPU, and its result back.
#pragma once

#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// A copy on a GPU, of an exposure on the host or in the same workspace. A copy of a SharedImage must not
/// have been changed, because the original is used, and stays on the GPU for the next job.
Exposure copy_to(const Workspace& gpu, const Exposure& exposure);

Exposure copy_to_host(const Exposure& exposure);

/// It does nothing if the images are on the host already.
void bring_to_host(Difference& output);

}  // namespace reprise::subtraction
