// The size of a voxel as a file states it, and units of length.
#pragma once

#include <array>
#include <optional>
#include <string>

namespace reprise {

struct VoxelSize {
  std::array<double, 3> sides{1, 1, 1};  ///< Along x, y and z.
  std::string unit;                      ///< As unit_name() spells it. Empty if the file names none.
  bool depth_assumed = false;            ///< The file gives only the size of a pixel, and z was taken from x.
  bool sheared = false;                  ///< The axes are not at right angles, so a voxel is not a box.
  std::string unused_depth;              ///< As in "2 s": a step along z that cannot be put in the unit of x.
  std::string other_pixel;               ///< As in "2 x 2 µm in b.tif": another size that some slice states.

  /// Converts every side to the unit of x. A side that is 0 or NaN is taken from x, and so is an empty unit.
  /// So is a depth that cannot be converted. Gives nothing if x has no size, or if y cannot be converted.
  static std::optional<VoxelSize> of_sides(std::array<double, 3> sides,
                                           const std::array<std::string, 3>& units);
  /// From the vectors that lead from a voxel to the next along x, y and z. `units` are those of a vector's
  /// components.
  static std::optional<VoxelSize> of_steps(std::array<std::array<double, 3>, 3> steps,
                                           const std::array<std::string, 3>& units);
};

/// A note that names sides from which VoxelSize::of_sides() made nothing. It is empty if none is stated.
std::string unused_sides_note(const std::array<double, 3>& sides, const std::array<std::string, 3>& units);

/// The usual symbol of a unit, such as "µm" for "micron", and nothing for "pixel". An unknown name is cut
/// down to a plain word, so that it is safe in a terminal and in a spreadsheet.
std::string unit_name(const std::string& text);

/// What a length in one unit is multiplied by to be in another, if that is known.
std::optional<double> unit_factor(const std::string& from, const std::string& to);

/// Rounds to `digits` significant digits. At 7, a size that was stored in single precision is again the
/// number that was typed.
double round_to_digits(double value, int digits);

}  // namespace reprise
