// Harmonic sums, and the whole search for pulsars. Link `reprise::pulsar`, and see common.hpp.
#pragma once

#include <memory>
#include <reprise/array.hpp>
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

/// All of `reprise search`, on the caller's arrays.
class PulsarSearcher {
 public:
  struct Recording {
    ArrayView samples;  ///< A series, or a filterbank whose axes are time and channel.
    double sample_s = 0;
    std::vector<double> channel_mhz;  ///< The frequency of each channel of a filterbank.
    double dm = 0;                    ///< The dispersion that has been taken out of a series.
  };

  struct Candidate : PulsarCandidate {
    double dm = 0;
    double false_alarms = 0;  ///< How many as strong as this noise alone would give in the whole search.
  };

  struct Result : RunInfo {
    std::vector<Candidate> candidates;  ///< The best first.
    std::vector<double> trial_dms;
    std::vector<int> masked_channels;
    double masked_share = 0;
    int samples = 0;  ///< Those that were searched, which may leave out a few at the end.
    double duration_s = 0;
    double sigma_threshold = 0;
    std::int64_t cells_over_threshold = 0;
    double false_alarms_expected = 0;
  };

  /// The settings are those of find_pulsars(); dm, ignore and mask_channels, as the command takes them; and
  /// cleaning and sifting, which are yes or no. With no processor, it works on the GPU that holds the
  /// samples, or else where the command would.
  explicit PulsarSearcher(std::optional<Processor> processor, const Settings& settings = {});
  PulsarSearcher(PulsarSearcher&&) noexcept;
  PulsarSearcher& operator=(PulsarSearcher&&) noexcept;
  ~PulsarSearcher();

  /// It works on a copy of the samples, whose memory it keeps for the next call.
  Result run(const Recording& recording);

 private:
  struct State;
  std::unique_ptr<State> state_;
};

}  // namespace reprise
