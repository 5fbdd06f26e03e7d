#include "variants/pcasift/difference/workload.hpp"

#include "datasets/formats/photograph.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "variants/pcasift/common/picture.hpp"

namespace reprise::pcasift {

const RegisterWorkload<ImageDifference> difference_workload{
    {.program_files = ImageDifference::program_files}};

WorkloadInfo ImageDifference::info() {
  return picture_workload("subtracts one image from another", {"upload", "subtract", "download"});
}

ImageDifference::Input ImageDifference::load(const InputRequest& request) {
  return {generate_picture(request, 0), generate_picture(request, 1)};
}

std::vector<Path> ImageDifference::generate(const InputRequest& request) {
  std::vector<Path> files = request.paths_for({"first.png", "second.png"});
  for (const int k : {0, 1}) write_png(files[k], generate_picture(request, k));
  return files;
}

ProgramFiles<ImageDifference> ImageDifference::program_files() {
  return {.inputs = {{{"first", "float32, rows by columns"},
                      [](const Input& input, Path& file) { write_picture(file, input.first); }},
                     {{"second", "the same"},
                      [](const Input& input, Path& file) { write_picture(file, input.second); }}},
          .outputs = {{{"difference", "the first less the second"},
                       [](const Input& /*input*/, const Output& output, const Path& file) {
                         write_picture(file, output.difference);
                       }}},
          .check = [](const Input& input, const Output& reference, const NamedFiles& given) {
            Output output = allocate(input);
            read_picture(given.at("difference"), output.difference);
            return check(input, reference, output);
          }};
}

Work ImageDifference::work(const Input& input) {
  const auto pixels = static_cast<double>(input.first.pixels.size());
  return {.bytes = 3 * sizeof(float) * pixels, .operations = pixels, .stages = {"subtract"}};
}

Checks ImageDifference::check(const Input& input, const Output& reference, const Output& output) {
  ErrorTally errors(input.first.width);
  errors.add_all(reference.difference.pixels, output.difference.pixels);
  return {errors.worst("pixel", 0, "one subtraction rounds the same everywhere")};
}

Checks ImageDifference::check_alone(const Input& input, const Output& output) {
  ErrorTally errors(input.first.width);
  for (std::size_t k = 0; k < input.first.pixels.size(); ++k)
    errors.add(k, input.first.pixels[k], double{output.difference.pixels[k]} + input.second.pixels[k], 1);
  return {errors.worst("undone", 0x1p-24, "adding the second image gives the first, but for one rounding")};
}

}  // namespace reprise::pcasift
