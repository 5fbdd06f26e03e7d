#include "datasets/formats/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <boost/tokenizer.hpp>
#include <cmath>
#include <regex>

#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "support/text_lines.hpp"

namespace reprise {
namespace {

int to_pixel(const TextLine& line, const std::string& field) {
  const auto value = parse_number(field);
  if (!value) line.reject("'" + field + "' is not a number");
  if (std::abs(*value) > 1e9) line.reject("the position is out of range");
  return static_cast<int>(std::lround(*value));
}

using Fields = std::vector<std::string>;

std::string with_decimal_points(const TextLine& line, std::string text) {
  static const std::regex thousands(R"(\b\d{1,2},\d{3}\b)");
  if (std::regex_search(text, thousands))
    line.reject("the comma may mark decimals or thousands; use a point or nothing");
  std::ranges::replace(text, ',', '.');
  return text;
}

// A comma separates columns, unless the numbers are already set apart by something else, as in "10,5;20,25".
Fields loose_fields(const TextLine& line, std::string text) {
  static const std::regex region(R"(^\s*(?:(?:image|physical)\s*;\s*)?(?:box|circle|point|ellipse)\s*\(?)");
  static const std::regex comma_in_number(R"(^[\s"]*[-+]?\d+(?:,\d+[\s;"]+[-+]?\d|[\s;"]+[-+]?\d+,\d))");
  text = std::regex_replace(text, region, "");
  if (std::regex_search(text, comma_in_number) && text.find("\",\"") == std::string::npos)
    text = with_decimal_points(line, text);
  return split(text, " \t,;|\"()");
}

// As a spreadsheet means them: a cell may be empty, or hold spaces.
Fields cells_of(const std::string& text, char delimiter) {
  Fields cells;
  for (const std::string& cell :
       boost::tokenizer(text, boost::escaped_list_separator<char>("", std::string(1, delimiter), "\"")))
    cells.push_back(boost::trim_copy(cell));
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return cells;
}

std::optional<std::size_t> find_title(const Fields& titles, const std::regex& pattern) {
  const auto found = std::ranges::find_if(
      titles, [&](const std::string& title) { return std::regex_match(title, pattern); });
  return found != titles.end() ? std::optional(found - titles.begin()) : std::nullopt;
}

struct Columns {
  std::size_t x = 0;
  std::size_t y = 1;

  bool operator==(const Columns&) const = default;
};

std::optional<Columns> find_columns(const Fields& titles) {
  static const std::string ending =
      R"([_ ]?(image|win_image|centroid|cent(er|re)?|pos|pix(el)?|fit|peak)? *([\[(].*)?)";
  static const std::regex of_x("x" + ending);
  static const std::regex of_y("y" + ending);
  const auto x = find_title(titles, of_x);
  const auto y = find_title(titles, of_y);
  return x && y ? std::optional(Columns{*x, *y}) : std::nullopt;
}

// Mostly numbers, so no title, however one of them is mistyped.
bool is_data(const Fields& fields) {
  static const std::regex missing("-?(nan|inf|infinity)|n/?a|null");
  const auto is_value = [](const std::string& field) {
    return parse_number(field) || std::regex_match(field, missing);
  };
  return 2 * std::ranges::count_if(fields, is_value) > std::ssize(fields);
}

bool has_number(const Fields& fields) {
  return std::ranges::any_of(fields,
                             [](const std::string& field) { return parse_number(field).has_value(); });
}

constexpr const char* on_the_sky = "positions must be in pixels, not on the sky";

// Learns from the lines above the data which columns hold x and y.
class Heading {
 public:
  void read(const TextLine& line) {
    const Fields words = split(line.text, " \t,;|\"#");
    // Source Extractor gives each column a line, as in "# 2 X_IMAGE Object position along x".
    if (line.text.starts_with('#') && words.size() > 1 && words[0] == std::to_string(numbered_.size() + 1)) {
      numbered_.push_back(words[1]);
      return;
    }
    if (words.empty()) return;
    for (const char delimiter : {';', '\t', ',', '|'}) {
      const Fields cells = cells_of(line.text.substr(line.text.starts_with('#') ? 1 : 0), delimiter);
      // Repeated tabs, and a tab after the comment's sign, only align.
      if (!find_columns(cells) || line.text.find("\t\t") != std::string::npos || line.text.starts_with("#\t"))
        continue;
      titles_ = cells;
      delimiter_ = delimiter;
      return;
    }
    if (find_columns(titles_) && !find_columns(words)) return;
    titles_ = words;
    delimiter_ = 0;
  }

  [[nodiscard]] Fields fields_of(const TextLine& line) const {
    const std::string text = line.text.substr(0, line.text.find('#'));
    return is_delimited(line) ? cells_of(text, delimiter_) : loose_fields(line, text);
  }

  // A mistyped number, which starts with a digit, makes no title. Nor does any line that fits the titles.
  [[nodiscard]] bool includes(const TextLine& line, const Fields& fields) const {
    if (!has_number(fields)) return true;
    if (is_data(fields) || is_delimited(line) || (find_columns(titles_) && titles_.size() == fields.size()))
      return false;
    const Columns columns = find_columns(numbered_).value_or(Columns{});
    const auto is_word = [&](std::size_t column) {
      return column < fields.size() && fields[column].find_first_of("0123456789+-.") != 0;
    };
    return is_word(columns.x) || is_word(columns.y) || (columns.x >= fields.size() && is_word(0));
  }

  [[nodiscard]] Point position_in(const TextLine& line, const Fields& fields) {
    if (!columns_) columns_ = choose_columns(line, fields.size());
    if (is_delimited(line) && fields.size() > titles_.size()) reject_count(line, fields.size());
    if (fields.size() <= std::max(columns_->x, columns_->y)) line.reject("expected x and y");
    const auto pixel = [&](std::size_t column) {
      return to_pixel(line, with_decimal_points(line, fields[column])) - 1;
    };
    return {pixel(columns_->x), pixel(columns_->y)};
  }

 private:
  [[nodiscard]] bool is_delimited(const TextLine& line) const {
    return delimiter_ != 0 && line.text.find(delimiter_) < line.text.find('#');
  }

  void reject_count(const TextLine& line, std::size_t count) const {
    line.reject(fmt::format("has {} columns, but the titles above it name {}", count, titles_.size()));
  }

  [[nodiscard]] Columns choose_columns(const TextLine& line, std::size_t count) const {
    static const std::regex sky("(ra|alpha)(_.*|j2000|deg)?|coord_ra");
    static const std::regex label("id|index|name|no|num(ber)?|star");
    const Fields& titles = is_delimited(line) || titles_.size() == count ? titles_ : numbered_;
    if (const auto named = find_columns(titles)) return *named;
    if (find_title(titles, sky)) line.reject(on_the_sky);
    if (count > 2 && titles.size() == count && find_title(titles, label) == 0)
      line.reject("its first column is no position, and none are headed x and y");
    // Above two columns, "x and y of the stars" is prose. Above more, it may be titles with spaces in them.
    if (count > 2 && find_columns(titles_).value_or(Columns{}) != Columns{}) reject_count(line, count);
    return {};
  }

  Fields titles_;
  char delimiter_ = 0;  // What separates the titles, if they are a spreadsheet's cells.
  Fields numbered_;
  std::optional<Columns> columns_;
};

}  // namespace

std::vector<Point> read_positions(const Path& path, int lines_to_skip) {
  static const std::regex sky_system(R"(^\s*(fk[45]|icrs|galactic|ecliptic|j2000|b1950|wcs[a-z]?)\s*(;|$))");
  std::vector<Point> positions;
  Heading heading;
  for (const TextLine& line : read_lines(path)) {
    if (line.number <= lines_to_skip) continue;
    if (std::regex_search(line.text, sky_system)) line.reject(on_the_sky);
    const Fields fields = heading.fields_of(line);
    if (positions.empty() && heading.includes(line, fields)) {
      heading.read(line);
    } else if (!fields.empty()) {
      positions.push_back(heading.position_in(line, fields));
    }
  }
  if (positions.empty()) throw InputError(path.string() + ": has no line with an x and a y");
  return positions;
}

std::vector<Box> read_boxes(const Path& path) {
  std::vector<Box> boxes;
  for (const TextLine& line : read_lines(path)) {
    const auto fields = split(line.text.substr(0, line.text.find('#')), " \t,;:[]\"");
    if (fields.empty() || (boxes.empty() && !parse_number(fields[0]) && !is_data(fields))) continue;
    if (fields.size() != 4) line.reject("expected x0:x1,y0:y1");
    boxes.push_back({to_pixel(line, fields[0]), to_pixel(line, fields[1]) + 1, to_pixel(line, fields[2]),
                     to_pixel(line, fields[3]) + 1});
    if (boxes.back().width() <= 0 || boxes.back().height() <= 0) line.reject("a range runs backwards");
  }
  if (boxes.empty()) throw InputError(path.string() + ": has no line of the form x0:x1,y0:y1");
  return boxes;
}

}  // namespace reprise
