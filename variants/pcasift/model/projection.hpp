#pragma once

#include <string>
#include <vector>

#include "variants/pcasift/model/patch.hpp"

namespace reprise::pcasift {

/// The linear map from a patch's normalised gradients to its descriptor.
struct Projection {
  std::vector<float> mean = std::vector<float>(gradient_length);
  /// For each gradient, its component of every eigenvector.
  std::vector<Descriptor> components = std::vector<Descriptor>(gradient_length);
};

/// The one that ships with the program.
const Projection& trained_projection();

/// Ke's format: the means, then the components, as numbers between white space. These throw InputError.
Projection read_projection(const std::string& path);
void write_projection(const std::string& path, const Projection& projection);

/// Gradients and projection are both linear, so they can be one matrix with 1681 rows in place of 3042:
///
///     descriptor = gradient_factor * (patch x weights) - offset
///
/// A constant added to the patch changes nothing.
struct FoldedProjection {
  explicit FoldedProjection(const Projection& projection);

  std::vector<Descriptor> weights = std::vector<Descriptor>(patch_pixels);
  Descriptor offset{};
};

}  // namespace reprise::pcasift
