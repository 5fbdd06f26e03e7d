#include "variants/subtraction/parameters.hpp"

namespace reprise::subtraction {
namespace {

Parameters shape(double width, double height) { return {{{"width", width}, {"height", height}}}; }

std::optional<Side> side_of(const std::string& word) {
  if (word == name_of(Template)) return Template;
  return word == name_of(Science) ? std::optional(Science) : std::nullopt;
}

}  // namespace

std::vector<ParameterSpec> shape_parameters() {
  return {{.name = "width",
           .description = "pixels in a row",
           .standard = 640.0,
           .low = 3,
           .high = largest_side,
           .generator_only = true},
          {.name = "height",
           .description = "rows",
           .standard = 512.0,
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

std::vector<ParameterSpec> kernel_parameters() {
  return {{"kernel_width", "side of the kernel", 21.0, Numbers::Odd, 3, 2 * largest_half_width + 1},
          {"kernel_order", "order of the kernel's variation over the image", 2.0, Numbers::Whole, 0,
           largest_order}};
}

KernelModel kernel_model_of(const Parameters& parameters) {
  return {.half_width = parameters.integer("kernel_width") / 2, .order = parameters.integer("kernel_order")};
}

std::vector<ParameterSpec> fit_parameters() {
  std::vector<ParameterSpec> specs = kernel_parameters();
  specs.insert(
      specs.end(),
      {
          {"background_order", "order of the background's variation", 1.0, Numbers::Whole, 0, largest_order},
          {"substamp_width", "side of the box fitted around a star; never less than the kernel's", 31.0,
           Numbers::Odd, 3, 2 * largest_substamp_half_width + 1},
          {"stamps_x", "stamps across; each gives one star to the fit", 10.0, Numbers::Whole, 1,
           most_stamps_across},
          {"stamps_y", "stamps down", 10.0, Numbers::Whole, 1, most_stamps_across},
          {"substamps", "stars that each stamp holds ready", 3.0, Numbers::Whole, 1, most_substamps},
          {"threshold", "how far above the sky a star must peak, in sigma", 20.0, Numbers::Real, 0.1, 1e6},
          {"convolve", "the image to convolve", "auto", Numbers::None, 0, 0, {"auto", "template", "science"}},
          {"units",
           "the image whose flux scale the output has",
           "template",
           Numbers::None,
           0,
           0,
           {"template", "science", "unconvolved"}},
      });
  return specs;
}

Options options_of(const Parameters& parameters) {
  return {.kernel = kernel_model_of(parameters),
          .background_order = parameters.integer("background_order"),
          .substamp_half_width = parameters.integer("substamp_width") / 2,
          .stamps_x = parameters.integer("stamps_x"),
          .stamps_y = parameters.integer("stamps_y"),
          .substamps = parameters.integer("substamps"),
          .threshold = parameters.real("threshold"),
          .convolved = side_of(parameters.text("convolve")),
          .units = side_of(parameters.text("units"))};
}

StarFieldFiles generated_pair(const InputRequest& request) {
  StarFieldFiles files(request.folder);
  if (!std::filesystem::exists(files.truth)) write_star_field(star_field_of(request), files);
  return files;
}

}  // namespace reprise::subtraction
