// What observatories' headers say about their pixels.
#pragma once

#include <functional>
#include <map>
#include <string>
#include <vector>

#include "variants/subtraction/model/decoding.hpp"

namespace reprise::subtraction {

/// A header, wherever it is kept. Both functions ignore the case of a key.
struct HeaderLookup {
  std::function<std::optional<std::string>(const std::string& key)> text;
  /// The numbers of the keys that match a regular expression as a whole.
  std::function<std::vector<double>(const std::string& pattern)> numbers_like;
};

/// For a header that is given as each key's value. It refers to `values`, which must outlive it.
HeaderLookup lookup_in(const std::map<std::string, std::string>& values);

// Each list is in order of preference, and a pattern that matches several keys matches one for each
// amplifier. EGAIN is first, since cameras that write it use GAIN for a setting that is not in electrons.
using KeyPatterns = std::initializer_list<const char*>;
inline const KeyPatterns gain_keys{"EGAIN",       "GAIN",
                                   "ATODGN[A-D]", "CCDGAIN",
                                   "ATODGAIN",    "GAIN_?([A-D]|[0-9]{1,2})",
                                   "CELL\\.GAIN", "ESO DET OUT[0-9]* CONAD"};
inline const KeyPatterns read_noise_keys{
    "RDNOISE",          "READNOIS",     "READNSE",          "RON",
    "RDNOISE?[A-D0-9]", "READNSE[A-D]", "CELL\\.READNOISE", "ESO DET OUT[0-9]* RON"};
inline const KeyPatterns saturation_keys{"SATURATE", "SATLEVEL",        "SATURATI",         "SATUR",
                                         "MAXLIN",   "SATURAT[A-D0-9]", "CELL\\.SATURATION"};

/// Electrons for each unit of a pixel. Empty if the header does not tell, as for pixels in units of flux.
std::optional<double> gain_in(const HeaderLookup& header);
/// In electrons.
std::optional<double> read_noise_in(const HeaderLookup& header);
/// The lowest of the levels at which any amplifier saturates.
std::optional<double> saturation_in(const HeaderLookup& header);

Decoding decoding_in(const HeaderLookup& header);

}  // namespace reprise::subtraction
