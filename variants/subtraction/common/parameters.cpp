#include "variants/subtraction/common/parameters.hpp"

namespace reprise::subtraction {
namespace {

Parameters shape(double width, double height) { return {{{"width", width}, {"height", height}}}; }

}  // namespace

std::vector<ParameterSpec> shape_parameters() {
  return {{.name = "width",
           .description = "pixels in a row",
           .default_value = 640.0,
           .low = 3,
           .high = largest_side,
           .generator_only = true},
          {.name = "height",
           .description = "rows",
           .default_value = 512.0,
           .low = 3,
           .high = largest_side,
           .generator_only = true}};
}

StarFieldSpec star_field_of(const InputRequest& request) {
  return {request.parameters.integer("width"), request.parameters.integer("height"), request.seed};
}

std::map<std::string, std::vector<Parameters>> image_sizes() {
  return {{"quick", {shape(640, 512)}},
          {"paper", {shape(1601, 1601), shape(2048, 2048), shape(3056, 3056)}},
          {"large", {shape(3056, 3056)}}};
}

StarFieldFiles generated_pair(const InputRequest& request) {
  StarFieldFiles files(request.folder);
  if (!std::filesystem::exists(files.truth)) write_star_field(star_field_of(request), files);
  return files;
}

}  // namespace reprise::subtraction
