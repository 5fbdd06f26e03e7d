#pragma once

#include "variants/pulsar/gpu/fourier.hpp"
#include "variants/pulsar/gpu/normaliser.hpp"
#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/search/pipeline.hpp"

namespace reprise::pulsar {

/// A filterbank on the GPU, and the trials to make of it. Each channel is followed by its own start again,
/// for as long as the greatest delay.
struct Dedispersion {
  const void* channels;
  std::size_t pitch;  ///< In samples, a multiple of 16.
  int channel_count;
  const double* delays_per_dm;
  const double* dms;
  int trials;
  int samples;
  float* series;
  std::size_t series_pitch;
};

struct Correlation {
  const Amplitude* spectra;
  std::size_t spectrum_pitch;
  int bins;
  const Tap* taps;  ///< At the centre of row 0.
  int taps_pitch;
  Shape shape;
  float* planes;
};

/// A thread for each output value.
class GpuSteps : public Steps {
 public:
  explicit GpuSteps(const PulsarSearch::Input& input);

  [[nodiscard]] int batch() const override { return batch_; }
  StageClock& clock(Stages& /*stages*/) override { return stream; }
  void upload(Stages& stages) override;
  void dedisperse(int first_trial, int count) override;
  void transform(int count) override;
  void normalise(int count) override { normaliser_.normalise(spectra_.data(), count); }
  void make_plane(int count) override;
  Candidates sum(int count, Stages& stages) override;
  std::vector<float> middle_medians(int count) override { return normaliser_.middle_medians(count); }
  void find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) override;

 protected:
  virtual void add_byte_channels(const Dedispersion& job);
  virtual void correlate(const Correlation& job);
  virtual void queue_sums(const SumJob& job) { sum_by_cell(job); }

  cuda::Stream stream;

 private:
  const Observation& observation_;
  const SearchPlan& plan_;
  std::array<cuda::Pin, 2> pins_;
  std::size_t channel_pitch_;
  cuda::Buffer<std::byte> channels_;
  cuda::Buffer<double> delays_per_dm_;
  cuda::Buffer<double> dms_;
  cuda::Buffer<Tap> taps_;
  int batch_;
  cuda::Buffer<Amplitude> spectra_;
  cuda::Buffer<float> planes_;  ///< It holds the series first.
  std::optional<GpuTransform> fft_;
  Normaliser normaliser_;
  CandidateList list_;
  cuda::Buffer<TermRequest> requests_;
  cuda::Buffer<Term> terms_;
};

}  // namespace reprise::pulsar
