#pragma once

#include "harness/cuda/staging.hpp"
#include "variants/pulsar/gpu/cleaning_steps.hpp"
#include "variants/pulsar/gpu/fourier.hpp"
#include "variants/pulsar/gpu/normaliser.hpp"
#include "variants/pulsar/gpu/sums.hpp"
#include "variants/pulsar/model/search_job.hpp"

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
  int first_trial;  ///< The number of the first of these trials in the plan.

  /// One sample of one trial's series, by the definition. `T` is the type of the channels' samples.
  template <class T>
  [[nodiscard]] REPRISE_HOST_DEVICE float sum_at(int trial, int time) const {
    const T* const first = static_cast<const T*>(channels) + time;
    float sum = 0;
    for (int channel = 0; channel < channel_count; ++channel)
      sum += first[channel * pitch + delay_at(dms[trial], delays_per_dm[channel])];
    return sum;
  }
};

struct Correlation {
  const Amplitude* spectra;
  std::size_t spectrum_pitch;
  int bins;
  const Tap* taps;  ///< Points at the centre tap of row 0.
  int taps_pitch;
  Shape shape;
  float* planes;
};

/// The memory, the transfers and the cheap steps of a search on the GPU. A derived class supplies the kernels
/// of the three costly steps.
class GpuSearchSteps : public SearchSteps {
 public:
  explicit GpuSearchSteps(const PulsarSearch::Input& input);

  /// The batch on a GPU that has memory to spare.
  static int largest_batch(const SearchPlan& plan);

  [[nodiscard]] int batch() const override { return batch_; }
  StageClock& clock(Stages& /*stages*/) override { return stream; }
  void upload(Stages& stages) override;
  CleaningSteps& start_cleaning() override { return *cleaning_; }
  void finish_cleaning(bool has_changed, Stages& stages) override;
  void dedisperse(int first_trial, int count) override;
  void transform(int count) override;
  void normalise(int count) override { normaliser_.normalise(spectra_.data(), count); }
  void make_plane(int count) override;
  Candidates sum(int count, Stages& stages) override;
  std::vector<float> middle_medians(int count) override { return normaliser_.middle_medians(count); }
  void find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) override;

 protected:
  virtual void add_byte_channels(const Dedispersion& job) = 0;
  virtual void correlate(const Correlation& job) = 0;
  virtual void queue_sums(const SumJob& job) = 0;

  cuda::Stream stream;

 private:
  /// Where the samples lie once they are uploaded.
  [[nodiscard]] DeviceChannels samples() const;
  /// The same for the channels from `first` up to `end` of a filterbank.
  [[nodiscard]] cuda::Staging::Rows rows(int first, int end) const;
  void repeat_starts();
  void download_samples(Stages& stages);

  const Observation& observation_;
  Observation* editable_;
  Workspace workspace_;
  std::byte* given_on_gpu_;  ///< The samples, if they lie there.
  const SearchPlan& plan_;
  std::optional<cuda::Pin> pin_;
  std::optional<cuda::Staging> staging_;  ///< A filterbank that is not pinned passes through this.
  std::size_t channel_pitch_;
  cuda::Buffer<std::byte> channels_;
  cuda::Buffer<double> delays_per_dm_;
  cuda::Buffer<double> dms_;
  cuda::Buffer<Tap> taps_;
  int batch_;
  cuda::Buffer<Amplitude> spectra_;
  cuda::Buffer<float> planes_;  ///< It holds the time series until the transform has run.
  std::unique_ptr<GpuCleaningSteps> cleaning_;
  std::optional<GpuTransform> fft_;
  Normaliser normaliser_;
  CandidateList list_;
  cuda::Buffer<TermRequest> requests_;
  cuda::Buffer<Term> terms_;
};

}  // namespace reprise::pulsar
