// The parser of each kind of description that describe_stack() chooses among. Those that return an optional
// give nothing for text of another kind.
#pragma once

#include "datasets/formats/volume/stack_description.hpp"

namespace reprise {

StackDescription imagej_stack(const Raster& page, const Path& source);
std::optional<StackDescription> ome_stack(const Raster& page, const Path& source);
std::optional<StackDescription> tifffile_stack(const Raster& page, const Path& source);

}  // namespace reprise
