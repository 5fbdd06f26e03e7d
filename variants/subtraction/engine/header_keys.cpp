#include "variants/subtraction/engine/header_keys.hpp"

#include <algorithm>
#include <numeric>
#include <regex>

#include "support/text.hpp"

namespace reprise::subtraction {
namespace {

// Observatories write 0 or a negative number for a value that they do not know.
std::vector<double> positive_values(const HeaderLookup& header, KeyPatterns patterns) {
  std::vector<double> values;
  for (const char* pattern : patterns) {
    values = header.numbers_like(pattern);
    std::erase_if(values, [](double value) { return value <= 0; });
    if (!values.empty()) break;
  }
  return values;
}

std::optional<double> mean_value(const HeaderLookup& header, KeyPatterns patterns) {
  const std::vector<double> values = positive_values(header, patterns);
  if (values.empty()) return std::nullopt;
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

HeaderLookup lookup_in(const std::map<std::string, std::string>& values) {
  const auto text = [&values](const std::string& key) -> std::optional<std::string> {
    const auto found =
        std::ranges::find(values, lower_case(key), [](const auto& one) { return lower_case(one.first); });
    return found != values.end() ? std::optional(found->second) : std::nullopt;
  };
  const auto numbers_like = [&values](const std::string& pattern) {
    const std::regex form(pattern, std::regex::icase);
    std::vector<double> numbers;
    for (const auto& [key, value] : values) {
      if (const auto number = std::regex_match(key, form) ? parse_number(value) : std::nullopt)
        numbers.push_back(*number);
    }
    return numbers;
  };
  return {text, numbers_like};
}

std::optional<double> gain_in(const HeaderLookup& header) {
  static const std::regex counts_or_electrons(
      R"((?:(adus?|dn|counts?|cts?|datavalue|)|(?:photo)?electrons?|e-?|photons?)(/(?:s|sec|second)|\.?s(?:\*\*|\^)?-1)?(?:/pix(?:el)?)?)");
  std::string unit = lower_case(header.text("BUNIT").value_or(""));
  std::erase(unit, ' ');
  std::smatch parts;
  if (!std::regex_match(unit, parts, counts_or_electrons)) return std::nullopt;
  const std::optional<double> gain = parts[1].matched ? mean_value(header, gain_keys) : 1;
  const std::optional<double> seconds =
      parts[2].matched ? mean_value(header, {"EXPTIME", "EXPOSURE", "EFFEXPTM"}) : 1;
  return gain && seconds ? std::optional(*gain * *seconds) : std::nullopt;
}

std::optional<double> read_noise_in(const HeaderLookup& header) {
  return mean_value(header, read_noise_keys);
}

std::optional<double> saturation_in(const HeaderLookup& header) {
  const std::vector<double> levels = positive_values(header, saturation_keys);
  return levels.empty() ? std::nullopt : std::optional(std::ranges::min(levels));
}

Decoding decoding_in(const HeaderLookup& header) {
  const std::vector<double> offsets = header.numbers_like("BOFFSET");
  return {.softening = mean_value(header, {"BSOFTEN"}), .offset = offsets.empty() ? 0 : offsets.front()};
}

}  // namespace reprise::subtraction
