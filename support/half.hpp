// The two reals of 16 bits, for which C++20 has no types.
#pragma once

#include <cstdint>
#include <cstring>

#include "support/host_device.hpp"

namespace reprise {

REPRISE_HOST_DEVICE inline float float_with_bits(std::uint32_t bits) {
  float value = 0;
  std::memcpy(&value, &bits, sizeof value);
  return value;
}

/// IEEE 754's binary16.
struct Half {
  std::uint16_t bits;

  REPRISE_HOST_DEVICE explicit operator float() const {
    const std::uint32_t sign = (bits & 0x8000U) << 16U;
    const std::uint32_t rest = (bits & 0x7fffU) << 13U;
    if ((bits & 0x7c00U) == 0x7c00U) return float_with_bits(sign | rest | 0x7f800000U);
    // The factor is the difference between the two types' biases, and also normalises a subnormal number.
    return float_with_bits(sign | rest) * 0x1p112F;
  }
};

/// The upper half of a float.
struct BFloat {
  std::uint16_t bits;

  REPRISE_HOST_DEVICE explicit operator float() const { return float_with_bits(std::uint32_t{bits} << 16U); }
};

}  // namespace reprise
