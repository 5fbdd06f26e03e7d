#include "datasets/formats/volume/text_header.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <boost/algorithm/string/trim.hpp>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {

std::string printable(std::string_view text) {
  std::string shown(text.substr(0, 60));
  std::ranges::replace_if(shown, [](unsigned char letter) { return letter < ' ' || letter > '~'; }, '?');
  return shown;
}

std::string TextHeader::add(std::string_view line, char separator) {
  const auto at = line.find(separator);
  // NRRD's "key:=value" holds a user's own remarks.
  if (at == std::string_view::npos || line.starts_with('#') || line.substr(at).starts_with(":=")) return "";
  std::string key = lower_case(std::string(line.substr(0, at)));
  std::erase_if(key, [](unsigned char letter) { return letter <= ' ' || letter > '~'; });
  values_[key] = boost::trim_copy(std::string(line.substr(at + 1)));
  return key;
}

std::uint64_t TextHeader::read(char separator, std::string_view last_key) {
  constexpr std::size_t longest = 4 << 20;
  const std::string start =
      read_start(source_, std::min<std::uintmax_t>(longest, std::filesystem::file_size(source_)));
  for (std::size_t at = 0; at < start.size();) {
    const std::size_t end = std::min(start.find('\n', at), start.size());
    const std::string_view line = std::string_view(start).substr(at, end - at);
    if (at == 0 && line.find_first_not_of('\r', line.find('\r')) != std::string_view::npos)
      throw InputError(source_.string() + ": its lines end in CR alone; save it with LF or CR LF");
    const std::string key = add(line, separator);
    at = end + 1;
    if (last_key.empty() ? line.empty() || line == "\r" : key == last_key) return std::min(at, start.size());
  }
  if (start.size() == longest)
    throw InputError(source_.string() + ": its header does not end within the limit of 4 MiB");
  return start.size();
}

std::string TextHeader::text(const std::string& key) const { return has(key) ? values_.at(key) : ""; }

std::vector<double> TextHeader::numbers_in(const std::string& key, const std::string& part) const {
  std::vector<double> numbers;
  for (const std::string& word : split(lower_case(part), " \t,()")) {
    const auto number = word == "nan" ? NAN : parse_number(word);
    if (!number) reject(key, "must be numbers");
    numbers.push_back(*number);
  }
  return numbers;
}

double TextHeader::number(const std::string& key, double otherwise) const {
  if (!has(key)) return otherwise;
  const auto number = parse_number(text(key));
  if (!number) reject(key, "must be a number");
  return *number;
}

std::vector<double> TextHeader::counts(const std::string& key) const {
  std::vector<double> found = numbers(key);
  const auto is_count = [](double value) { return value >= 1 && value == std::floor(value); };
  if (found.empty() || !std::ranges::all_of(found, is_count)) reject(key, "must be whole and at least 1");
  return found;
}

double TextHeader::count(const std::string& key) const { return has(key) ? counts(key).front() : 1; }

Path TextHeader::data_file(const std::string& key) const {
  const std::string name = text(key);
  Path file = source_.parent_path() / name;
  const bool is_plain = std::ranges::none_of(name, [](unsigned char letter) { return letter < ' '; });
  if (std::error_code absent; is_plain && std::filesystem::is_regular_file(file, absent)) return file;
  reject(key, name.starts_with("LIST") || name.find('%') != std::string::npos
                  ? "must be one file; join the parts, or save the volume again as one"
                  : "there is no such file");
}

void TextHeader::reject(const std::string& key, const std::string& cause) const {
  if (!has(key)) throw InputError(fmt::format("{}: its header lacks '{}'", source_.string(), key));
  throw InputError(
      fmt::format("{}: its '{}' is '{}', but {}", source_.string(), key, printable(text(key)), cause));
}

}  // namespace reprise
