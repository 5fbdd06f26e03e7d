// The size of a pixel from a picture's resolution, which is as often a setting for printing as a measurement.
#pragma once

#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/voxel_size.hpp"

namespace reprise {

/// Whether the resolution is one that programs write for a screen or a printer.
bool is_for_display(const Resolution& resolution);

/// Gives nothing for a resolution that is absent, has no unit or is for display.
std::optional<VoxelSize> size_from_resolution(const Resolution& resolution);

/// For a description that names the units. The resolution counts in them, unless it says centimetres itself.
std::optional<VoxelSize> size_from_description(const Resolution& resolution, double depth,
                                               const std::array<std::string, 3>& units);

/// A note that names a resolution that gave no size. It is empty if the file states none.
std::string unused_resolution_note(const Resolution& resolution);

}  // namespace reprise
