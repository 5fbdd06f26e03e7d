#pragma once

#include "harness/registry.hpp"

namespace reprise {

/// Throws InputError, naming an author's slip in what was registered. Registration runs before main, and so
/// cannot.
void require_sound(const Registry& all);

}  // namespace reprise
