// Help for a name that was mistyped.
#pragma once

#include <string>
#include <vector>

namespace reprise {

/// "; did you mean 'x'?" for the nearest of `names`, or empty if none is near.
std::string suggestion(const std::string& typed, const std::vector<std::string>& names);

/// The end of a message: any suggestion, and then all the names.
std::string choices(const std::string& typed, const std::vector<std::string>& names);

}  // namespace reprise
