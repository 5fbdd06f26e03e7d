// Harmonic sums, and the whole search for pulsars. Link `reprise::pulsar`, and see common.hpp.
#pragma once

#include <memory>
#include <reprise/common.hpp>
#include <span>
#include <vector>

namespace reprise {

class HarmonicSummer {
 public:
  struct Candidate {
    int series = 0;
    double bin = 0;  ///< The Fourier bin of the fundamental.
    int harmonics = 0;
    float power = 0;
  };

  /// The settings are algorithm, harmonics, sigma and trials.
  HarmonicSummer(int bins, int series, Processor processor = {}, const Settings& settings = {});
  HarmonicSummer(HarmonicSummer&&) noexcept;
  HarmonicSummer& operator=(HarmonicSummer&&) noexcept;
  ~HarmonicSummer();

  /// One power spectrum after another, scaled so that noise has a mean of 1.
  std::span<float> powers();

  /// Every sum over the threshold, in order of series.
  std::vector<Candidate> run();

 private:
  struct State;
  std::unique_ptr<State> state_;
};

struct PulsarCandidate {
  double frequency_hz = 0;
  double z = 0;  ///< The Fourier bins that it drifts.
  int harmonics = 0;
  double power = 0;
  double sigma = 0;
};

/// The sifted candidates of a dedispersed series, the best first. Gaps, bursts and samples that are not
/// finite are left out. The settings are those of the search, such as algorithm, harmonics, zmax, flo, fhi
/// and false_alarms.
std::vector<PulsarCandidate> find_pulsars(std::span<const float> series, double sample_s,
                                          Processor processor = {}, const Settings& settings = {});

}  // namespace reprise
