#include "variants/subtraction/engine/settings.hpp"

namespace reprise::subtraction {
namespace {

std::optional<Side> side_of(const std::string& word) {
  if (word == name_of(Template)) return Template;
  return word == name_of(Science) ? std::optional(Science) : std::nullopt;
}

}  // namespace

std::vector<ParameterSpec> kernel_parameters() {
  return {{.name = "kernel_width",
           .description = "side of the kernel",
           .default_value = 21.0,
           .numbers = Numbers::Odd,
           .low = 3,
           .high = 2 * largest_half_width + 1},
          {.name = "kernel_order",
           .description = "order of the kernel's variation over the image",
           .default_value = 2.0,
           .numbers = Numbers::Whole,
           .low = 0,
           .high = largest_order}};
}

KernelModel kernel_model_of(const Parameters& parameters) {
  return {.half_width = parameters.integer("kernel_width") / 2, .order = parameters.integer("kernel_order")};
}

std::vector<ParameterSpec> fit_parameters() {
  std::vector<ParameterSpec> specs = kernel_parameters();
  specs.insert(specs.end(),
               {
                   {.name = "background_order",
                    .description = "order of the background's variation",
                    .default_value = 1.0,
                    .numbers = Numbers::Whole,
                    .low = 0,
                    .high = largest_order},
                   {.name = "substamp_width",
                    .description = "side of the box fitted around a star; never less than the kernel's",
                    .default_value = 31.0,
                    .numbers = Numbers::Odd,
                    .low = 3,
                    .high = 2 * largest_substamp_half_width + 1},
                   {.name = "stamps_x",
                    .description = "stamps across; each gives one star to the fit",
                    .default_value = 10.0,
                    .numbers = Numbers::Whole,
                    .low = 1,
                    .high = most_stamps_across},
                   {.name = "stamps_y",
                    .description = "stamps down",
                    .default_value = 10.0,
                    .numbers = Numbers::Whole,
                    .low = 1,
                    .high = most_stamps_across},
                   {.name = "substamps",
                    .description = "stars that each stamp holds ready",
                    .default_value = 3.0,
                    .numbers = Numbers::Whole,
                    .low = 1,
                    .high = most_substamps},
                   {.name = "threshold",
                    .description = "how far above the sky a star must peak, in sigma",
                    .default_value = 20.0,
                    .numbers = Numbers::Real,
                    .low = 0.1,
                    .high = 1e6},
                   {.name = "convolve",
                    .description = "the image to convolve",
                    .default_value = "auto",
                    .numbers = Numbers::None,
                    .words = {"auto", "template", "science"}},
                   {.name = "units",
                    .description = "the image whose flux scale the output has",
                    .default_value = "template",
                    .numbers = Numbers::None,
                    .words = {"template", "science", "unconvolved"}},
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

}  // namespace reprise::subtraction
