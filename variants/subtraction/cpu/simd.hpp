// The tuned CPU variants' inner loops. Each picks its vector instructions at run time.
#pragma once

#include <cstddef>
#include <cstdint>

#include "variants/subtraction/model/clipping.hpp"

namespace reprise::subtraction::simd {

/// correlate() may read and write this many values past the end of each row.
constexpr int overrun = 16;

/// A rectangle of `columns` x `rows` outputs, and a square kernel `width` wide. Both images have rows of
/// `pitch`.
struct Patch {
  int columns = 0;
  int rows = 0;
  int width = 0;
  std::ptrdiff_t pitch = 0;
};

/// out(x, y) = the sum over i and j of in(x + i, y + j) * taps(i, j).
void correlate(float* out, const float* in, const float* taps, const Patch& patch);
void correlate(double* out, const double* in, const double* taps, const Patch& patch);

/// The same for two images and two kernels whose values alternate. The patch counts pairs. A cell seldom
/// fills its last vector, and this way only one is left part empty.
void correlate_pairs(float* out, const float* in, const float* taps, const Patch& patch);

/// Writes the value and the variance of each pixel in turn, and returns whether any pixel is bad.
bool load_pairs(const Plane& plane, std::size_t first, int count, float* pairs);
/// Writes each tap, followed by the tap for the variance, which is its square or itself.
void make_tap_pairs(const double* kernel, int count, bool squares, float* pairs);
/// Adds the convolved values to the background in `models`, and writes the outputs as if no pixel were bad.
/// Returns whether one of the other image's is.
bool finish_as_clean(const Finisher& finisher, std::size_t first, int count, const float* pairs,
                     double* models);

/// out[x] = the sum over t of taps[t] * in[x + t * stride], for x < count.
void filter(double* out, const double* in, int count, const double* taps, int tap_count, int stride);

/// The product of each of `count` vectors with each other. `pitch`, their length, is a multiple of 8.
void multiply(const double* vectors, int count, int pitch, double* products);

/// Cholesky's factor U of a system laid out as in linear.hpp; the right-hand side's column gets the solution
/// of U'y = b. False if a pivot falls to `least_pivot` of its diagonal element.
bool factorise(const double* system, int unknowns, double least_pivot, double* factor);

/// The moments of the non-zero values that `bounds` keeps, where `mask` is 0 or null. It fetches the values
/// that lie `ahead` places further on into the cache. If `dropped` is given, the values that only the bounds
/// leave out are written there, and it moves past them. That may overrun too.
Moments moments(const float* values, const std::uint16_t* mask, std::size_t count, const Clipped& bounds,
                std::size_t ahead = 0, float** dropped = nullptr);

}  // namespace reprise::subtraction::simd
