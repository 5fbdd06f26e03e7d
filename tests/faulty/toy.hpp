#pragma once

#include <vector>

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"

namespace reprise::test {

/// Doubles each pixel of a small picture.
struct Toy {
  static constexpr const char* name = "toy";
  static constexpr std::size_t side = 32;
  using Input = std::vector<float>;

  struct Output {
    std::vector<float> pixels;

    template <class Visit>
    void fields(Visit visit) {
      visit(pixels);
    }
  };

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& /*request*/) { return {}; }
  static Output allocate(const Input& input) { return {std::vector<float>(input.size())}; }
  static void digest(const Input& input, Digest& digest) { digest.add(input); }
  static void alter(Input& input) {
    for (float& pixel : input) pixel += 1;
  }
  static Work work(const Input& /*input*/) { return {.bytes = 8.0 * side * side, .stages = {"double"}}; }
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::test
