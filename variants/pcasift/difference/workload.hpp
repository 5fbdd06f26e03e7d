// Listings 1 and 2 of the paper: one image less another.
#pragma once

#include <algorithm>

#include "datasets/image.hpp"
#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"

namespace reprise::pcasift {

struct ImageDifference {
  static constexpr const char* name = "image-difference";

  struct Input {
    Image<float> first;
    Image<float> second;
  };

  struct Output {
    Image<float> difference;

    template <class Visit>
    void fields(Visit visit) {
      visit(difference.pixels);
    }
  };

  static WorkloadInfo info();
  static ProgramFiles<ImageDifference> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {{input.first.width, input.first.height}}; }
  static void digest(const Input& input, Digest& digest) {
    digest.add(input.first.width).add(input.first.pixels).add(input.second.pixels);
  }
  static void alter(Input& input) {
    std::ranges::reverse(input.first.pixels);
    std::ranges::reverse(input.second.pixels);
  }
  static Work work(const Input& input);
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::pcasift
