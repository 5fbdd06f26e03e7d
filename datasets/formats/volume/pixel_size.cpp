#include "datasets/formats/volume/pixel_size.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace reprise {
namespace {

std::array<double, 3> pixel_sides(const Resolution& resolution, double unit, double depth) {
  return {round_to_digits(unit / resolution.x, 7), round_to_digits(unit / resolution.y, 7), depth};
}

// TIFF requires a resolution, and 1 is what programs write for none.
bool is_stated(const Resolution& resolution) { return resolution.x > 0 && resolution.x != 1; }

}  // namespace

bool is_for_display(const Resolution& resolution) {
  const double inch = unit_factor("inch", resolution.unit).value_or(0);
  const double dots = resolution.x * inch;
  // A program that had the choice and wrote centimetres means a measurement, unless it converted one of the
  // three commonest settings, perhaps to a whole number.
  const double per_cm = dots / 2.54;
  const auto is_converted = [&](double setting) {
    const bool is_whole = std::abs(per_cm - std::round(per_cm)) < 1e-6;
    return std::abs(per_cm - setting / 2.54) < (is_whole ? 1 : 0.02);
  };
  if (resolution.unit != "inch" && std::ranges::any_of(std::array{72, 96, 300}, is_converted)) return true;
  if (resolution.unit == "cm") return false;
  // A setting is a whole number of dots per inch, which PNG and BMP must round to whole pixels per metre. A
  // measurement is whole only if it is a round metric length, and then the inch's 25.4 mm leave a factor 127.
  constexpr double finest_setting = 1200;
  const double whole = std::round(dots);
  return whole <= finest_setting && std::abs(dots - whole) < (resolution.unit == "m" ? inch : 0.013) &&
         std::fmod(whole, 127) != 0;
}

// Inches and metres are only how the formats count, so the size is given in a unit that suits it.
std::optional<VoxelSize> size_from_resolution(const Resolution& resolution) {
  const auto micrometres = unit_factor(resolution.unit, "µm");
  if (!micrometres || !is_stated(resolution) || is_for_display(resolution)) return std::nullopt;
  const bool is_small = *micrometres < 100 * resolution.x;
  return VoxelSize::of_sides(pixel_sides(resolution, *micrometres / (is_small ? 1 : 1000), 0),
                             {is_small ? "µm" : "mm"});
}

std::optional<VoxelSize> size_from_description(const Resolution& resolution, double depth,
                                               const std::array<std::string, 3>& units) {
  const double unit = resolution.unit == "cm" ? unit_factor("cm", units[0]).value_or(1) : 1;
  return VoxelSize::of_sides(
      resolution.x > 0 ? pixel_sides(resolution, unit, depth) : std::array<double, 3>{1, 1, depth}, units);
}

std::string unused_resolution_note(const Resolution& resolution) {
  if (!is_stated(resolution)) return "";
  const std::string cause =
      resolution.unit.empty()
          ? "has no unit"
          : fmt::format("pixels per {} is usual for a screen or a printer", resolution.unit);
  return fmt::format("its resolution of {:g} {}, so it is not taken as a voxel's size; see --spacing",
                     resolution.x, cause);
}

}  // namespace reprise
