// The convolution's input and output as files. A program gets the kernel's basis and each cell's weights, so
// that making the cells' kernels is a part of its work, as it is of every variant's.
#include "datasets/formats/npy.hpp"
#include "variants/subtraction/convolution/workload.hpp"

namespace reprise::subtraction {
namespace {

ArrayShape shape_of_image(const Convolution::Input& input) {
  return {input.image.pixels.size() / input.image.width, static_cast<std::size_t>(input.image.width)};
}

void write_kernel_basis(const Convolution::Input& input, Path& file) {
  const Geometry& geometry = input.geometry;
  const std::array sides{geometry.basis, geometry.kernel_width(), geometry.kernel_width()};
  std::vector<double> taps;
  for (int m = 0; m < geometry.basis; ++m)
    std::copy_n(input.basis_view().image(m), geometry.taps(), std::back_inserter(taps));
  write_npy(file, {sides.begin(), sides.end()}, taps);
}

void write_kernel_weights(const Convolution::Input& input, Path& file) {
  const Geometry& geometry = input.geometry;
  const std::array sides{geometry.cells_y(), geometry.cells_x(), geometry.basis};
  std::vector<double> weights;
  for (int j = 0; j < geometry.cells_y(); ++j) {
    for (int i = 0; i < geometry.cells_x(); ++i) {
      for (int m = 0; m < geometry.basis; ++m)
        weights.push_back(geometry.coefficient(input.solution.data(), m, geometry.cell_centre(i, j)));
    }
  }
  write_npy(file, {sides.begin(), sides.end()}, weights);
}

}  // namespace

ProgramFiles<Convolution> Convolution::program_files() {
  return {
      .inputs = {{{"image", "float32, rows by columns"},
                  [](const Input& input, Path& file) {
                    write_npy(file, shape_of_image(input), input.image.pixels);
                  }},
                 {{"kernel_basis", "float64, functions by kernel_width by kernel_width"}, write_kernel_basis},
                 {{"kernel_weights",
                   "float64, rows of cells by columns of cells by functions. Cells are kernel_width wide, "
                   "and start "
                   "inside a frame of half that. A cell's kernel is the weighted sum of the functions."},
                  write_kernel_weights}},
      .outputs = {{{"convolved",
                    "like the image. Each pixel is the sum, in fp64, of its cell's kernel times the square "
                    "around it, "
                    "with no mirroring. The frame is 0."},
                   [](const Input& input, const Output& output, const Path& file) {
                     write_npy(file, shape_of_image(input), output.image.pixels);
                   }}},
      .check =
          [](const Input& input, const Output& reference, const NamedFiles& given) {
            Output output = allocate(input);
            output.image.pixels = read_npy<float>(given.at("convolved"), shape_of_image(input));
            return check(input, reference, output);
          },
      .perturb =
          [](Input& input, double share) {
            for (float& pixel : input.image.pixels) pixel *= static_cast<float>(1 - share / 2);
            for (double& coefficient : input.solution) coefficient *= 1 + share;
          }};
}

}  // namespace reprise::subtraction
