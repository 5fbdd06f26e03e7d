#include "variants/pulsar/tool/search_file.hpp"

#include <fmt/format.h>

#include "datasets/formats/observation_file.hpp"
#include "variants/pulsar/engine/peeling.hpp"
#include "variants/pulsar/tool/plots.hpp"

namespace reprise::pulsar {
namespace {

double one_core_seconds(const PulsarSearch::Input& input) {
  const SearchPlan& plan = input.plan;
  const double per_sample_s = 1.2e-8 + 6e-11 * input.observation.channels() +
                              6e-11 * plan.sums.shape.rows * (plan.templates.reach + 30);
  return per_sample_s * plan.samples * plan.trials();
}

}  // namespace

SearchReport search_file(const SearchRequest& request, Outputs& outputs,
                         const std::function<void(const SearchPlan&)>& announce) {
  BackendChoice<PulsarSearch> choice = request.backend;
  Observation observation = timed_as(Activity::Reading, [&] { return read_observation(request.file); });
  auto plots =
      request.plots.empty() ? std::nullopt : std::optional(Plots(request.plots, request.file, outputs));
  try {
    PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), request.settings);
    SearchReport report{.plan = input.plan};
    announce(report.plan);
    std::vector<std::string>& notes = report.plan.notes;
    choice.choose(one_core_seconds(input), /*gpu_start_s=*/0.8);
    int searches = 0;
    const RunSearch run = [&](const PulsarSearch::Input& current) {
      ++searches;
      return choice.run(notes, [&](const Backend<PulsarSearch>& backend) {
        return std::move(Engine<PulsarSearch>(current, backend).run());
      });
    };
    report.output = list_pulsars(input, run, [&](const PulsarSearch::Input& current, const Finding& finding) {
      if (plots) plots->draw(current, finding);
    });
    if (const std::string note = report.output.cleaning.describe(); !note.empty()) notes.push_back(note);
    if (searches > 1)
      notes.push_back(
          fmt::format("bright pulsars that were subtracted, to search beside them: {}", searches - 1));
    if (report.output.findings.size() > most_refined && (request.settings.sift || plots))
      notes.push_back(fmt::format("only the first {} candidates are refined or plotted", most_refined));
    report.variant = choice.name();
    if (plots) report.plots = plots->write(report.output.findings);
    return report;
  } catch (const InputError& error) {
    throw InputError(request.file.string() + ": " + error.what());
  }
}

}  // namespace reprise::pulsar
