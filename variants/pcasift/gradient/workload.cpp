#include "variants/pcasift/gradient/workload.hpp"

#include "datasets/formats/photograph.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "variants/pcasift/common/picture.hpp"

namespace reprise::pcasift {

const RegisterWorkload<ImageGradient> gradient_workload{{.program_files = ImageGradient::program_files}};

WorkloadInfo ImageGradient::info() {
  return picture_workload("differentiates an image along both axes", {"upload", "differentiate", "download"});
}

ImageGradient::Input ImageGradient::load(const InputRequest& request) { return generate_picture(request, 0); }

std::vector<Path> ImageGradient::generate(const InputRequest& request) {
  std::vector<Path> files = request.paths_for({"image.png"});
  write_png(files[0], load(request));
  return files;
}

ProgramFiles<ImageGradient> ImageGradient::program_files() {
  return {
      .inputs = {{{"image", "float32, rows by columns"},
                  [](const Input& input, Path& file) { write_picture(file, input); }}},
      .outputs = {{{"dx", "each pixel's right neighbour less its left one, and 0 in the outermost pixels"},
                   [](const Input& /*input*/, const Output& output, const Path& file) {
                     write_picture(file, output.dx);
                   }},
                  {{"dy", "the same for the next row and the row before"},
                   [](const Input& /*input*/, const Output& output, const Path& file) {
                     write_picture(file, output.dy);
                   }}},
      .check = [](const Input& input, const Output& reference, const NamedFiles& given) {
        Output output = reference;
        for (const auto& [axis, file] : given) read_picture(file, axis == "dx" ? output.dx : output.dy);
        return check(input, reference, output);
      }};
}

Work ImageGradient::work(const Input& input) {
  const auto pixels = static_cast<double>(input.pixels.size());
  return {.bytes = 3 * sizeof(float) * pixels, .operations = 2 * pixels, .stages = {"differentiate"}};
}

Checks ImageGradient::check(const Input& input, const Output& reference, const Output& output) {
  ErrorTally errors(input.width);
  errors.add_all(reference.dx.pixels, output.dx.pixels);
  errors.add_all(reference.dy.pixels, output.dy.pixels);
  return {errors.worst("pixel", 0, "one subtraction rounds the same everywhere")};
}

Checks ImageGradient::check_alone(const Input& input, const Output& output) {
  ErrorTally errors(input.width);
  for (int y = 1; y < input.height - 1; ++y) {
    for (int x = 1; x < input.width - 1; ++x) {
      errors.add(y * input.width + x, input.at(x + 1, y), double{input.at(x - 1, y)} + output.dx.at(x, y), 1);
      errors.add(y * input.width + x, input.at(x, y + 1), double{input.at(x, y - 1)} + output.dy.at(x, y), 1);
    }
  }
  return {errors.worst("undone", 0x1p-24,
                       "a difference leads from one neighbour to the other, but for one rounding")};
}

}  // namespace reprise::pcasift
