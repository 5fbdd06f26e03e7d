#include "variants/minkowski/tool/settings.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::minkowski {
namespace {

// Empty if any is not a number.
std::vector<double> numbers_in(const std::string& text, std::string_view separators) {
  std::vector<double> numbers;
  for (const std::string& word : split(text, separators)) {
    const auto number = parse_number(word);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

[[noreturn]] void refuse(const char* option, const std::string& text, const std::string& cause) {
  throw InputError(fmt::format("{} is '{:.60}', but {}", option, text, cause));
}

void add_range(const std::string& text, double first, double last, double step, std::vector<double>& levels) {
  const double steps = std::floor((last - first) / step + 1e-9);
  if (step == 0 || steps < 0)
    refuse("--threshold", text, "its step must lead from the first level to the last");
  // 0.1 + 2 * 0.1 must be the number that "0.3" spells, so levels keep 15 digits of the range's larger end.
  const double size = std::max({std::abs(first), std::abs(last), std::abs(step)});
  const int decimals = std::max(0, 14 - static_cast<int>(std::floor(std::log10(size))));
  for (int k = 0; k <= steps && levels.size() <= most_thresholds; ++k)
    levels.push_back(
        k == 0 ? first
               : parse_number(fmt::format("{:.{}f}", first + k * step, decimals)).value_or(last) + 0.0);
}

}  // namespace

std::vector<double> parse_levels(const std::string& text) {
  std::vector<double> levels;
  for (const std::string& item : split(text, ",; \t\r\n")) {
    const std::vector<double> parts = numbers_in(item, ":");
    if (std::ssize(parts) != std::ranges::count(item, ':') + 1 || parts.size() > 3)
      refuse("--threshold", item, "must be a number, a list such as 80,90, or a range FIRST:LAST:STEP");
    if (parts.size() == 1) {
      levels.push_back(parts[0]);
    } else {
      if (parts.size() == 2 && (parts[0] != std::floor(parts[0]) || parts[1] != std::floor(parts[1])))
        refuse("--threshold", item, "needs a step, as its ends are not whole numbers");
      add_range(item, parts[0], parts[1], parts.size() == 3 ? parts[2] : 1, levels);
    }
    if (levels.size() > most_thresholds)
      refuse("--threshold", text, fmt::format("may give at most {} levels", most_thresholds));
  }
  if (levels.empty()) refuse("--threshold", text, "must give a level");
  return levels;
}

Spacing parse_spacing(const std::string& text) {
  std::vector<double> sizes = numbers_in(text, ",;xX \t");
  if (sizes.size() == 1) sizes.assign(3, double{sizes[0]});
  if (sizes.size() != 3)
    refuse("--spacing", text, "must be X,Y,Z or one size, with a point for decimals and no unit");
  const Spacing spacing{sizes[0], sizes[1], sizes[2]};
  try {
    static_cast<void>(Measures(spacing));
  } catch (const InputError& error) {
    refuse("--spacing", text, error.what());
  }
  return spacing;
}

RawFormat parse_raw_format(const std::string& shape, const std::string& type, bool big_endian,
                           std::uint64_t offset) {
  if (shape.empty() || type.empty()) throw InputError("a raw file needs both --shape X,Y,Z and --type");
  const std::vector<double> sides = numbers_in(shape, ",;xX \t");
  if (sides.size() != 3 || std::ranges::any_of(sides, [](double side) { return side != std::floor(side); }))
    refuse("--shape", shape, "must be three whole numbers, X,Y,Z");
  auto stored = StoredType::named(type);
  if (!stored) refuse("--type", type, "must be u8, u16, u32, u64, i8, i16, i32, i64, f16, f32 or f64");
  stored->big_endian = big_endian;
  return {checked_extent(sides[0], sides[1], sides[2], "--shape"), *stored, offset};
}

}  // namespace reprise::minkowski
