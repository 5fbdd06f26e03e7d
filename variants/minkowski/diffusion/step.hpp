#pragma once

#include "datasets/generators/reaction.hpp"
#include "harness/cuda/stream.hpp"
#include "variants/minkowski/model/bitmap.hpp"
#include "variants/minkowski/model/field.hpp"
#include "variants/minkowski/model/moments.hpp"

namespace reprise::minkowski {

/// What a step takes from the first species' new values, which are never NaN, while it holds them.
struct Gathering {
  std::uint32_t* words = nullptr;  ///< For a Bitmap::by_rows of the values above `level`; null for none.
  double level = 0;
  Moments* moments = nullptr;  ///< Added to, along with `words`; null for none.
};

struct Step {
  Reaction reaction;
  Extent extent;  ///< At most 4096 a side.
  const double* from;
  double* to;
  Gathering gathering;
  bool downwards = false;  ///< The order of the planes. It changes only what is found in the cache.
};

void queue_step(const Step& step, cudaStream_t stream);

/// Adds to `moments`, in a pass of its own.
void queue_moments(const double* values, std::int64_t count, Moments* moments, cudaStream_t stream);

}  // namespace reprise::minkowski
