#include "datasets/positions.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <regex>

#include "support/errors.hpp"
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

// A comma separates columns, unless the numbers are already set apart by something else, as in "10,5;20,25".
std::vector<std::string> position_fields(const TextLine& line, std::string text) {
  static const std::regex region(R"(^\s*(?:(?:image|physical)\s*;\s*)?(?:box|circle|point|ellipse)\s*\(?)");
  static const std::regex comma_in_number(R"(^[\s"]*[-+]?\d+(?:,\d+[\s;"]+[-+]?\d|[\s;"]+[-+]?\d+,\d))");
  static const std::regex thousands(R"(\b\d{1,2},\d{3}\b)");
  text = std::regex_replace(text, region, "");
  if (std::regex_search(text, comma_in_number) && text.find("\",\"") == std::string::npos) {
    if (std::regex_search(text, thousands))
      line.reject("the comma may mark decimals or thousands; use a point or nothing");
    std::ranges::replace(text, ',', '.');
  }
  return split(text, " \t,;|\"()");
}

std::optional<std::size_t> find_column(const std::vector<std::string>& titles, const std::string& axis) {
  const auto found = std::ranges::find_if(titles, [&](const std::string& title) {
    return title == axis || title == axis + "_image" || title == axis + "win_image" ||
           title == axis + "centroid";
  });
  return found != titles.end() ? std::optional(found - titles.begin()) : std::nullopt;
}

// Learns from the lines above the data which columns hold x and y.
class Heading {
 public:
  void read(const TextLine& line) {
    const auto words = split(line.text, " \t,;|\"#");
    if (words.size() == 1 &&
        (words[0] == "fk5" || words[0] == "fk4" || words[0] == "icrs" || words[0] == "galactic")) {
      line.reject("positions must be in pixels, not on the sky");
    }
    if (find_column(words, "x") && find_column(words, "y")) titles_ = words;
    // Source Extractor gives each column a line, as in "# 2 X_IMAGE Object position along x".
    if (line.text.starts_with('#') && words.size() > 1 && words[0] == std::to_string(numbered_.size() + 1))
      numbered_.push_back(words[1]);
  }

  // Below the titles, a line with as many fields and a number among them is data, however mistyped.
  [[nodiscard]] bool announces(const std::vector<std::string>& fields) const {
    return titles_.size() == fields.size() && std::ranges::any_of(fields, [](const std::string& field) {
             return parse_number(field).has_value();
           });
  }

  // A row of titles counts only if it has a word for each column; "x and y of the stars" is prose.
  [[nodiscard]] std::size_t column(const std::string& axis, std::size_t columns) const {
    return find_column(titles_.size() == columns ? titles_ : numbered_, axis).value_or(axis == "x" ? 0 : 1);
  }

 private:
  std::vector<std::string> titles_;
  std::vector<std::string> numbered_;
};

// Above the data, a line with a word in it is a title. A mistyped number, which starts with a digit, is not.
bool is_title(const std::vector<std::string>& fields, std::size_t x_column, std::size_t y_column) {
  const auto is_word = [&](std::size_t column) {
    return column < fields.size() && fields[column].find_first_of("0123456789+-.") != 0;
  };
  return is_word(x_column) || is_word(y_column) || (x_column >= fields.size() && is_word(0)) ||
         std::ranges::none_of(fields,
                              [](const std::string& field) { return parse_number(field).has_value(); });
}

}  // namespace

std::vector<Point> read_positions(const Path& path, int lines_to_skip) {
  std::vector<Point> positions;
  Heading heading;
  std::size_t x_column = 0;
  std::size_t y_column = 1;
  for (const TextLine& line : read_lines(path)) {
    if (line.number <= lines_to_skip) continue;
    const auto fields = position_fields(line, line.text.substr(0, line.text.find('#')));
    if (positions.empty()) {
      const bool is_row = heading.announces(fields);
      heading.read(line);
      x_column = heading.column("x", fields.size());
      y_column = heading.column("y", fields.size());
      if (!is_row && is_title(fields, x_column, y_column)) continue;
    }
    if (fields.empty()) continue;
    if (fields.size() <= std::max(x_column, y_column)) line.reject("expected x and y");
    positions.push_back({to_pixel(line, fields[x_column]) - 1, to_pixel(line, fields[y_column]) - 1});
  }
  if (positions.empty()) throw InputError(path.string() + ": has no line with an x and a y");
  return positions;
}

std::vector<Box> read_boxes(const Path& path) {
  std::vector<Box> boxes;
  for (const TextLine& line : read_lines(path)) {
    const auto fields = split(line.text.substr(0, line.text.find('#')), " \t,;:[]\"");
    if (fields.empty() || (boxes.empty() && !parse_number(fields[0]))) continue;
    if (fields.size() != 4) line.reject("expected x0:x1,y0:y1");
    boxes.push_back({to_pixel(line, fields[0]), to_pixel(line, fields[1]) + 1, to_pixel(line, fields[2]),
                     to_pixel(line, fields[3]) + 1});
    if (boxes.back().width() <= 0 || boxes.back().height() <= 0) line.reject("a range runs backwards");
  }
  if (boxes.empty()) throw InputError(path.string() + ": has no line of the form x0:x1,y0:y1");
  return boxes;
}

}  // namespace reprise
