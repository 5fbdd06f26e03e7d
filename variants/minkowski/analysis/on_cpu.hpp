#pragma once

#include "variants/minkowski/analysis/workload.hpp"

namespace reprise::minkowski {

/// A variant around a PlainAnalysis or a FastAnalysis, which is made from the extent and `Arguments`.
template <class Analysis, auto... Arguments>
class OnCpu : public Variant<Minkowski> {
 public:
  explicit OnCpu(const Setup<Minkowski>& setup)
      : analysis_(setup.input.extent, Arguments...), measures_(setup.input.spacing) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    for (std::size_t k = 0; k < input.thresholds.size(); ++k) {
      {
        const auto scope = stages.scope("binmap");
        analysis_.pack(input.field(), input.thresholds[k], input.bounds);
      }
      const auto scope = stages.scope("patterns");
      output.counts[k] = analysis_.count(input.bounds);
    }
    output.measure(measures_, stages);
  }

 private:
  Analysis analysis_;
  Measures measures_;
};

}  // namespace reprise::minkowski
