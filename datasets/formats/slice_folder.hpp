#pragma once

#include <vector>

#include "support/files.hpp"

namespace reprise {

/// A folder's TIFF files, in the order of the one number that varies in their names. A stray picture, a
/// second channel or a missing slice would change the answer and show no sign, so the first two throw
/// InputError and the last is noted.
std::vector<Path> slices_in(const Path& folder, std::vector<std::string>& notes);

}  // namespace reprise
