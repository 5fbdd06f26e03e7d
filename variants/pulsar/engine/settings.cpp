#include "variants/pulsar/engine/settings.hpp"

namespace reprise::pulsar {

// The words are in the order of the enumeration.
ParameterSpec algorithm_parameter() {
  return choice("algorithm", "of the harmonic sum; presto is the poster's equation 1",
                {"presto", "max", "bin", "greedy"});
}

Algorithm algorithm_named(const std::string& word) {
  return static_cast<Algorithm>(word_index(algorithm_parameter(), word));
}

ParameterSpec harmonics_parameter() {
  return {.name = "harmonics",
          .description = "the most that are summed; sums are tested at 1, 2, 4 and so on up to that",
          .default_value = 16.0,
          .numbers = Numbers::Whole,
          .low = 1,
          .high = most_harmonics};
}

ParameterSpec zmax_parameter(double default_value) {
  return {.name = "zmax",
          .description = "the largest drift of the highest harmonic, in Fourier bins",
          .default_value = default_value,
          .numbers = Numbers::Whole,
          .low = 0,
          .high = 1200};
}

std::vector<ParameterSpec> sum_parameters() {
  return {harmonics_parameter(),
          {.name = "sigma",
           .description = "the threshold, after the trials of one series",
           .default_value = SumOptions{}.sigma,
           .numbers = Numbers::Real,
           .low = 0,
           .high = 1000},
          choice("trials",
                 "PRESTO's count, or every cell tested, which gives all algorithms one false-alarm rate",
                 {"presto", "cells"})};
}

SumOptions sum_options(Algorithm algorithm, const Parameters& parameters) {
  return {.algorithm = algorithm,
          .harmonics = parameters.integer("harmonics"),
          .sigma = parameters.real("sigma"),
          .cells_are_trials = parameters.text("trials") == "cells"};
}

std::vector<ParameterSpec> search_parameters() {
  const SearchSettings defaults;
  return {
      algorithm_parameter(),
      harmonics_parameter(),
      zmax_parameter(defaults.zmax),
      {.name = "flo",
       .description = "the lowest frequency of the highest harmonic, in Hz",
       .default_value = defaults.low_hz,
       .numbers = Numbers::Real,
       .low = 0,
       .high = 1e12},
      {.name = "fhi",
       .description = "the highest frequency of the highest harmonic, in Hz",
       .default_value = defaults.high_hz,
       .numbers = Numbers::Real,
       .low = 0,
       .high = 1e12},
      {.name = "sigma",
       .description = "the threshold, after the trials of one series; auto takes it from the false alarms",
       .default_value = "auto",
       .numbers = Numbers::Real,
       .low = 0,
       .high = 1000,
       .words = {"auto"}},
      {.name = "false_alarms",
       .description = "the mean number of cells that noise gets over the threshold, in the whole search",
       .default_value = defaults.false_alarms,
       .numbers = Numbers::Real,
       .low = 1e-30,
       .high = 1e7},
      choice("levels",
             "of noise: smooth keeps false alarms at their stated rate, and presto gives PRESTO's powers",
             {"smooth", "presto"}),
      {.name = "batch",
       .description = "trial DMs held in memory at once",
       .default_value = "auto",
       .numbers = Numbers::Whole,
       .low = 1,
       .high = 4096,
       .words = {"auto"}}};
}

SearchSettings search_settings(const Parameters& parameters) {
  return {.algorithm = algorithm_named(parameters.text("algorithm")),
          .harmonics = parameters.integer("harmonics"),
          .zmax = parameters.integer("zmax"),
          .low_hz = parameters.real("flo"),
          .high_hz = parameters.real("fhi"),
          .sigma = parameters.number("sigma"),
          .false_alarms = parameters.real("false_alarms"),
          .presto_levels = parameters.text("levels") == "presto",
          .batch = static_cast<int>(parameters.number("batch").value_or(0))};
}

}  // namespace reprise::pulsar
