#include <fmt/format.h>

#include <reprise/pulsar.hpp>

#include "datasets/value_range.hpp"
#include "harness/device/engine.hpp"
#include "variants/pulsar/engine/settings.hpp"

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

}  // namespace reprise
