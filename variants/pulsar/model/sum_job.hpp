// The harmonic sums of a batch of power spectra, or of planes of frequency and acceleration.
#pragma once

#include "harness/device/solver.hpp"
#include "support/host_array.hpp"
#include "variants/pulsar/model/detection.hpp"
#include "variants/pulsar/model/sinks.hpp"

namespace reprise::pulsar {

struct SumOptions {
  Algorithm algorithm = Algorithm::Presto;
  int harmonics = 16;
  double sigma = 6;               ///< The threshold, after the trials of one series.
  bool cells_are_trials = false;  ///< Every tested cell counts as a trial, in place of PRESTO's count.
  bool best = false;              ///< Every cell's best sum is wanted, and not the candidates.
};

class SumSteps : public BasicSteps {
 public:
  /// Opens its own stages, as the CPU has none for it.
  virtual void upload(Stages& /*stages*/) {}
  /// Sums the harmonics, and returns the cells over the threshold. It opens its own stages, since a GPU may
  /// have to sum again with a longer list. Throws TooManyCandidates.
  virtual Candidates find_candidates(Stages& stages) = 0;
  /// Finds every cell's best sum. On a GPU this only queues the work, and download_best() waits for it.
  virtual void find_best() = 0;
  virtual void download_best(Stages& /*stages*/) {}
};

struct HarmonicSums {
  struct Input {
    HostArray<float> powers;
    SumPlan plan;
    bool best = false;        ///< As in SumOptions.
    double false_alarms = 0;  ///< The mean number of candidates in as much pure noise.
  };

  struct Output {
    HostArray<float> sums;
    HostArray<std::uint8_t> harmonics;
    Candidates candidates;

    [[nodiscard]] BestSink best() { return {sums.data(), harmonics.data()}; }

    template <class Visit>
    void fields(Visit visit) {
      visit(sums);
      visit(harmonics);
      visit(candidates);
    }
  };

  using Steps = SumSteps;

  // engine/ defines these.
  /// An input that lacks only its powers. Throws InputError.
  static Input prepare(Shape shape, const SumOptions& options);
  static Output allocate(const Input& input);
  static void run(Steps& steps, const Input& input, Output& output, Stages& stages);
  static std::unique_ptr<Steps> cpu_steps(const Input& input, Output& output);
  static std::unique_ptr<Steps> gpu_steps(const Input& input, Output& output);
};

}  // namespace reprise::pulsar
