// Section 4.2 of the paper: the time of an empty kernel, for each size of block. Such a kernel leaves nothing
// to verify, so each launch has a twin of the same shape that counts its threads, in a stage of its own.
#pragma once

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"

namespace reprise::pcasift {

struct LaunchOverhead {
  static constexpr const char* name = "launch-overhead";

  struct Block {
    int threads = 0;
    std::string stage;  ///< The name of its point in the sweep.
  };

  struct Input {
    int grid = 0;  ///< Blocks along each side.
    std::vector<Block> blocks;
    std::uint64_t worth = 0;  ///< What each thread adds to the count.
  };

  struct Output {
    std::vector<std::uint64_t> counted;  ///< For each size of block.

    template <class Visit>
    void fields(Visit visit) {
      visit(counted);
    }
  };

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Input& input) { return {std::vector<std::uint64_t>(input.blocks.size())}; }
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input) { ++input.worth; }
  static Work work(const Input& input) { return {.stages = {input.blocks.front().stage}}; }
  static Checks check(const Input& input, const Output& /*reference*/, const Output& output) {
    return check_alone(input, output);
  }
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::pcasift
