#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace reprise {

/// The finite number that the whole of `text` spells, in any locale.
std::optional<double> parse_number(std::string_view text);

/// The non-empty runs of `text` between any of `separators`.
std::vector<std::string> split(std::string_view text, std::string_view separators);

std::string lower_case(std::string text);

/// Shell-style matching, ignoring case.
bool matches_glob(const std::string& pattern, const std::string& name);

/// The words as a shell would need them typed.
std::string shell_line(const std::vector<std::string>& words);

/// Aligned columns that also read as a Markdown table. The first row is the heading.
std::string format_table(const std::vector<std::vector<std::string>>& rows);

/// Three significant digits, without an exponent: "0.0123", "12.3", "1234".
std::string format_figure(double value);

/// "8.42 s", "1.77 ms", "3.60 us".
std::string format_seconds(double seconds);

}  // namespace reprise
