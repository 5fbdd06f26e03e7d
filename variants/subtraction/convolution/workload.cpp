#include "variants/subtraction/convolution/workload.hpp"

#include "datasets/formats/fits.hpp"
#include "datasets/random.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "variants/subtraction/common/parameters.hpp"
#include "variants/subtraction/model/pixels.hpp"

namespace reprise::subtraction {
namespace {

const RegisterWorkload<Convolution> convolution_workload{{.program_files = Convolution::program_files}};

// Every basis function and spatial term gets a part, so that a wrong index shows.
std::vector<double> random_solution(const KernelModel& model, std::uint64_t seed) {
  constexpr std::uint32_t purpose = 100;
  Random random(seed, purpose, 0);
  std::vector<double> solution;
  for (const auto [degree, sigma] : model.gaussians) {
    for (int i = 0; i <= degree; ++i) {
      for (int j = 0; j <= degree - i; ++j) {
        double size = 1;  // Functions with an odd power are not normalised.
        for (int power = 0; (i % 2 != 0 || j % 2 != 0) && power < i + j + 2; ++power) size *= 1.5 * sigma;
        const int terms = solution.empty() ? 1 : terms_of_order(model.order);
        for (int term = 0; term < terms; ++term) solution.push_back(random.uniform(-0.05, 0.05) / size);
      }
    }
  }
  solution.front() = 1.25;
  return solution;
}

// Sums in fp64 differ by far less than the output's rounding. The floor allows for pixels where terms cancel.
class RoundingTally {
 public:
  explicit RoundingTally(const Image<float>& input) : errors_(input.width) {
    for (const float pixel : input.pixels) floor_ = std::max(floor_, 1e-6 * std::abs(pixel));
  }

  void add(std::size_t index, double expected, float actual) {
    errors_.add(index, expected, actual, std::abs(expected) + floor_);
  }
  [[nodiscard]] Check check(const char* name) const {
    return errors_.worst(name, FLT_EPSILON,
                         "relative: one step of the fp32 output, which sums in fp32 would exceed");
  }

 private:
  ErrorTally errors_;
  double floor_ = 0;
};

}  // namespace

WorkloadInfo Convolution::info() {
  const auto parameters = concatenate({shape_parameters(), kernel_parameters()});
  return {.field = "subtraction",
          .description = "convolution of one image with a kernel that varies over it, in fp64",
          .stages = {"upload", "convolve", "download", "convolve_on_cpu"},
          .parameters = parameters,
          .sizes = image_sizes(),
          .inputs = {{"image", "a FITS image; the kernel still comes from the seed"}}};
}

Convolution::Input Convolution::load(const InputRequest& request) {
  const KernelModel model = kernel_model_of(request.parameters);
  Image<float> image =
      FitsReader(request.files.empty() ? generated_pair(request).template_image : request.files.at("image"))
          .read();
  std::ranges::replace_if(image.pixels, [](float pixel) { return !is_finite(pixel); }, 0.0F);
  const Geometry geometry = make_geometry(image.width, image.height, model);
  return {std::move(image), geometry, make_basis(model), random_solution(model, request.seed)};
}

std::vector<Path> Convolution::generate(const InputRequest& request) {
  const Path path = request.paths_for({"image.fits"}).front();
  const StarField field = make_star_field(star_field_of(request));
  FitsWriter file(path);
  file.add_image(field.template_image);
  file.close();
  file.commit();
  return {path};
}

void Convolution::digest(const Input& input, Digest& digest) {
  digest.add(input.image.width).add(input.image.pixels).add(input.geometry.r).add(input.solution);
}

void Convolution::alter(Input& input) {
  for (float& pixel : input.image.pixels) pixel = 1 - pixel / 2;
  for (double& coefficient : input.solution) coefficient *= 0.75;
}

Work Convolution::work(const Input& input) {
  const Geometry& geometry = input.geometry;
  const double inner =
      static_cast<double>(geometry.width - 2 * geometry.r) * (geometry.height - 2 * geometry.r);
  return {.bytes = 2.0 * sizeof(float) * static_cast<double>(geometry.pixels()),
          .operations = 2 * inner * geometry.taps(),
          .fp64 = true,
          .stages = {"convolve"}};
}

Checks Convolution::check(const Input& input, const Output& reference, const Output& output) {
  RoundingTally errors(input.image);
  for (std::size_t i = 0; i < reference.image.pixels.size(); ++i)
    errors.add(i, reference.image.pixels[i], output.image.pixels[i]);
  return {errors.check("pixel_worst")};
}

// Recomputes pixels spread over the image from the definition, one basis function at a time.
Checks Convolution::check_alone(const Input& input, const Output& output) {
  const Geometry& geometry = input.geometry;
  const int r = geometry.r;
  RoundingTally errors(input.image);
  for (int y = 0; y < geometry.height; ++y) {
    geometry.for_frame_of_row(y, 0, 1, [&](std::size_t i) { errors.add(i, 0, output.image.pixels[i]); });
  }
  for (int y = geometry.height - r - 1; y >= r; y -= geometry.height / 16 + 1) {
    for (int x = geometry.width - r - 1; x >= r; x -= geometry.width / 16 + 1) {
      const Point centre = geometry.cell_centre((x - r) / geometry.cell, (y - r) / geometry.cell);
      long double sum = 0;
      for (int m = 0; m < geometry.basis; ++m) {
        const long double weight = geometry.coefficient(input.solution.data(), m, centre);
        const double* tap = input.basis_view().image(m);
        for (int v = r; v >= -r; --v) {
          for (int u = r; u >= -r; --u) sum += weight * *tap++ * input.image.at(x - u, y - v);
        }
      }
      errors.add(geometry.index(x, y), static_cast<double>(sum), output.image.at(x, y));
    }
  }
  const auto unwritten =
      std::ranges::count_if(output.image.pixels, [](float pixel) { return std::isnan(pixel); });
  return {{"values_not_numbers", static_cast<double>(unwritten), 0, "every pixel is written", ""},
          errors.check("pixel_by_definition")};
}

}  // namespace reprise::subtraction
