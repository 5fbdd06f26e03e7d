#include "variants/pcasift/engine/pipeline.hpp"

#include <algorithm>

namespace reprise::pcasift {

void PcaSift::run(Steps& steps, const Input& /*input*/, Output& output, Stages& stages) {
  if (steps.replay(stages)) return;
  output.features.clear();
  std::ranges::fill(output.counts, 0);
  for (int part = 0; part < steps.parts(); ++part) {
    run_part(steps, part, [&](const char* name, auto work) {
      const auto scope = stages.scope(name, steps.clock(stages));
      work();
    });
  }
}

}  // namespace reprise::pcasift
