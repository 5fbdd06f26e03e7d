#pragma once

#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {

template <bool Parallel>
class PlainOnCpu : public Variant<PcaSift> {
 public:
  explicit PlainOnCpu(const Setup<PcaSift>& setup) : extractor_(setup.input.frames, Parallel) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    output.features.clear();
    for (std::size_t k = 0; k < input.frames.size(); ++k)
      output.counts[k] =
          extractor_.extract(input.pixels.data(), input.frames[k], input.projection, output.features, stages);
  }

 private:
  PlainExtractor extractor_;
};

}  // namespace reprise::pcasift
