#pragma once

#include <span>
#include <string>
#include <vector>

#include "support/files.hpp"

namespace reprise {

/// An array of two or more axes, in C's order. `type` is NumPy's name, such as "<f4". Throws InputError.
void write_npy(const Path& path, const std::string& type, const std::vector<std::size_t>& shape,
               std::span<const std::byte> values);

}  // namespace reprise
