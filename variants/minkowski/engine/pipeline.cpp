// The order of an analysis, which every variant shares.
#include "variants/minkowski/model/job.hpp"

namespace reprise::minkowski {

void Minkowski::run(Steps& steps, const Input& input, Output& output, Stages& stages) {
  steps.upload(stages);
  for (std::size_t k = 0; k < steps.passes(input.thresholds.size()); ++k) {
    {
      const auto scope = stages.scope("binmap", steps.clock(stages));
      steps.pack(k);
    }
    const auto scope = stages.scope("patterns", steps.clock(stages));
    steps.count(k);
  }
  steps.download(stages);
  output.measure(steps.measures, stages);
}

}  // namespace reprise::minkowski
