#include "datasets/formats/voxel_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <numeric>
#include <utility>

#include "support/text.hpp"

namespace reprise {
namespace {

struct Unit {
  const char* symbol;
  double metres;
  const char* spellings;  // In lower case. ImageJ writes Java's escapes, and older programs Latin-1.
};

constexpr std::array known_units{
    Unit{"pm", 1e-12, "pm picometer picometre"},
    Unit{"Å", 1e-10, "a ang angstrom ångström Ångström Å \xE2\x84\xAB \xC5 \\u00c5 \\u212b"},
    Unit{"nm", 1e-9, "nm nanometer nanometre"},
    Unit{"µm", 1e-6, "um micron micrometer micrometre µm \xCE\xBCm \xB5m \\u00b5m \\u03bcm"},
    Unit{"mm", 1e-3, "mm millimeter millimetre"},
    Unit{"cm", 1e-2, "cm centimeter centimetre"},
    Unit{"inch", 0.0254, "in inch inches"},
    Unit{"m", 1, "m meter metre"},
    Unit{"km", 1e3, "km kilometer kilometre"},
    Unit{"Mm", 1e6, ""},
    Unit{"pc", 3.0856775814913673e16, "pc parsec"},
    Unit{"kpc", 3.0856775814913673e19, "kpc"},
    Unit{"Mpc", 3.0856775814913673e22, "mpc"}};

const Unit* find_unit(const std::string& text) {
  for (const Unit& unit : known_units) {
    if (text == unit.symbol) return &unit;
  }
  const std::string word = lower_case(text);
  for (const Unit& unit : known_units) {
    for (const std::string& spelling : split(unit.spellings, " ")) {
      if (word == spelling || (spelling.size() > 4 && word == spelling + "s")) return &unit;
    }
  }
  return nullptr;
}

// Converts three lengths to the unit of the first.
bool unify(std::array<double, 3>& lengths, const std::array<std::string, 3>& units) {
  for (int axis = 1; axis < 3; ++axis) {
    const auto factor = units[axis].empty() || lengths[axis] == 0 ? 1 : unit_factor(units[axis], units[0]);
    if (!factor) return false;
    if (*factor != 1) lengths[axis] = round_to_digits(lengths[axis] * *factor, 15);
  }
  return true;
}

std::string length_in_words(double length, const std::string& unit) {
  const std::string name = unit_name(unit);
  return fmt::format("{:g} {}", length, name.empty() ? "px" : name);
}

}  // namespace

std::string unused_sides_note(const std::array<double, 3>& sides, const std::array<std::string, 3>& units) {
  std::string stated;
  for (int axis = 0; axis < 3; ++axis) {
    if (!std::isfinite(sides[axis]) || sides[axis] == 0) continue;
    stated += fmt::format("{}{} along {}", stated.empty() ? "" : " and ",
                          length_in_words(sides[axis], units[axis]), "xyz"[axis]);
  }
  if (stated.empty()) return "";
  return "states steps of " + stated + ", which give no size of a pixel and are not used; see --spacing";
}

std::string unit_name(const std::string& text) {
  if (const Unit* unit = find_unit(text)) return unit->symbol;
  std::string word;
  for (const unsigned char letter : text.substr(0, 40)) {
    const bool joins =
        std::isdigit(letter) != 0 || std::string_view("/^ .").find(letter) != std::string::npos;
    if (letter < 128 && (std::isalpha(letter) != 0 || (joins && !word.empty()))) word += letter;
  }
  const bool counts_voxels =
      std::ranges::count(split("pixel pixels px voxel voxels", " "), lower_case(word)) > 0;
  return counts_voxels ? "" : word;
}

std::optional<double> unit_factor(const std::string& from, const std::string& to) {
  if (unit_name(from) == unit_name(to)) return 1;
  const Unit* first = find_unit(from);
  const Unit* second = find_unit(to);
  if (first == nullptr || second == nullptr) return std::nullopt;
  return first->metres / second->metres;
}

double round_to_digits(double value, int digits) {
  return parse_number(fmt::format("{:.{}g}", value, digits)).value_or(value);
}

std::optional<VoxelSize> VoxelSize::of_sides(std::array<double, 3> sides,
                                             const std::array<std::string, 3>& units) {
  for (double& side : sides) side = std::isfinite(side) ? std::abs(side) : 0;
  std::string unused_depth;
  if (sides[2] != 0 && !units[2].empty() && !unit_factor(units[2], units[0]))
    unused_depth = length_in_words(std::exchange(sides[2], 0), units[2]);
  if (sides[0] == 0 || !unify(sides, units)) return std::nullopt;
  VoxelSize size{.sides = sides,
                 .unit = unit_name(units[0]),
                 .depth_assumed = sides[2] == 0,
                 .unused_depth = unused_depth};
  std::ranges::replace(size.sides, 0.0, sides[0]);
  return size;
}

std::optional<VoxelSize> VoxelSize::of_steps(std::array<std::array<double, 3>, 3> steps,
                                             const std::array<std::string, 3>& units) {
  const auto dot = [&](int first, int second) {
    return std::inner_product(steps[first].begin(), steps[first].end(), steps[second].begin(), 0.0);
  };
  std::array<double, 3> sides{};
  for (int axis = 0; axis < 3; ++axis) {
    if (!unify(steps[axis], units)) return std::nullopt;
    sides[axis] = round_to_digits(std::sqrt(dot(axis, axis)), 15);
  }
  auto size = of_sides(sides, {units[0]});
  // About half a degree, which changes a volume by 0.005%. Headers round their directions.
  constexpr double largest_cosine = 0.01;
  for (int axis = 0; size && axis < 3; ++axis) {
    const int next = (axis + 1) % 3;
    if (std::abs(dot(axis, next)) > largest_cosine * sides[axis] * sides[next]) size->sheared = true;
  }
  return size;
}

}  // namespace reprise
