#include "support/text_lines.hpp"

#include <fmt/core.h>

#include <regex>
#include <sstream>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {

void TextLine::reject(std::string_view cause) const {
  throw InputError(fmt::format("{}: line {} ('{:.60}'): {}", path->string(), number, text, cause));
}

std::vector<TextLine> read_lines(const Path& path) {
  constexpr std::size_t longest_line = 4096;
  std::string text = read_text_file(path);
  if (text.find('\0') != std::string::npos)
    throw InputError(path.string() + ": not plain text; save it as UTF-8");
  if (text.starts_with("\xEF\xBB\xBF")) text.erase(0, 3);
  std::istringstream stream(std::regex_replace(text, std::regex("\r\n?"), "\n"));
  std::vector<TextLine> lines;
  for (std::string line; std::getline(stream, line);) {
    lines.push_back({&path, static_cast<int>(lines.size()) + 1, lower_case(line)});
    if (line.size() > longest_line) lines.back().reject("too long");
  }
  return lines;
}

}  // namespace reprise
