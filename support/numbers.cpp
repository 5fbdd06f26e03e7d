#include "support/numbers.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <cmath>

#include "support/errors.hpp"

namespace reprise {
namespace {

bool separates(char c) {
  return c == ' ' || (c >= '\t' && c <= '\r') || c == ',' || c == ';' || c == '[' || c == ']' || c == '"';
}

}  // namespace

template <class Number>
std::vector<Number> parse_numbers(std::string_view text, const std::string& source) {
  if (text.find('\0') != std::string_view::npos)
    throw InputError(source + ": not plain text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.remove_prefix(3);
  std::vector<Number> numbers;
  const char* const end = text.data() + text.size();
  for (const char* word = text.data(); (word = std::find_if_not(word, end, separates)) != end;) {
    const char* const word_end = std::find_if(word, end, separates);
    double value = 0;
    const auto [stop, error] = std::from_chars(word + (*word == '+' ? 1 : 0), word_end, value);
    if (error == std::errc{} && stop == word_end && std::isfinite(static_cast<Number>(value))) {
      numbers.push_back(static_cast<Number>(value));
      word = word_end;
    } else if (*word == '#' || (numbers.empty() && stop != word_end)) {
      word = std::find_if(word, end, [](char c) { return c == '\n' || c == '\r'; });
    } else {
      throw InputError(fmt::format("{}: line {}: '{:.30}' is not a finite number", source,
                                   std::count(text.data(), word, '\n') + 1,
                                   std::string_view(word, word_end)));
    }
  }
  return numbers;
}

template std::vector<float> parse_numbers(std::string_view, const std::string&);
template std::vector<double> parse_numbers(std::string_view, const std::string&);

}  // namespace reprise
