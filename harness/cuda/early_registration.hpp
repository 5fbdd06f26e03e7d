// The build includes this first in every CUDA file of the libraries; no source includes it.
//
// nvcc makes a file's kernels known to CUDA in a generated function with the attribute __constructor__. Such
// functions run in link order, so a user's global object would be constructed before our kernels are known.
// With a priority, they run before every ordinary global's constructor.
#pragma once

#define __constructor__ __constructor__(200)
