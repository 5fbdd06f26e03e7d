// OME's description: XML, with a Pixels element for each image.
#include <algorithm>
#include <cmath>
#include <pugixml.hpp>
#include <set>

#include "datasets/formats/volume/descriptions.hpp"
#include "datasets/formats/volume/pixel_size.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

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

void take_physical_size(const pugi::xml_node& pixels, const Resolution& resolution, StackDescription& stack) {
  std::array<double, 3> sides{};
  std::array<std::string, 3> units;
  for (int axis = 0; axis < 3; ++axis) {
    const std::string name = std::string("PhysicalSize") + "XYZ"[axis];
    sides[axis] = parse_number(pixels.attribute(name.c_str()).value()).value_or(0);
    units[axis] = pixels.attribute((name + "Unit").c_str()).as_string("µm");
  }
  if (const auto pixel = size_from_resolution(resolution); pixel && sides[0] <= 0) {
    sides = {pixel->sides[0], pixel->sides[1], sides[2]};
    units[0] = units[1] = pixel->unit;
  }
  stack.voxel_size = VoxelSize::of_sides(sides, units);
  if (!stack.voxel_size) stack.note = unused_sides_note(sides, units);
}

}  // namespace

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
  take_physical_size(pixels, page.resolution, stack);
  return stack;
}

}  // namespace reprise
