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

/// Whether a file starts as the one or the other does.
bool is_key_file(const Path& path);
bool is_feature_array(const Path& path);

}  // namespace reprise::pcasift
