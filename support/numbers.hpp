// Text that is nothing but numbers, such as a matrix.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace reprise {

/// Every number, as a float or a double, whatever the lines are. White space, commas, semicolons and brackets
/// separate them. It skips a byte-order mark, comments from '#', and title lines before the first number.
/// Throws InputError, naming `source` and the line, at anything else.
template <class Number>
std::vector<Number> parse_numbers(std::string_view text, const std::string& source);

}  // namespace reprise
