#include "variants/pulsar/tool/search_file.hpp"

#include <omp.h>

#include "harness/gpu.hpp"
#include "support/errors.hpp"

namespace reprise::pulsar {
namespace {

// The costs are cpu-tuned's on one core, for each sample of a trial.
bool gpu_would_finish_first(const PulsarSearch::Input& input) {
  constexpr double gpu_start_s = 0.8;
  const SearchPlan& plan = input.plan;
  const double per_sample_s = 1.2e-8 + 6e-11 * input.observation.channels() +
                              6e-11 * plan.sums.shape.rows * (plan.templates.reach + 30);
  return per_sample_s * plan.samples * plan.trials() / omp_get_max_threads() > gpu_start_s &&
         gpu::why_unavailable().empty();
}

PulsarSearch::Output run_variant(const std::string& name, int device, const PulsarSearch::Input& input) {
  const VariantEntry& entry = registry().variant(PulsarSearch::name, name);
  if (uses_gpu(entry.info.needs)) gpu::select(device);
  PulsarSearch::Output output = PulsarSearch::allocate(input);
  Stages unreported;
  make_variant<PulsarSearch>(entry, {input, output, standard_values(entry.info.parameters)})
      ->run(input, output, unreported);
  return output;
}

}  // namespace

SearchReport search_file(const SearchRequest& request,
                         const std::function<void(const SearchPlan&)>& announce) {
  Observation observation = read_observation(request.file);
  try {
    PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), request.settings);
    announce(input.plan);
    SearchReport report{.variant = !request.variant.empty()
                                       ? request.variant
                                       : (gpu_would_finish_first(input) ? "cuda-tuned" : "cpu-tuned")};
    try {
      report.output = run_variant(report.variant, request.device, input);
    } catch (const Unavailable& cause) {
      if (!request.variant.empty()) throw InputError(report.variant + " cannot run here: " + cause.what());
      input.plan.notes.push_back(std::string("the GPU was not used: ") + cause.what());
      report.output = run_variant(report.variant = "cpu-tuned", request.device, input);
    }
    report.plan = std::move(input.plan);
    return report;
  } catch (const InputError& error) {
    throw InputError(request.file.string() + ": " + error.what());
  }
}

}  // namespace reprise::pulsar
