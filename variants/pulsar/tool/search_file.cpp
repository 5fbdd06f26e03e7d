#include "variants/pulsar/tool/search_file.hpp"

#include "datasets/formats/observation_file.hpp"

namespace reprise::pulsar {
namespace {

double one_core_seconds(const PulsarSearch::Input& input) {
  const SearchPlan& plan = input.plan;
  const double per_sample_s = 1.2e-8 + 6e-11 * input.observation.channels() +
                              6e-11 * plan.sums.shape.rows * (plan.templates.reach + 30);
  return per_sample_s * plan.samples * plan.trials();
}

}  // namespace

SearchReport search_file(const SearchRequest& request,
                         const std::function<void(const SearchPlan&)>& announce) {
  BackendChoice<PulsarSearch> choice = request.backend;
  Observation observation = read_observation(request.file);
  try {
    PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), request.settings);
    announce(input.plan);
    choice.choose(one_core_seconds(input), /*gpu_start_s=*/0.8);
    PulsarSearch::Output output = choice.run(input.plan.notes, [&](const Backend<PulsarSearch>& backend) {
      return std::move(Engine<PulsarSearch>(input, backend).run());
    });
    return {std::move(input.plan), std::move(output), choice.name()};
  } catch (const InputError& error) {
    throw InputError(request.file.string() + ": " + error.what());
  }
}

}  // namespace reprise::pulsar
