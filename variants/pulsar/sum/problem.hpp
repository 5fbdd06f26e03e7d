// What the one- and two-dimensional sums share: their input, their output and the checks on it.
#pragma once

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/pulsar/model/sum_job.hpp"

namespace reprise::pulsar {

/// The pulsar that was put into one generated series.
struct Injection {
  double bin = 0;  ///< The Fourier bin of its fundamental.
  double z = 0;
  double snr = 0;
  int point = 0;  ///< Its place in a sweep.
};

struct Sweep {
  std::string label;
  std::vector<double> points;  ///< Empty if nothing is swept.
};

struct SumProblem : HarmonicSums {
  struct Input : HarmonicSums::Input {
    std::string threshold_settings;  ///< For the digest: the thresholds themselves may round by machine.
    std::vector<Injection> injections;
    Sweep sweep;
  };

  /// harmonics, output, sigma and trials.
  static std::vector<ParameterSpec> shared_parameters();
  /// An input that lacks only its powers.
  static Input plan_input(Algorithm algorithm, Shape shape, const Parameters& parameters);
  /// From the request's .npy file if it has one, whose last axis gives the columns and, for a plane, the one
  /// before it the rows. Otherwise it is generated, in the shape that `shape_of` gives the parameters.
  static Input load_input(const InputRequest& request, Algorithm algorithm,
                          Shape (*shape_of)(const Parameters&));
  static std::vector<Path> write_input(Input (*load)(const InputRequest&), const InputRequest& request);

  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);

  /// Nothing may differ at all.
  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
  static Metrics metrics(const Input& input, const Output& output);
};

}  // namespace reprise::pulsar
