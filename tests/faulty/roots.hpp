#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "support/host_device.hpp"

namespace reprise::test {

/// Takes nested square roots of a million numbers. That takes long enough for a shortcut to show in the time.
struct Roots {
  static constexpr const char* name = "roots";
  static constexpr int depth = 32;
  using Input = std::vector<float>;

  struct Output {
    std::vector<float> roots;

    template <class Visit>
    void fields(Visit visit) {
      visit(roots);
    }
  };

  REPRISE_HOST_DEVICE static float of(float number) {
    float root = 0;
    for (int level = 0; level < depth; ++level) root = std::sqrt(number + root);
    return root;
  }

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& /*request*/) { return {}; }
  static Output allocate(const Input& input) { return {std::vector<float>(input.size())}; }
  static void digest(const Input& input, Digest& digest) { digest.add(input); }
  static void alter(Input& input) {
    for (float& number : input) number += 1;
  }
  static Work work(const Input& input) { return {.bytes = 8.0 * std::ssize(input), .stages = {"extract"}}; }
  static Checks check(const Input& input, const Output& /*reference*/, const Output& output) {
    return check_alone(input, output);
  }
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::test
