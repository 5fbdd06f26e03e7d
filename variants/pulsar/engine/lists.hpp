// The ranges and lists that a user types or saves for a search. Each throws InputError.
#pragma once

#include "support/files.hpp"
#include "variants/pulsar/model/search_plan.hpp"

namespace reprise::pulsar {

/// "DM", "LOW:HIGH" or "LOW:HIGH:STEP".
DmRange parse_dm_range(const std::string& text);

/// A list such as "50,1.25:0.01" of frequencies, each with or without a width, or else the name of a file. A
/// row of the file is as in PRESTO's .birds and .zaplist: a frequency, then perhaps a width, a number of
/// harmonics and whether the width grows with them.
std::vector<IgnoredLine> parse_ignored(const std::string& list_or_file);

/// A list such as "0:3,17" of channels and ranges that include both ends, or else the name of a file of them.
std::vector<Bins> parse_channels(const std::string& list_or_file);

}  // namespace reprise::pulsar
