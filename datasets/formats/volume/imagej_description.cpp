// ImageJ's description: lines of "key=value".
#include <cmath>

#include "datasets/formats/volume/descriptions.hpp"
#include "datasets/formats/volume/imagej_calibration.hpp"
#include "datasets/formats/volume/pixel_size.hpp"
#include "support/text.hpp"

namespace reprise {

StackDescription imagej_stack(const Raster& page, const Path& source) {
  TextHeader lines(source);
  for (const std::string& line : split(page.description, "\r\n")) lines.add(line, '=');
  StackDescription stack{
      .slices = lines.count("slices"),
      .channels = lines.count("channels"),
      .frames = lines.count("frames"),
      .channels_are_real = lines.text("mode") == "composite" || lines.text("mode") == "color",
      .may_be_raw = true,
      .calibration = imagej_calibration(lines, page)};
  if (lines.has("images") && lines.count("images") != stack.pages())
    stack.slices = std::ceil(lines.count("images") / stack.channels / stack.frames);
  // ImageJ keeps the dots per inch of a file that it opened, and calls that a calibration.
  const bool has_unit = lines.has("unit") && (unit_name(lines.text("unit")) != "inch" ||
                                              (page.resolution.x != 1 && !is_for_display(page.resolution)));
  if (has_unit || lines.has("spacing") ||
      (page.resolution.unit.empty() && page.resolution.x > 0 && page.resolution.x != 1)) {
    // ImageJ leaves out the spacing of a stack if that is 1, and that of a single slice always. tifffile,
    // which always signs as version 1.11a, leaves it out if it was not told.
    const bool implies_one = !lines.has("spacing") && stack.pages() > 1 && lines.text("imagej") != "1.11a";
    if (implies_one) stack.note = "states no spacing, by which ImageJ means that its slices are 1 unit apart";
    stack.voxel_size = size_from_description(page.resolution, lines.number("spacing", implies_one ? 1 : 0),
                                             {lines.text("unit"), lines.text("yunit"), lines.text("zunit")});
  } else {
    stack.voxel_size = size_from_resolution(page.resolution);
  }
  return stack;
}

}  // namespace reprise
