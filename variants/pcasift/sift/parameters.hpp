#pragma once

#include "harness/results/parameters.hpp"

namespace reprise::pcasift {

/// For the variants that follow the paper.
inline std::vector<ParameterSpec> block_parameters(std::vector<ParameterSpec> others = {}) {
  others.push_back(
      {"block_width", "threads across a block that works on pixels", 16.0, Numbers::Whole, 1, 64});
  others.push_back({"block_height", "threads down it", 16.0, Numbers::Whole, 1, 16});
  return others;
}

}  // namespace reprise::pcasift
