// The order of a harmonic sum, which every variant shares.
#include "variants/pulsar/model/sum_job.hpp"

namespace reprise::pulsar {

HarmonicSums::Input HarmonicSums::prepare(Shape shape, const SumOptions& options) {
  const Detection detection({.algorithm = options.algorithm,
                             .shape = shape,
                             .harmonics = options.harmonics,
                             .columns_per_bin = options.algorithm == Algorithm::Plane ? 2 : 1,
                             .range = {0, shape.columns - 1},
                             .cells_are_trials = options.cells_are_trials});
  require_memory(5.0 * shape.series * shape.rows * shape.columns, "choose fewer bins or series");
  return {.plan = detection.plan(options.sigma),
          .best = options.best,
          .false_alarms = shape.series * detection.false_alarms(options.sigma)};
}

HarmonicSums::Output HarmonicSums::allocate(const Input& input) {
  const std::size_t cells = input.best ? input.powers.size() : 0;
  return {HostArray<float>(cells), HostArray<std::uint8_t>(cells), {}};
}

void HarmonicSums::run(Steps& steps, const Input& input, Output& output, Stages& stages) {
  steps.upload(stages);
  if (!input.best) {
    output.candidates = steps.find_candidates(stages);
    return;
  }
  {
    const auto scope = stages.scope("sum", steps.clock(stages));
    steps.find_best();
  }
  steps.download_best(stages);
}

}  // namespace reprise::pulsar
