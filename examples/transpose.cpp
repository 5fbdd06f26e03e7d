// A new workload in one file: the problem, its baseline, and a variant with a parameter of its own.
#include <algorithm>

#include "datasets/image.hpp"
#include "datasets/random.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"

namespace {

using namespace reprise;

struct Transpose {
  static constexpr const char* name = "transpose";
  using Input = Image<float>;

  struct Output {
    Image<float> turned;

    template <class Visit>
    void fields(Visit visit) {
      visit(turned.pixels);
    }
  };

  static WorkloadInfo info() {
    const auto square = [](double side) { return std::vector{Parameters{{{"side", side}}}}; };
    return {.field = "matrices",
            .description = "exchanges a matrix's rows and columns",
            .stages = {"transpose"},
            .parameters = {{"side", "of the matrix", 1024.0, Numbers::Whole, 2, 16384}},
            .sizes = {{"quick", square(512)}, {"paper", square(4096)}, {"large", square(8192)}}};
  }

  static Input load(const InputRequest& request) {
    Input matrix(request.parameters.integer("side"), request.parameters.integer("side"));
    Random random(request.seed, 0, 0);
    for (float& value : matrix.pixels) value = static_cast<float>(random.uniform());
    return matrix;
  }
  static std::vector<Path> generate(const InputRequest& /*request*/) {
    throw InputError("transpose has no files");
  }
  static Output allocate(const Input& input) { return {{input.height, input.width}}; }
  static void digest(const Input& input, Digest& digest) { digest.add(input.pixels); }
  static void alter(Input& input) { std::ranges::reverse(input.pixels); }
  static Work work(const Input& input) {
    return {.bytes = 8.0 * input.width * input.height, .stages = {"transpose"}};
  }

  static Checks check(const Input& input, const Output& reference, const Output& output) {
    ErrorTally errors(input.width);
    for (std::size_t k = 0; k < input.pixels.size(); ++k)
      errors.add(k, reference.turned.pixels[k], output.turned.pixels[k], 1);
    return {errors.unequal("unequal", 0, "values are only moved")};
  }

  static Checks check_alone(const Input& input, const Output& output) {
    ErrorTally errors(input.width);
    for (std::size_t k = 0, side = input.width; k < input.pixels.size(); ++k)
      errors.add(k, input.pixels[k % side * side + k / side], output.turned.pixels[k], 1);
    return {errors.unequal("unequal", 0, "element (i, j) is the input's (j, i)")};
  }
};

// The baseline is one tile as large as the matrix.
struct InTiles : Variant<Transpose> {
  explicit InTiles(const Setup<Transpose>& setup)
      : tile(setup.parameters.values.contains("tile") ? setup.parameters.integer("tile")
                                                      : setup.input.width) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("transpose");
    for (int top = 0; top < input.height; top += tile) {
      for (int left = 0; left < input.width; left += tile) {
        for (int y = top; y < std::min(top + tile, input.height); ++y) {
          for (int x = left; x < std::min(left + tile, input.width); ++x)
            output.turned.at(y, x) = input.at(x, y);
        }
      }
    }
  }

  int tile;
};

const RegisterWorkload<Transpose> workload;
const RegisterVariant<Transpose, InTiles> serial{{.name = "serial", .description = "row after row"}};
const RegisterVariant<Transpose, InTiles> tiled{{
    .name = "tiled",
    .description = "square after square",
    .parameters = {{"tile", "a square's side", 8.0, Numbers::Whole, 1, 1024}},
}};

}  // namespace
