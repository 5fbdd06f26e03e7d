#include "variants/pulsar/engine/lists.hpp"

#include <fmt/format.h>

#include <regex>

#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "support/text_lines.hpp"

namespace reprise::pulsar {
namespace {

constexpr std::size_t most_ranges = 1000000;

// Empty unless every field is a number of 0 or more.
std::vector<double> numbers_in(const std::vector<std::string>& fields) {
  std::vector<double> numbers;
  for (const std::string& field : fields) {
    const std::optional<double> number = parse_number(field);
    if (!number || *number < 0) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

std::vector<double> numbers_between_colons(const std::string& text) {
  const auto fields = split(text, ": ");
  return std::ssize(fields) == std::ranges::count(text, ':') + 1 ? numbers_in(fields) : std::vector<double>{};
}

// The mains wanders by about 0.1% either way, and has many harmonics.
IgnoredLine with_harmonics(double hz, std::optional<double> width_hz) {
  return {hz, width_hz.value_or(hz / 500), most_harmonics, /*widens=*/true};
}

// A comma separates columns, unless something else does already, as in "50,0;0,1".
std::vector<std::string> fields_of(const TextLine& line) {
  static const std::regex ambiguous(R"([\s"]*\d+,\d+[\s"]*)");
  static const std::regex starts_empty(R"(^[\s"]*[,;:|].*\d)");
  static const std::regex separated_otherwise(R"(\d[\s"]*[\s;][\s"]*[\d.])");
  std::string row = line.text.substr(0, line.text.find('#'));
  if (std::regex_match(row, ambiguous))
    line.reject(
        "the comma may mark decimals, a width or another frequency; use a point, a space or a new row");
  if (std::regex_search(row, starts_empty)) line.reject("the frequency is missing");
  if (std::regex_search(row, separated_otherwise)) std::ranges::replace(row, ',', '.');
  std::vector<std::string> fields = split(row, " \t,;:|\"");
  if (!fields.empty() && fields[0] == "b") fields.erase(fields.begin());  // PRESTO's mark for barycentric.
  return fields;
}

std::vector<IgnoredLine> read_ignored(const Path& path) {
  std::vector<IgnoredLine> lines;
  for (const TextLine& line : read_lines(path)) {
    const auto fields = fields_of(line);
    if (fields.empty()) continue;
    if (fields[0] == "p") line.reject("a pulsar's name cannot be looked up; give its frequency");
    const bool is_title = lines.empty() && std::ranges::none_of(fields, [](const std::string& field) {
                            return field.find_first_of("0123456789") < std::min<std::size_t>(2, field.size());
                          });
    if (is_title) continue;
    const std::vector<double> row = numbers_in(fields);
    if (row.empty() || row.size() > 5 || row[0] == 0)
      line.reject("expected a frequency in Hz, and perhaps a width, harmonics and growth");
    if (row.size() > 1 && row[1] >= std::max(1.0, row[0] / 2))
      line.reject("the second column is a width, and is over half the frequency; give one frequency a row");
    if (row.size() > 2 && (row[2] < 1 || row[2] > most_ranges || row[2] != std::floor(row[2])))
      line.reject("the third column must be a whole number of harmonics");
    lines.push_back(row.size() == 1
                        ? with_harmonics(row[0], std::nullopt)
                        : IgnoredLine{row[0], row[1], row.size() > 2 ? static_cast<int>(row[2]) : 1,
                                      row.size() > 3 && row[3] != 0});
  }
  if (lines.empty()) throw InputError(path.string() + ": lists no frequencies");
  std::size_t ranges = 0;
  for (const IgnoredLine& line : lines) ranges += line.harmonics;
  if (ranges > most_ranges)
    throw InputError(
        fmt::format("{}: lists more than {} frequencies and harmonics", path.string(), most_ranges));
  return lines;
}

// Returns false at anything but whole numbers and ranges of them.
bool add_channels(const std::string& text, std::vector<Bins>& ranges) {
  static const std::regex spaced_range(R"(\s*([-:])\s*)");
  static const std::regex item(R"((\d{1,6})(?:\.0*)?(?:[-:](\d{1,6}))?)");
  if (text.size() > 1000000) return false;
  for (const std::string& field : split(std::regex_replace(text, spaced_range, "$1"), " \t,;|\"[]")) {
    std::smatch ends;
    if (field.size() > 20 || !std::regex_match(field, ends, item)) return false;
    const int first = std::stoi(ends[1]);
    const int last = ends[2].matched ? std::stoi(ends[2]) : first;
    ranges.push_back({std::min(first, last), std::max(first, last) + 1});
  }
  return true;
}

}  // namespace

std::vector<Bins> parse_channels(const std::string& list_or_file) {
  std::vector<Bins> ranges;
  if (add_channels(list_or_file, ranges) && !ranges.empty()) return ranges;
  const Path path = list_or_file;
  if (std::error_code unknown; !std::filesystem::exists(path, unknown))
    throw InputError(fmt::format("--mask-channels is '{}', which is neither a file nor a list such as 0:3,17",
                                 list_or_file));
  ranges.clear();
  // A title may hold a number. Under it, a row that does is more likely a channel than a heading.
  static const std::regex number(R"(\d|\b(nan|inf)\b)");
  bool has_title = false;
  for (const TextLine& line : read_lines(path)) {
    const std::string row = line.text.substr(0, line.text.find('#'));
    const auto start = row.find_first_not_of(" \t,;|\"[");
    const bool is_words = start != std::string::npos && row[start] >= 'a' && row[start] <= 'z';
    if (is_words && ranges.empty() && !(has_title && std::regex_search(row, number)))
      has_title = true;
    else if (!add_channels(row, ranges))
      line.reject("expected channels, or ranges such as 0:3");
  }
  if (ranges.empty()) throw InputError(path.string() + ": lists no channels");
  return ranges;
}

DmRange parse_dm_range(const std::string& text) {
  const std::vector<double> numbers = numbers_between_colons(text);
  if (numbers.empty() || numbers.size() > 3 || (numbers.size() == 3 && numbers[2] == 0))
    throw InputError(fmt::format(
        "--dm is '{}', but must be DM, LOW:HIGH or LOW:HIGH:STEP, with no DM below 0 and a step above it",
        text));
  return {numbers[0], numbers[std::min<std::size_t>(1, numbers.size() - 1)],
          numbers.size() == 3 ? numbers[2] : 0};
}

std::vector<IgnoredLine> parse_ignored(const std::string& list_or_file) {
  std::vector<IgnoredLine> lines;
  for (const std::string& item : split(list_or_file, ",; ")) {
    const std::vector<double> numbers = numbers_between_colons(item);
    if (numbers.empty() || numbers.size() > 2 || numbers[0] == 0) {
      if (std::error_code unknown; std::filesystem::exists(list_or_file, unknown))
        return read_ignored(list_or_file);
      throw InputError(fmt::format("--ignore is '{}', which is neither a file nor a list of HZ or HZ:WIDTH",
                                   list_or_file));
    }
    if (numbers.size() == 2 && numbers[1] >= numbers[0])
      throw InputError(
          fmt::format("--ignore has '{}', but takes HZ:WIDTH, with a width below the frequency", item));
    lines.push_back(
        with_harmonics(numbers[0], numbers.size() == 2 ? std::optional(numbers[1]) : std::nullopt));
  }
  return lines;
}

}  // namespace reprise::pulsar
