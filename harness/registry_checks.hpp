#pragma once

#include "harness/registry.hpp"

namespace reprise {

/// Throws InputError, naming the first mistake in what was registered. Registration itself runs before
/// main(), where an exception would only abort the program.
void check_registrations(const Registry& all);

}  // namespace reprise
