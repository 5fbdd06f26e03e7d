#include <fmt/format.h>

#include <reprise/pulsar.hpp>

#include "datasets/value_range.hpp"
#include "harness/device/engine.hpp"
#include "variants/pulsar/engine/peeling.hpp"
#include "variants/pulsar/engine/settings.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise {

using namespace pulsar;

struct HarmonicSummer::State {
  State(HarmonicSums::Input blank, Processor processor) : input(std::move(blank)), engine(input, processor) {}

  HarmonicSums::Input input;
  Engine<HarmonicSums> engine;
};

HarmonicSummer::HarmonicSummer(int bins, int series, Processor processor, const Settings& settings) {
  if (bins < 16 || bins > 1 << 29 || series < 1 || series > 1 << 20)
    throw InputError(
        fmt::format("{} series of {} bins: there must be 1 to 2^20, of 16 to 2^29", series, bins));
  const Parameters parameters =
      parse_settings(concatenate({sum_parameters(), {algorithm_parameter()}}), settings);
  HarmonicSums::Input input = HarmonicSums::prepare(
      {series, 1, bins}, sum_options(algorithm_named(parameters.text("algorithm")), parameters));
  input.powers.resize(input.plan.shape.cells(), 0);
  state_ = std::make_unique<State>(std::move(input), processor);
}

HarmonicSummer::HarmonicSummer(HarmonicSummer&&) noexcept = default;
HarmonicSummer& HarmonicSummer::operator=(HarmonicSummer&&) noexcept = default;
HarmonicSummer::~HarmonicSummer() = default;

std::span<float> HarmonicSummer::powers() { return state_->input.powers; }

std::vector<HarmonicSummer::Candidate> HarmonicSummer::run() {
  require_within(powers(), 0, 1e30F, "power");
  const bool cell_is_highest = is_fractional(state_->input.plan.algorithm);
  std::vector<Candidate> found;
  for (const auto& [place, harmonics, power] : state_->engine.run().candidates)
    found.push_back({place.series, 1.0 * place.cell / (cell_is_highest ? harmonics : 1), harmonics, power});
  return found;
}

std::vector<PulsarCandidate> find_pulsars(std::span<const float> series, double sample_s, Processor processor,
                                          const Settings& settings) {
  const SearchSettings search = search_settings(parse_settings(search_parameters(), settings));
  Observation observation;
  set_sampling(observation, static_cast<double>(series.size()), sample_s, "the series");
  observation.values.resize(series.size());
  std::ranges::copy(series, observation.values.begin());
  centre(observation, "the series");
  PulsarSearch::Input input = PulsarSearch::prepare(std::move(observation), search);
  const std::vector<Finding> findings = list_pulsars(input, [&](const PulsarSearch::Input& current) {
                                          return std::move(Engine<PulsarSearch>(current, processor).run());
                                        }).findings;
  std::vector<PulsarCandidate> pulsars;
  pulsars.reserve(findings.size());
  for (const Finding& one : findings)
    pulsars.push_back({one.frequency_hz, one.z, static_cast<int>(one.harmonics), one.power, one.sigma});
  return pulsars;
}

}  // namespace reprise
