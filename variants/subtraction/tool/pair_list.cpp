#include "variants/subtraction/tool/pair_list.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <iostream>
#include <regex>
#include <utility>

#include "reprise/errors.hpp"

namespace reprise::subtraction {
namespace {

constexpr std::size_t longest_line = 8192;

// Quotes, and the brackets of "mosaic.fits[SCI,2]", hide separators. Empty cells are dropped.
std::vector<std::string> cut_at(const std::string& line, std::string_view separators) {
  std::vector<std::string> cells(1);
  bool in_quotes = false;
  bool in_brackets = false;
  for (const char letter : line) {
    if (letter == '"') {
      in_quotes = !in_quotes;
    } else if (!in_quotes && !in_brackets && separators.find(letter) != std::string_view::npos) {
      cells.emplace_back();
    } else {
      in_brackets = letter == '[' || (in_brackets && letter != ']');
      cells.back() += letter;
    }
  }
  for (std::string& cell : cells) {
    cell.erase(cell.find_last_not_of(" \t") + 1);
    cell.erase(0, cell.find_first_not_of(" \t"));
  }
  std::erase(cells, "");
  return cells;
}

bool is_there(const std::string& name) {
  std::error_code unknown;
  return std::filesystem::is_regular_file(split_file_part(name).file, unknown);
}

// A file's name may hold any of the separators, so the one that gives two files is taken if there is one.
std::vector<std::string> cells_of(const std::string& line) {
  std::vector<std::string> first_split;
  for (const char* separators : {"\t", ",", ";", "|", " \t"}) {
    std::vector<std::string> cells = cut_at(line, separators);
    if (cells.size() < 2) continue;
    if (is_there(cells[0]) && is_there(cells[1])) return cells;
    if (first_split.empty()) first_split = std::move(cells);
  }
  return first_split.empty() ? cut_at(line, "\t,;|") : first_split;
}

}  // namespace

PairList::PairList(const Path& name)
    : name_(name == "-" ? "standard input" : name.string()),
      is_stream_(name == "-" || std::filesystem::is_other(name)),
      text_(name == "-" ? std::cin : file_) {
  if (!is_stream_) {
    require_readable(name);
    if (const std::string start = read_start(name, 1 << 16);
        start.find('\0') != std::string::npos || start.starts_with("SIMPLE  ="))
      throw InputError(name_ + ": not plain text; save the list as UTF-8");
  }
  if (name != "-") file_.open(name);
}

// A line ends at once at a carriage return, so that nothing waits for a line feed that may never come.
std::optional<std::string> PairList::next_line() {
  std::string line;
  for (char letter = 0; text_.get(letter);) {
    if (std::exchange(after_carriage_return_, letter == '\r') && letter == '\n') continue;
    if (letter == '\n' || letter == '\r') return line;
    if (line.size() <= longest_line) line += letter;
  }
  return line.empty() ? std::nullopt : std::optional(line);
}

// Before the first pair, a line that names no file is a title or the columns' headings.
bool PairList::take_heading(const std::vector<std::string>& cells) {
  static const std::regex image_name(R"(\.(fits?|fts|fz|gz)\b)", std::regex::icase);
  static const std::regex template_heading("(te?mpl|ref|old).*", std::regex::icase);
  if (has_begun_ || line_number_ > 20 || std::ranges::any_of(cells, [](const std::string& cell) {
        return std::regex_search(cell, image_name) || is_there(cell);
      }))
    return false;
  template_is_first_ = cells.size() >= 2 && std::regex_match(cells[0], template_heading) &&
                       std::regex_match(cells[1], std::regex("(sci|new|im|frame|targ).*", std::regex::icase));
  return true;
}

std::optional<ListedPair> PairList::next() {
  while (std::optional<std::string> line = next_line()) {
    if (++line_number_ == 1 && line->starts_with("\xEF\xBB\xBF")) line->erase(0, 3);
    if (line->find('\0') != std::string::npos) reject("not plain text; save it as UTF-8");
    if (line->size() > longest_line) reject("too long");
    const std::vector<std::string> cells = cells_of(*line);
    if (cells.empty() || cells[0].starts_with('#') || take_heading(cells)) continue;
    has_begun_ = true;
    if (cells.size() < 2 || cells.size() > 3)
      reject(fmt::format("'{:.60}' is not a science image and its template; put a name with spaces in quotes",
                         *line));
    const std::string name = cells.size() == 3 ? cells[2] : "";
    if (name.find('/') != std::string::npos)
      reject("the third column names the difference within --out, so it cannot have a folder");
    return ListedPair{cells[template_is_first_ ? 1 : 0], cells[template_is_first_ ? 0 : 1], name};
  }
  return std::nullopt;
}

void PairList::reject(const std::string& cause) const {
  throw InputError(fmt::format("{}: line {}: {}", name_, line_number_, cause));
}

std::string difference_name(const Path& frame) {
  static const std::regex ending(R"((\.(fits?|fts))?(\.fz|\.gz)?$)", std::regex::icase);
  static const std::regex punctuation("[^[:alnum:]_]+");
  const auto [file, part] = split_file_part(frame);
  const std::string name = file.filename();
  if (part.empty()) return name;
  std::smatch end;
  std::regex_search(name, end, ending);
  return fmt::format("{}.{}{}", end.prefix().str(), std::regex_replace(part, punctuation, "-"), end.str());
}

}  // namespace reprise::subtraction
