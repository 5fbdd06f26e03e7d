#include "variants/pulsar/engine/peeling.hpp"

#include <utility>

#include "variants/pulsar/engine/folding.hpp"
#include "variants/pulsar/engine/refinement.hpp"

namespace reprise::pulsar {
namespace {

constexpr std::size_t most_peeled = 3;

bool hides_others(const Finding& finding, const SearchPlan& plan) {
  return finding.sigma > 25 && 2 * skirt_of(finding) > 0.01 * finding.frequency_hz * plan.seconds;
}

// Real pulses vary, so a little is left at each harmonic, and that is ignored like a bird.
void peel(PulsarSearch::Input& input, const Finding& finding, int harmonics) {
  Observation& observation = input.observation;
  if (observation.kind == Observation::Kind::Spectrum) {
    observation.values = series_at(input, observation.dm);
    observation.kind = Observation::Kind::Series;
  }
  subtract_pulses(
      input, finding,
      std::min(64, input.plan.samples / 256) + 2 * harmonics);  // Some may be past the Nyquist frequency.
  SearchSettings settings = input.plan.settings;
  settings.ignored.push_back(
      {finding.frequency_hz, (std::abs(finding.z) + 0.02) / input.plan.seconds, harmonics, /*widens=*/true});
  input.plan = SearchPlan(observation, std::move(settings));
}

// Refining, peeling and the later searches all work on the cleaned samples. So does a second try within
// `run`, as when the CPU takes over from a GPU.
PulsarSearch::Output clean_and_search(PulsarSearch::Input& input, const RunSearch& run) {
  CleaningReport cleaning;
  input.editable = &input.observation;
  input.on_cleaned = [&](const CleaningReport& report) {
    cleaning = report;
    input.plan.cleans = false;
  };
  PulsarSearch::Output output = run(input);
  input.editable = nullptr;
  input.on_cleaned = nullptr;
  input.plan.settings.cleaning = {.is_automatic = false};
  output.cleaning = std::move(cleaning);
  return output;
}

}  // namespace

PulsarSearch::Output list_pulsars(PulsarSearch::Input& input, const RunSearch& run,
                                  const FindingObserver& observe) {
  PulsarSearch::Output output = clean_and_search(input, run);
  std::vector<Finding> waiting = std::exchange(output.findings, {});
  std::optional<Refiner> refiner(std::in_place, input);
  for (std::size_t next = 0, peeled = 0; next < waiting.size();) {
    Finding finding = waiting[next++];
    const bool is_among_first = output.findings.size() < most_refined && next <= 2 * most_refined;
    if (is_among_first && input.plan.settings.sift && !refiner->refine(finding, output.findings)) continue;
    if (is_among_first && observe) observe(input, finding);
    output.findings.push_back(finding);
    if (!is_among_first || !input.plan.settings.sift || peeled == most_peeled ||
        !hides_others(finding, input.plan))
      continue;
    ++peeled;
    const int harmonics = refiner->harmonics_seen();
    refiner.reset();
    peel(input, finding, harmonics);
    waiting = run(input).findings;
    next = 0;
    refiner.emplace(input);
  }
  std::ranges::stable_sort(output.findings, std::greater{}, &Finding::sigma);
  return output;
}

}  // namespace reprise::pulsar
