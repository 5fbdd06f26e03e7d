// One image's features in a file. Descriptors are truncated towards zero, as Ke's are. Every failure is an
// InputError that names the file.
#pragma once

#include <span>

#include "support/files.hpp"
#include "variants/pcasift/model/feature.hpp"

namespace reprise::pcasift {

/// Lowe and Ke's text: the count and 36, then for each keypoint y, x, scale, angle and the descriptor.
void write_key_file(const Path& path, std::span<const Feature> features);
Features read_key_file(const Path& path);

/// An array of float32, with a row of x, y, scale, angle and the descriptor for each keypoint.
void write_feature_array(const Path& path, std::span<const Feature> features);
Features read_feature_array(const Path& path);

/// Whether a file starts as a key file does, of SIFT or PCA-SIFT.
bool is_key_file(const Path& path);
/// Whether a file is of a kind that these functions write.
bool holds_our_features(const Path& path);

}  // namespace reprise::pcasift
