#include "variants/subtraction/io/conventions.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <regex>

#include "support/text.hpp"

namespace reprise::subtraction {
namespace {

// Each list is in order of preference, and a pattern that matches several keys matches one for each
// amplifier. EGAIN is first, since cameras that write it use GAIN for a setting that is not in electrons.
using KeyPatterns = std::initializer_list<const char*>;
const KeyPatterns gain_keys{"EGAIN",       "GAIN",
                            "ATODGN[A-D]", "CCDGAIN",
                            "ATODGAIN",    "GAIN_?([A-D]|[0-9]{1,2})",
                            "CELL\\.GAIN", "ESO DET OUT[0-9]* CONAD"};
const KeyPatterns read_noise_keys{
    "RDNOISE",          "READNOIS",     "READNSE",          "RON",
    "RDNOISE?[A-D0-9]", "READNSE[A-D]", "CELL\\.READNOISE", "ESO DET OUT[0-9]* RON"};
const KeyPatterns saturation_keys{"SATURATE", "SATLEVEL",        "SATURATI",         "SATUR",
                                  "MAXLIN",   "SATURAT[A-D0-9]", "CELL\\.SATURATION"};
const KeyPatterns zero_point_keys{
    "MAGZP|MAGZERO|MAGZPT|ZP|ZPT|ZEROPT|ZEROPNT|ZMAG|PHOTZP|PHOT_C|L1ZP|FPA\\.ZP"};

// Observatories write 0 or a negative number for a value that they do not know.
std::vector<double> positive_values(const FitsHeader& header, KeyPatterns patterns) {
  std::vector<double> values;
  for (const char* pattern : patterns) {
    for (const std::string& key : header.keys_like(pattern)) {
      if (const auto value = header.number(key); value && *value > 0) values.push_back(*value);
    }
    if (!values.empty()) break;
  }
  return values;
}

std::optional<double> mean_value(const FitsHeader& header, KeyPatterns patterns) {
  const std::vector<double> values = positive_values(header, patterns);
  if (values.empty()) return std::nullopt;
  return std::reduce(values.begin(), values.end()) / static_cast<double>(values.size());
}

}  // namespace

std::optional<double> gain_in(const FitsHeader& header) {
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

std::optional<double> read_noise_in(const FitsHeader& header) { return mean_value(header, read_noise_keys); }

std::optional<double> saturation_in(const FitsHeader& header) {
  const std::vector<double> levels = positive_values(header, saturation_keys);
  return levels.empty() ? std::nullopt : std::optional(std::ranges::min(levels));
}

Decoding decoding_in(const FitsHeader& header) {
  return {.softening = mean_value(header, {"BSOFTEN"}), .offset = header.number("BOFFSET").value_or(0)};
}

void Decoding::apply(std::span<float> pixels) const {
  if (!softening && factor == 1) return;
  const double magnitudes_to_logarithm = std::numbers::ln10 / 2.5;
#pragma omp parallel for
  for (float& pixel : pixels) {
    const double light =
        softening ? offset + 2 * *softening * std::sinh(pixel * magnitudes_to_logarithm) : pixel;
    pixel = static_cast<float>(light * factor);
  }
}

FitsHeader without_encoding(FitsHeader header) {
  header.remove("BSOFTEN|BOFFSET");
  return header;
}

FitsHeader on_other_scale(FitsHeader header, double factor, const FitsHeader& other) {
  const auto change = [&](KeyPatterns patterns, auto changed) {
    for (const char* pattern : patterns) {
      for (const std::string& key : header.keys_like(pattern)) {
        if (const auto value = header.number(key)) header.set_number(key, changed(*value));
      }
    }
  };
  change(zero_point_keys, [&](double magnitude) { return magnitude + 2.5 * std::log10(factor); });
  for (const KeyPatterns& levels : {saturation_keys, KeyPatterns{"FLUXMAG0"}})
    change(levels, [&](double level) { return level * factor; });
  for (const KeyPatterns& per_unit : {gain_keys, KeyPatterns{"PHOTFLAM|PHOTFNU|PHOTMJSR|FLXSCALE"}})
    change(per_unit, [&](double value) { return value / factor; });
  header.remove("BUNIT");
  std::ranges::copy_if(other.cards, std::back_inserter(header.cards),
                       [](const std::string& card) { return card.starts_with("BUNIT "); });
  return header;
}

}  // namespace reprise::subtraction
