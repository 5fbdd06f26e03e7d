// Results, reports and image headers are sent to other people, so they name files without their folders,
// which would show where a user's data are and who the user is.
#pragma once

#include <string>
#include <vector>

#include "support/files.hpp"

namespace reprise {

/// The last part of a name. The user's home folder gives "~".
std::string base_name(const Path& path);

/// A command line with the base name of each file, also in words such as --out=FILE and NAME=FILE.
std::vector<std::string> without_folders(std::vector<std::string> command);

/// Free text, such as a message or a compiler's flags, without the folders of `files` or of any absolute
/// name.
std::string without_folders(std::string text, const std::vector<Path>& files = {});

}  // namespace reprise
