#pragma once

#include "harness/results/values.hpp"
#include "variants/minkowski/model/field.hpp"

namespace reprise::minkowski {

/// The middle plane, white in the object, thinned to at most 96 pixels a side.
Preview preview_object(const Field& field, Threshold threshold);

}  // namespace reprise::minkowski
