// The cleaning's arithmetic is written once for a *team*: one thread on the CPU, or a block or a warp on the
// GPU. Every member of a team makes the same calls, and each gets the result. The files that instantiate this
// arithmetic are compiled without fused multiply-adds, so that both processors round alike.
#pragma once

#include "variants/pulsar/model/levels.hpp"

namespace reprise::pulsar {

/// A team of one.
struct Alone {
  static int rank() { return 0; }
  static int size() { return 1; }
  /// Waits until what each member has written can be read by all.
  static void sync() {}
  static double sum(double value) { return value; }
  static float max(float value) { return value; }
  static float median(const float* values, int count) {
    return median_of({values, static_cast<std::size_t>(count)});
  }
};

}  // namespace reprise::pulsar
