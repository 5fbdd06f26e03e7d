#pragma once

#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

/// The steps on the CPU. `Analysis` packs and counts, and is constructed from the extent and `arguments`.
template <class Analysis>
class CpuSteps final : public Steps {
 public:
  template <class... Arguments>
  CpuSteps(const Minkowski::Input& input, Minkowski::Output& output, Arguments... arguments)
      : Steps(input.spacing), input_(input), output_(output), analysis_(input.extent, arguments...) {}

  void pack(std::size_t k) override { analysis_.pack(input_.field(), input_.thresholds[k], input_.bounds); }
  void count(std::size_t k) override { output_.counts[k] = analysis_.count(input_.bounds); }

 private:
  const Minkowski::Input& input_;
  Minkowski::Output& output_;
  Analysis analysis_;
};

}  // namespace reprise::minkowski
