#pragma once

#include <span>

namespace reprise {

/// Throws InputError, naming the first value that is not from `low` to `high`. `what` says what a value is,
/// as in "pixel".
void require_within(std::span<const float> values, float low, float high, const char* what);

}  // namespace reprise
