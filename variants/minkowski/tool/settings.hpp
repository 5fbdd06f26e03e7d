// What a user types for `reprise minkowski`. Each function throws InputError, naming its option.
#pragma once

#include "datasets/formats/volume_file.hpp"
#include "variants/minkowski/model/functionals.hpp"

namespace reprise::minkowski {

constexpr std::size_t most_thresholds = 10000;

/// Numbers and ranges FIRST:LAST[:STEP], between commas or spaces. A range includes LAST if a step lands on
/// it.
std::vector<double> parse_levels(const std::string& text);

/// "X,Y,Z", or one size for all three.
Spacing parse_spacing(const std::string& text);

/// `shape` is "X,Y,Z" or "XxYxZ", with x the fastest in the file.
RawFormat parse_raw_format(const std::string& shape, const std::string& type, bool big_endian,
                           std::uint64_t offset);

}  // namespace reprise::minkowski
