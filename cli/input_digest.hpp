#pragma once

#include <string>

#include "support/files.hpp"

namespace reprise::cli {

/// The digest of a file or folder that is named as a workload's input. It includes the voxels of a volume
/// that is named by its header. It leaves out what a file manager puts into a folder, such as .DS_Store.
std::string digest_of_input(const Path& path);

}  // namespace reprise::cli
