// What the commands and the library do alike around the two engines.
#pragma once

#include <cmath>

#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

// These decide between the CPU and the GPU.
constexpr double one_core_s_per_pixel = 2e-7;
constexpr double extraction_gpu_start_s = 0.8;
constexpr double one_core_s_per_pair = 1.5e-9;
constexpr double matching_gpu_start_s = 0.5;

/// Squared distances between descriptors with larger components could overflow.
constexpr float largest_component = 1e18F;

/// Files hold whole numbers, and a descriptor must match alike whether or not it has been through one.
inline Descriptor truncated(Descriptor descriptor) {
  // Every real from 2^23 on is whole already. Unlike std::trunc, this is vector code on any x86-64.
  for (float& component : descriptor)
    component = std::abs(component) < 0x1p23F
                    ? std::copysign(static_cast<float>(static_cast<int>(component)), component)
                    : component;
  return descriptor;
}

}  // namespace reprise::pcasift
