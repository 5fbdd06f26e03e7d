#include "datasets/formats/volume/stack_description.hpp"

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <pugixml.hpp>
#include <set>

#include "datasets/formats/volume/imagej_calibration.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// Programs write a screen's or a printer's resolution when they know nothing better.
bool is_a_default(const Resolution& resolution) {
  const double dots_per_inch = resolution.x * unit_factor("inch", resolution.unit).value_or(0);
  const auto is_near = [&](double usual) { return std::abs(dots_per_inch - usual) < 0.002 * usual; };
  const bool is_screen_per_cm =
      resolution.unit == "cm" && (resolution.x == 28 || resolution.x == 37 || resolution.x == 38);
  return resolution.x == 1 || is_screen_per_cm ||
         std::ranges::any_of(
             std::array{72, 75, 96, 100, 120, 144, 150, 180, 192, 200, 240, 300, 350, 400, 600, 1200},
             is_near);
}

std::array<double, 3> pixel_sides(const Resolution& resolution, double unit, double depth) {
  return {round_to_digits(unit / resolution.x, 7), round_to_digits(unit / resolution.y, 7), depth};
}

// Inches and metres are only how the formats count, so the size is given in a unit that suits it.
std::optional<VoxelSize> size_from_resolution(const Resolution& resolution) {
  const auto micrometres = unit_factor(resolution.unit, "µm");
  if (!micrometres || is_a_default(resolution)) return std::nullopt;
  const bool is_small = *micrometres < 100 * resolution.x;
  return VoxelSize::of_sides(pixel_sides(resolution, *micrometres / (is_small ? 1 : 1000), 0),
                             {is_small ? "µm" : "mm"});
}

// ImageJ counts the resolution in the description's unit, unless the tag itself says centimetres.
std::optional<VoxelSize> size_from_description(const Resolution& resolution, double depth,
                                               const std::array<std::string, 3>& units) {
  const double unit = resolution.unit == "cm" ? unit_factor("cm", units[0]).value_or(1) : 1;
  return VoxelSize::of_sides(
      resolution.x > 0 ? pixel_sides(resolution, unit, depth) : std::array<double, 3>{1, 1, depth}, units);
}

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
  const bool has_unit =
      lines.has("unit") && (unit_name(lines.text("unit")) != "inch" || !is_a_default(page.resolution));
  if (has_unit || lines.has("spacing") ||
      (page.resolution.unit.empty() && page.resolution.x > 0 && page.resolution.x != 1)) {
    // It leaves out the spacing of a stack if that is 1, and that of a single slice always.
    stack.voxel_size =
        size_from_description(page.resolution, lines.number("spacing", stack.pages() > 1 ? 1 : 0),
                              {lines.text("unit"), lines.text("yunit"), lines.text("zunit")});
  } else {
    stack.voxel_size = size_from_resolution(page.resolution);
  }
  return stack;
}

[[noreturn]] void refuse_several_volumes(const Path& source) {
  throw InputError(source.string() + ": holds several volumes; save one of them");
}

// Where the TiffData of one file say which page holds which plane, they outrank DimensionOrder.
std::string order_of_pages(const pugi::xml_node& pixels, const StackDescription& stack, const Path& source) {
  const pugi::xpath_node_set places = pixels.select_nodes("*[local-name()='TiffData'][@IFD]");
  const auto fits = [&](const std::string& order) {
    return std::ranges::all_of(places, [&](const pugi::xpath_node& place) {
      double page = 0;
      for (int k = 2; k >= 0; --k) {
        const double count =
            order[k] == 'Z' ? stack.slices : (order[k] == 'C' ? stack.channels : stack.frames);
        page = page * count + place.node().attribute((std::string("First") + order[k]).c_str()).as_double();
      }
      return page == place.node().attribute("IFD").as_double();
    });
  };
  std::set<std::string> files;
  for (const pugi::xpath_node& name : pixels.select_nodes("*/*/@FileName"))
    files.insert(name.attribute().value());
  if (files.size() > 1 || fits(stack.order)) return stack.order;
  for (const char* order : {"CZT", "CTZ", "ZCT", "ZTC", "TCZ", "TZC"}) {
    if (fits(order)) return order;
  }
  throw InputError(source.string() +
                   ": its pages are in an irregular order; convert it with `bfconvert FILE out.ome.tif`");
}

std::optional<StackDescription> ome_stack(const Raster& page, const Path& source) {
  pugi::xml_document document;
  const bool parsed = static_cast<bool>(document.load_string(page.description.c_str()));
  if (!parsed && page.description.find("<OME") != std::string::npos)
    throw InputError(source.string() + ": its OME description is damaged");
  const pugi::xpath_node_set images = document.select_nodes("//*[local-name()='Pixels'][@SizeZ]");
  if (images.empty()) return std::nullopt;
  const pugi::xml_node pixels = images.first().node();
  const auto number = [&](const std::string& name) {
    return parse_number(pixels.attribute(name.c_str()).value()).value_or(0);
  };
  const auto count = [&](const char* name) { return std::max(std::floor(number(name)), 1.0); };
  const double samples = pixels.select_node("*/@SamplesPerPixel").attribute().as_double(page.channels.count);
  StackDescription stack{
      .slices = count("SizeZ"),
      .channels = std::ceil(count("SizeC") / (samples >= 1 ? samples : 1)),
      .frames = count("SizeT"),
      .channels_are_real = !pixels.select_nodes("*[local-name()='Channel'][@Name]").empty()};
  if (images.size() > 1 && stack.pages() > 1) refuse_several_volumes(source);
  const std::string order = pixels.attribute("DimensionOrder").value();
  if (std::ranges::is_permutation(order, std::string("XYZCT")) && order.starts_with("XY"))
    stack.order = order.substr(2);
  stack.order = order_of_pages(pixels, stack, source);
  std::array<double, 3> sides{};
  std::array<std::string, 3> units;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = std::string("PhysicalSize") + "XYZ"[axis];
    sides[axis] = number(name);
    units[axis] = pixels.attribute((name + "Unit").c_str()).as_string("µm");
  }
  stack.voxel_size = sides[0] > 0 ? VoxelSize::of_sides(sides, units) : size_from_resolution(page.resolution);
  return stack;
}

// The shape of the array that was written, with a letter for each axis if its author gave them.
std::optional<StackDescription> tifffile_stack(const Raster& page, const Path& source) {
  const auto document = nlohmann::json::parse(page.description, nullptr, /*allow_exceptions=*/false);
  if (!document.contains("shape") || !document["shape"].is_array()) return std::nullopt;
  const auto text = [&](const char* key) {
    return document.contains(key) && document[key].is_string() ? document[key].get<std::string>() : "";
  };
  const auto& shape = document["shape"];
  const std::string letters = text("axes");
  StackDescription stack{.order = "", .may_be_raw = true};
  double in_page = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const double side = shape[axis].is_number() ? std::floor(shape[axis].get<double>()) : 1;
    if (side <= 1) continue;
    if (in_page < 1.0 * page.pixels() * page.channels.count) {
      in_page *= side;
      continue;
    }
    const char letter = letters.size() == shape.size() && (letters[axis] == 'C' || letters[axis] == 'T')
                            ? letters[axis]
                            : 'Z';
    if (stack.order.find(letter) != std::string::npos) refuse_several_volumes(source);
    stack.order += letter;
    (letter == 'C' ? stack.channels : (letter == 'T' ? stack.frames : stack.slices)) = side;
  }
  stack.channels_are_real = true;
  const double depth =
      document.contains("spacing") && document["spacing"].is_number() ? document["spacing"].get<double>() : 0;
  stack.voxel_size = text("unit").empty() ? size_from_resolution(page.resolution)
                                          : size_from_description(page.resolution, depth, {text("unit")});
  return stack;
}

}  // namespace

StackDescription describe_stack(const Raster& first_page, const Path& source) {
  if (first_page.description.starts_with("ImageJ")) return imagej_stack(first_page, source);
  std::optional<StackDescription> stack;
  if (first_page.description.starts_with('{')) {
    stack = tifffile_stack(first_page, source);
  } else if (first_page.description.find("Pixels") != std::string::npos) {
    stack = ome_stack(first_page, source);
  }
  return stack.value_or(StackDescription{.voxel_size = size_from_resolution(first_page.resolution)});
}

}  // namespace reprise
