// What one pixel means on the way in, and becomes on the way out.
#pragma once

#include <cfloat>
#include <cmath>
#include <cstdint>

#include "variants/subtraction/model/geometry.hpp"

namespace reprise::subtraction {

/// The bits of the output mask, which are HOTPANTS's.
namespace bits {
constexpr unsigned fill_value = 0x01;
constexpr unsigned too_high = 0x02;
constexpr unsigned too_low = 0x04;
constexpr unsigned not_finite = 0x08;
constexpr unsigned spoiled = 0x10;  ///< Too much of the kernel's weight lay on bad pixels.
constexpr unsigned input_mask = 0x20;
constexpr unsigned touched = 0x40;  ///< The kernel touched a bad pixel, but the result is usable.
constexpr unsigned bad = 0x80;
constexpr unsigned cosmic_ray = 0x100;  ///< This bit and the next are ours.
constexpr unsigned padding = 0x200;
constexpr unsigned unusable = 0x8000;
}  // namespace bits

/// The lowest bits of a value in a plane of flags.
REPRISE_HOST_DEVICE inline std::uint64_t bits_of_flag(double value) {
  return std::abs(value) < 0x1p62 ? static_cast<std::uint64_t>(static_cast<std::int64_t>(value)) : 0;
}

/// In a mask that the user gave, any pixel that is not 0 is bad, and keeps its own low bits.
REPRISE_HOST_DEVICE inline std::uint16_t user_mask_flags(double value) {
  return static_cast<std::uint16_t>(value == 0 ? 0 : bits_of_flag(value) | bits::input_mask);
}

struct Detector {
  float lower = 0;
  float upper = 25000;
  float search_upper = 25000;  ///< No substamp is centred on a star this bright.
  float gain = 1;
  float read_noise = 0;
};

REPRISE_HOST_DEVICE inline bool is_finite(float value) { return std::abs(value) <= FLT_MAX; }

/// Values from here up, such as 1e30, mark bad pixels. Their squares would overflow.
constexpr float beyond_any_light = 1e19F;

/// HOTPANTS leaves pixels that are exactly zero out of every statistic.
constexpr float zero_limit = 1e-10F;
REPRISE_HOST_DEVICE inline bool is_zero(float value) { return std::abs(value) <= zero_limit; }

/// One input image, in host or device memory.
struct Plane {
  const float* pixels = nullptr;
  const float* noise = nullptr;         ///< Standard deviations; null if the detector's model gives them.
  const std::uint16_t* mask = nullptr;  ///< Bits to add; may be null.
  Detector detector;
  float fill = 0;

  /// A bad pixel that cannot be light, such as NaN, -9999 or 1e30, counts as 0, so that it cannot spread
  /// beyond the mask. A saturated one keeps its value.
  [[nodiscard]] REPRISE_HOST_DEVICE float value(std::size_t i) const {
    const float pixel = pixels[i];
    const float least = detector.lower < 0 ? detector.lower : 0;
    return pixel > least && pixel < beyond_any_light ? pixel : 0;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE bool is_undefined(std::size_t i) const {
    return !is_finite(pixels[i]) || (noise != nullptr && !is_finite(noise[i] * noise[i]));
  }

  [[nodiscard]] REPRISE_HOST_DEVICE float variance(std::size_t i) const {
    const float counts_per_electron = 1 / detector.gain;
    const float read_noise = detector.read_noise * counts_per_electron;
    const float variance = noise != nullptr
                               ? noise[i] * noise[i]
                               : std::abs(value(i)) * counts_per_electron + read_noise * read_noise;
    return is_finite(variance) ? variance : 0;
  }

  /// Either 0, or bits::bad with its causes.
  [[nodiscard]] REPRISE_HOST_DEVICE unsigned flags(std::size_t i) const {
    const float pixel = pixels[i];
    unsigned causes =
        (pixel == fill ? bits::fill_value : 0) | (pixel >= detector.upper ? bits::too_high : 0) |
        (pixel <= detector.lower ? bits::too_low : 0) | (is_undefined(i) ? bits::not_finite : 0);
    if (mask != nullptr) causes |= mask[i];
    return causes != 0 ? causes | bits::bad : 0;
  }

  /// Whether any of `count` pixels has flags, in a form that vectorises.
  [[nodiscard]] REPRISE_HOST_DEVICE bool any_bad(std::size_t first, int count) const {
    int bad = 0;
    for (std::size_t i = first; i < first + count; ++i) {
      const float pixel = pixels[i];
      bad |= -static_cast<int>(pixel == fill) | -static_cast<int>(!(pixel < detector.upper)) |
             -static_cast<int>(!(pixel > detector.lower));
    }
    if (noise != nullptr) {
      for (std::size_t i = first; i < first + count; ++i)
        bad |= -static_cast<int>(!is_finite(noise[i] * noise[i]));
    }
    if (mask != nullptr) {
      for (std::size_t i = first; i < first + count; ++i) bad |= mask[i];
    }
    return bad != 0;
  }
};

struct Planes {
  Plane template_image;
  Plane science;

  [[nodiscard]] REPRISE_HOST_DEVICE const Plane& operator[](Side side) const {
    return side == Template ? template_image : science;
  }
  [[nodiscard]] REPRISE_HOST_DEVICE unsigned flags(std::size_t i) const {
    return template_image.flags(i) | science.flags(i);
  }
};

/// An image, its noise and its mask, for writing. The last two may be null.
struct Layers {
  float* pixels = nullptr;
  float* noise = nullptr;
  std::uint16_t* mask = nullptr;
};

struct OutputPlanes {
  float* difference = nullptr;
  float* noise = nullptr;
  std::uint16_t* mask = nullptr;
  float* convolved = nullptr;  ///< May be null.
};

/// What the kernel gathered for one pixel.
struct Gathered {
  double model = 0;  ///< The convolved image, with the background added.
  float variance = 0;
  float bad_share = 0;  ///< Of the kernel's absolute weight; above 0 exactly if it touched a bad pixel.
};

/// No tap counts for less than this in `bad_share`.
constexpr float least_weight = 1e-30F;

/// Turns convolved sums into the output images.
struct Finisher {
  Plane convolved;
  Plane other;
  OutputPlanes out;
  float scale = 1;
  float sign = 1;  ///< Makes the difference science minus template.
  float most_bad_share = 0;
  float noise_fill = 0;
  bool fill_unusable = true;
  bool variance_by_plain_kernel = false;

  Finisher(const Planes& planes, Side side, const OutputPlanes& outputs, const Options& options,
           double kernel_sum)
      : convolved(planes[side]),
        other(planes[opposite(side)]),
        out(outputs),
        scale(options.units == side ? static_cast<float>(1 / kernel_sum) : 1),
        sign(side == Template ? 1 : -1),
        most_bad_share(static_cast<float>(1 - options.usable_share)),
        noise_fill(options.noise_fill),
        fill_unusable(options.fill_unusable),
        variance_by_plain_kernel(options.variance_by_plain_kernel) {}

  REPRISE_HOST_DEVICE void finish(std::size_t i, const Gathered& sums) const {
    unsigned mask = convolved.flags(i) | other.flags(i);
    if (mask != 0) mask |= bits::unusable;
    if (sums.bad_share > 0)
      mask |= sums.bad_share > most_bad_share ? bits::spoiled | bits::unusable : bits::touched;
    const bool filled = fill_unusable && (mask & bits::unusable) != 0;
    out.difference[i] = filled ? other.fill : difference(i, sums.model);
    out.noise[i] = filled ? noise_fill : noise(i, sums.variance);
    out.mask[i] = static_cast<std::uint16_t>(mask);
    if (out.convolved != nullptr) out.convolved[i] = static_cast<float>(sums.model) * scale;
  }

  /// The frame is not convolved. As in HOTPANTS, its noise and mask are those of the other image alone.
  REPRISE_HOST_DEVICE void finish_frame(std::size_t i) const {
    out.difference[i] = other.fill;
    out.noise[i] = std::sqrt(other.variance(i));
    out.mask[i] = static_cast<std::uint16_t>(other.flags(i) | bits::unusable);
    if (out.convolved != nullptr) out.convolved[i] = other.fill;
  }

  [[nodiscard]] REPRISE_HOST_DEVICE float difference(std::size_t i, double model) const {
    return static_cast<float>(other.value(i) - model) * (sign * scale);
  }
  /// A variance convolved with K itself can dip below zero.
  [[nodiscard]] REPRISE_HOST_DEVICE float noise(std::size_t i, float convolved_variance) const {
    return std::sqrt(std::max(convolved_variance + other.variance(i), 0.0F)) * scale;
  }
};

/// The part of the convolved image that one cell reads.
struct CellTile {
  float* value = nullptr;
  float* variance = nullptr;
  std::uint8_t* bad = nullptr;
  int pitch = 0;

  /// Returns whether the pixel is bad.
  [[nodiscard]] REPRISE_HOST_DEVICE bool load(int at, const Plane& plane, std::size_t i) const {
    value[at] = plane.value(i);
    variance[at] = plane.variance(i);
    bad[at] = plane.flags(i) != 0 ? 1 : 0;
    return bad[at] != 0;
  }

  /// The sums for pixel (x, y) of the cell, in double precision and without the background. The paper's
  /// Algorithm 2 has the columns in the outer loop; a CPU wants the rows there.
  template <bool ColumnsOutside>
  [[nodiscard]] REPRISE_HOST_DEVICE Gathered gather(const double* kernel, int width, int x, int y,
                                                    bool by_plain_kernel, bool any_bad) const {
    double model = 0;
    double spread = 0;
    for (int outer = 0; outer < width; ++outer) {
      for (int inner = 0; inner < width; ++inner) {
        const int i = ColumnsOutside ? outer : inner;
        const int j = ColumnsOutside ? inner : outer;
        const double tap = kernel[j * width + i];
        const int at = (y + j) * pitch + x + i;
        model += tap * value[at];
        spread += (by_plain_kernel ? tap : tap * tap) * variance[at];
      }
    }
    return {model, static_cast<float>(spread), any_bad ? bad_share(kernel, width, x, y) : 0};
  }

  [[nodiscard]] REPRISE_HOST_DEVICE float bad_share(const double* kernel, int width, int x, int y) const {
    double all = 0;
    double on_bad = 0;
    for (int j = 0; j < width; ++j) {
      for (int i = 0; i < width; ++i) {
        const double weight = std::abs(kernel[j * width + i]) + least_weight;
        all += weight;
        on_bad += weight * bad[(y + j) * pitch + x + i];
      }
    }
    return static_cast<float>(on_bad / all);
  }
};

}  // namespace reprise::subtraction
