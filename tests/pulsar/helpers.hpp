#pragma once

#include <numeric>

#include "datasets/channel_file.hpp"
#include "datasets/formats/observation_file.hpp"
#include "tests/support/variants.hpp"
#include "variants/pulsar/engine/cleaning.hpp"
#include "variants/pulsar/engine/peeling.hpp"
#include "variants/pulsar/search/workload.hpp"

namespace reprise::test {

using namespace pulsar;

inline const std::array<std::string, 4> algorithm_words{"presto", "max", "bin", "greedy"};

inline Path pulsar_reference(const std::string& name) { return reference_folder() / "pulsar" / name; }

/// A generated input, with the defaults but for `changes`.
template <class Workload>
typename Workload::Input generated(const std::map<std::string, Value>& changes, std::uint64_t seed = 1) {
  Parameters parameters = default_values(Workload::info().parameters);
  for (const auto& [name, value] : changes) parameters.values.at(name) = value;
  return Workload::load({.parameters = parameters, .seed = seed});
}

inline PulsarSearch::Output search_of(const ObservationSpec& spec, const SearchSettings& settings = {}) {
  return solve<PulsarSearch>("cpu-tuned", PulsarSearch::prepare(make_observation(spec), settings));
}

/// What `reprise search` lists: the observation is cleaned, and the findings are refined.
inline std::vector<Finding> listed_for(Observation observation,
                                       const SearchSettings& settings = {.sigma = 6}) {
  auto input = PulsarSearch::prepare(std::move(observation), settings);
  return list_pulsars(input, [](const auto& current) { return solve<PulsarSearch>("cpu-tuned", current); })
      .findings;
}

/// Keeps a filterbank's samples in a scratch file. A window of 0 bytes is the least that works.
inline PlaceSamples in_scratch_file(std::size_t window_bytes = 0) {
  return [=](Observation& filterbank, bool has_bytes) {
    filterbank.file = std::make_shared<ChannelFile>(temporary_folder(), filterbank, has_bytes, window_bytes);
  };
}

/// One channel after another, wherever they are kept.
inline std::vector<float> samples_of(const Observation& observation) {
  std::vector<float> all;
  for (int channel = 0; channel < observation.channels(); ++channel)
    std::ranges::copy(observation.copy_of_channel(channel), std::back_inserter(all));
  return all;
}

/// A pulsar whose signal-to-noise in a matched filter is `snr`, in an observation of `samples`.
inline Pulsar pulsar_of_snr(double hz, double duty, double snr, int samples) {
  const std::vector<double> powers = harmonic_powers(duty);
  return {hz, duty, snr / std::sqrt(2 * samples * std::reduce(powers.begin(), powers.end()))};
}

inline std::string frequencies_of(const std::vector<Finding>& findings) {
  std::string text;
  for (const Finding& one : findings)
    text += std::to_string(one.frequency_hz) + " Hz (" + std::to_string(one.sigma) + ") ";
  return text;
}

}  // namespace reprise::test
