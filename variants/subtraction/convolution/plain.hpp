#pragma once

#include "variants/subtraction/convolution/workload.hpp"

namespace reprise::subtraction {

/// Makes the output rows that belong to a band of cell rows, with plain loops.
void convolve_plainly(const Convolution::Input& input, Convolution::Output& output, Range band,
                      bool parallel);

template <bool Parallel>
struct PlainConvolution : Variant<Convolution> {
  explicit PlainConvolution(const Setup<Convolution>& /*setup*/) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    const auto scope = stages.scope("convolve");
    convolve_plainly(input, output, input.geometry.all_cell_rows(), Parallel);
  }
};

}  // namespace reprise::subtraction
