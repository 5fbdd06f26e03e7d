// Listings 3 and 4 of the paper: central differences, not halved. The outermost pixels, which the listings
// leave unwritten, are 0.
#pragma once

#include <algorithm>

#include "datasets/image.hpp"
#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"

namespace reprise::pcasift {

struct ImageGradient {
  static constexpr const char* name = "image-gradient";
  using Input = Image<float>;

  struct Output {
    Image<float> dx;
    Image<float> dy;

    template <class Visit>
    void fields(Visit visit) {
      visit(dx.pixels);
      visit(dy.pixels);
    }
  };

  static WorkloadInfo info();
  static ProgramFiles<ImageGradient> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) {
    return {{input.width, input.height}, {input.width, input.height}};
  }
  static void digest(const Input& input, Digest& digest) { digest.add(input.width).add(input.pixels); }
  static void alter(Input& input) { std::ranges::reverse(input.pixels); }
  static Work work(const Input& input);
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::pcasift
