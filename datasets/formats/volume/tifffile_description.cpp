// tifffile's description: JSON.
#include <cmath>
#include <nlohmann/json.hpp>

#include "datasets/formats/volume/descriptions.hpp"
#include "datasets/formats/volume/pixel_size.hpp"

namespace reprise {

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
  // tifffile calls any resolution one per inch unless it is told otherwise, so beside a spacing that means
  // nothing.
  const std::string unit = text("unit").empty() && page.resolution.unit == "cm" ? "cm" : text("unit");
  stack.voxel_size = text("unit").empty() && depth == 0
                         ? size_from_resolution(page.resolution)
                         : size_from_description(page.resolution, depth, {unit});
  return stack;
}

}  // namespace reprise
