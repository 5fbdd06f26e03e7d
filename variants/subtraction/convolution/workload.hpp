// The paper's fourth step alone: an fp32 image convolved, in fp64, with a kernel that changes from cell to
// cell.
#pragma once

#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/subtraction/model/basis.hpp"

namespace reprise::subtraction {

struct Convolution {
  static constexpr const char* name = "convolution";

  struct Input {
    Image<float> image;  ///< Every pixel is finite.
    Geometry geometry;
    std::vector<double> basis;
    std::vector<double> solution;

    [[nodiscard]] BasisView basis_view() const { return {geometry, basis.data()}; }
  };

  struct Output {
    Image<float> image;  ///< 0 in the frame.

    template <class Visit>
    void fields(Visit visit) {
      visit(image.pixels);
    }
  };

  static WorkloadInfo info();
  static ProgramFiles<Convolution> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {{input.image.width, input.image.height}}; }
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::subtraction
