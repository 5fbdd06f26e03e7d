#include "variants/subtraction/io/conventions.hpp"

#include <algorithm>
#include <cmath>

namespace reprise::subtraction {
namespace {

const KeyPatterns zero_point_keys{
    "MAGZP|MAGZERO|MAGZPT|ZP|ZPT|ZEROPT|ZEROPNT|ZMAG|PHOTZP|PHOT_C|L1ZP|FPA\\.ZP"};

}  // namespace

HeaderLookup lookup_in(const FitsHeader& header) {
  return {.text = [&header](const std::string& key) { return header.text(key); },
          .numbers_like =
              [&header](const std::string& pattern) {
                std::vector<double> numbers;
                for (const std::string& key : header.keys_like(pattern)) {
                  if (const auto value = header.number(key)) numbers.push_back(*value);
                }
                return numbers;
              }};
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
