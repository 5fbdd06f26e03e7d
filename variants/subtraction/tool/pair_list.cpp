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

// Quotes, and the brackets of "mosaic.fits[SCI,2]", hide separators. A cell that starts with "#" ends the
// line.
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
  cells.erase(std::ranges::find_if(cells, [](const std::string& cell) { return cell.starts_with('#'); }),
              cells.end());
  if (separators.starts_with(' ')) std::erase(cells, "");
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

bool is_named_as_fits(const std::string& name) {
  static const std::regex ending(R"(\.(fits?|fts|fz|gz)\b)", std::regex::icase);
  return std::regex_search(name, ending);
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

PairList::PairList(const Path& name, std::function<void(const std::string&)> on_note)
    : on_note_(std::move(on_note)),
      name_(name == "-" ? "standard input" : name.string()),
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
  static const std::regex template_heading("(te?mpl|ref|old).*", std::regex::icase);
  if (has_begun_ || titles_ == 3 || std::ranges::any_of(cells, [](const std::string& cell) {
        return is_named_as_fits(cell) || is_there(cell);
      }))
    return false;
  ++titles_;
  template_is_first_ = cells.size() >= 2 && cells.size() <= 3 &&
                       std::regex_match(cells[0], template_heading) &&
                       !std::regex_match(cells[1], template_heading);
  on_note_(fmt::format("{}: line {} names no file, so it is taken as a heading{}", name_, line_number_,
                       template_is_first_ ? ", which puts the template first" : ""));
  return true;
}

std::optional<ListedPair> PairList::next() {
  while (std::optional<std::string> line = next_line()) {
    if (++line_number_ == 1 && line->starts_with("\xEF\xBB\xBF")) line->erase(0, 3);
    if (line->find('\0') != std::string::npos) reject("not plain text; save it as UTF-8");
    if (line->size() > longest_line) reject("too long");
    const std::vector<std::string> cells = cells_of(*line);
    if (cells.empty() || take_heading(cells)) continue;
    has_begun_ = true;
    if (cells.size() < 2 || cells.size() > 3 || cells[0].empty() || cells[1].empty())
      reject(fmt::format("'{:.60}' is not a science image and its template; put a name with spaces in quotes",
                         *line));
    const std::string name = cells.size() == 3 ? cells[2] : "";
    if (!name.empty() && (name.find('/') != std::string::npos || !is_named_as_fits(name)))
      reject(fmt::format("a third column names the difference within --out, as in a.fits, but it is '{:.40}'",
                         name));
    return ListedPair{cells[template_is_first_ ? 1 : 0], cells[template_is_first_ ? 0 : 1], name};
  }
  if (!std::exchange(has_begun_, true) && titles_ > 0)
    throw InputError(name_ + ": no line names a file that exists");
  return std::nullopt;
}

void PairList::reject(const std::string& cause) const {
  throw InputError(fmt::format("{}: line {}: {}", name_, line_number_, cause));
}

std::string difference_name(const Path& frame) {
  static const std::regex ending(R"((\.(fits?|fts))?(\.fz|\.gz)?$)", std::regex::icase);
  static const std::regex punctuation("[^[:alnum:]_]+");
  const auto [file, part] = split_file_part(frame);
  std::string name = file.filename();
  if (part.empty()) return name;
  std::smatch end;
  std::regex_search(name, end, ending);
  return fmt::format("{}.{}{}", end.prefix().str(), std::regex_replace(part, punctuation, "-"), end.str());
}

}  // namespace reprise::subtraction
