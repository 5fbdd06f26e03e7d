// Formats that scanners, microscopes and phones write, but that are not read.
#pragma once

#include "support/files.hpp"

namespace reprise {

/// If the file or folder is in one of them, throws an InputError that names the format and a way to convert
/// it.
void refuse_other_format(const Path& path);

}  // namespace reprise
