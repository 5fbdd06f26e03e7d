#pragma once

#include "datasets/formats/observation_file.hpp"
#include "tests/support/variants.hpp"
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

}  // namespace reprise::test
