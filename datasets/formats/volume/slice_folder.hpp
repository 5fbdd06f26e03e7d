#pragma once

#include <vector>

#include "support/files.hpp"

namespace reprise {

/// Whether it is a folder, or a pattern such as "scan/rec*.png" that picks some of a folder's files.
bool names_slices(const Path& path);

/// The numbered series of pictures there, in the order of the number that counts them. A
/// preview is left out and a gap is noted. A second series or a second channel throws InputError, as a guess
/// would change the answer and show no sign.
std::vector<Path> slices_in(const Path& folder, std::vector<std::string>& notes);

}  // namespace reprise
