#include "support/text_lines.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

void TextLine::reject(std::string_view cause) const {
  throw InputError(fmt::format("{}: line {} ('{:.60}'): {}", path->string(), number, text, cause));
}

std::vector<TextLine> read_lines(const Path& path) {
  constexpr std::size_t longest_line = 4096;
  constexpr std::size_t most_lines = 2'000'000;
  // They would pass for comments.
  constexpr std::array spreadsheet_errors{"#n/a", "#value!", "#div/0!", "#ref!", "#name?", "#num!", "#null!"};
  std::string text = read_text_file(path);
  if (text.find('\0') != std::string::npos)
    throw InputError(path.string() + ": not plain text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::vector<TextLine> lines;
  for (std::size_t start = 0; start < text.size();) {
    const std::size_t end = std::min(text.find_first_of("\r\n", start), text.size());
    const TextLine& line = lines.emplace_back(
        TextLine{&path, static_cast<int>(lines.size()) + 1, lower_case(text.substr(start, end - start))});
    if (line.text.size() > longest_line) line.reject("too long");
    if (lines.size() > most_lines) line.reject("a list may have two million lines");
    if (line.text.starts_with('#') && std::ranges::any_of(spreadsheet_errors, [&](const char* error) {
          return line.text.starts_with(error);
        }))
      line.reject("a spreadsheet's error stands in place of a value");
    start = end + (text.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  return lines;
}

}  // namespace reprise
