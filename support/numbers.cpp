#include "support/numbers.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

bool separates(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r') || c == ',' || c == ';' || c == '[' || c == ']' || c == '"' ||
         c == '(' || c == ')' || c == '=';
}

bool ends_line(char c) { return c == '\n' || c == '\r'; }

// A comma between digits, with no point anywhere, and other separators between digits on its line.
bool has_decimal_commas(std::string_view text) {
  const auto has_between_digits = [](std::string_view line, std::string_view marks) {
    for (std::size_t k = 1; k + 1 < line.size(); ++k) {
      if (marks.find(line[k]) != std::string_view::npos &&
          std::isdigit(static_cast<unsigned char>(line[k - 1])) != 0 &&
          std::isdigit(static_cast<unsigned char>(line[k + 1])) != 0)
        return true;
    }
    return false;
  };
  if (text.find(',') == std::string_view::npos || text.find_first_of(".[") != std::string_view::npos)
    return false;
  return std::ranges::any_of(split(text, "\r\n"), [&](const std::string& line) {
    return has_between_digits(line, ",") && has_between_digits(line, "; \t");
  });
}

}  // namespace

template <class Number>
std::vector<Number> parse_numbers(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError(source + ": not plain text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  if (has_decimal_commas(text))
    throw InputError(source + ": has commas in its numbers; use a point for decimals");
  std::vector<Number> numbers;
  const char* const end = text.data() + text.size();
  for (const char* word = text.data(); (word = std::find_if_not(word, end, separates)) != end;) {
    const char* const word_end = std::find_if(word, end, separates);
    double value = 0;
    const auto [stop, error] = std::from_chars(word + (*word == '+' ? 1 : 0), word_end, value);
    if (error == std::errc{} && stop == word_end && std::isfinite(static_cast<Number>(value))) {
      numbers.push_back(static_cast<Number>(value));
      word = word_end;
    } else if (*word == '#') {
      word = std::find_if(word, end, ends_line);
    } else if (numbers.empty() && stop != word_end) {
      // A title runs to the end of its line, or to a bracket, as in "H = [[1, 0, 0],".
      word = std::find_if(word, end, [](char c) { return ends_line(c) || c == '['; });
    } else {
      throw InputError(fmt::format("{}: line {}: '{:.30}' is not a finite number", source,
                                   std::ranges::count(text.substr(0, word - text.data()), '\n') + 1,
                                   std::string_view(word, word_end)));
    }
  }
  return numbers;
}

template std::vector<float> parse_numbers(std::string_view, const std::string&);
template std::vector<double> parse_numbers(std::string_view, const std::string&);

}  // namespace reprise
