#include "variants/pulsar/tool/search_file.hpp"

#include "datasets/formats/observation_file.hpp"
#include "harness/device/file_work.hpp"
#include "variants/pulsar/engine/whole_search.hpp"
#include "variants/pulsar/tool/early_choice.hpp"
#include "variants/pulsar/tool/placement.hpp"
#include "variants/pulsar/tool/plots.hpp"

namespace reprise::pulsar {

SearchReport search_file(const SearchRequest& request, Outputs& outputs,
                         const std::function<void(const SearchPlan&)>& announce) {
  const auto with_name = [&](const InputError& error) {
    return InputError(request.file.string() + ": " + error.what());
  };
  const Placement placement;
  EarlyChoice early_choice(request.backend);
  double spare_bytes = INFINITY;
  const PlaceSamples on_header = [&](Observation& filterbank, bool has_bytes) {
    try {
      placement.await_room(filterbank, has_bytes);
      const SearchPlan plan(filterbank, request.settings);
      spare_bytes = placement.place(filterbank, has_bytes, plan);
      early_choice.start(plan);
    } catch (const InputError& error) {
      throw with_name(error);
    }
  };
  Observation observation =
      file_work(Activity::Reading, [&] { return read_observation(request.file, on_header); });
  auto plots =
      request.plots.empty() ? std::nullopt : std::optional(Plots(request.plots, request.file, outputs));
  try {
    PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), request.settings);
    input.runs_once = true;
    input.spare_bytes = spare_bytes;
    SearchReport report{.plan = input.plan};
    announce(report.plan);
    std::vector<std::string>& notes = report.plan.notes;
    BackendChoice<PulsarSearch>& choice = early_choice.finish(input.plan, notes);
    const RunSearch run = [&](const PulsarSearch::Input& current) {
      return choice.run(notes, [&](const Backend<PulsarSearch>& backend) {
        return std::move(Engine<PulsarSearch>(current, backend).run());
      });
    };
    FindingObserver draw;
    if (plots)
      draw = [&](const PulsarSearch::Input& current, const Finding& finding) {
        plots->draw(current, finding);
      };
    report.output = search_whole(input, run, notes, draw);
    report.variant = choice.name();
    if (plots) report.plots = plots->write(report.output.findings);
    return report;
  } catch (const InputError& error) {
    throw with_name(error);
  }
}

}  // namespace reprise::pulsar
