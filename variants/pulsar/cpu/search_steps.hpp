#pragma once

#include <optional>
#include <span>

#include "variants/pulsar/cpu/cleaning_steps.hpp"
#include "variants/pulsar/cpu/fourier.hpp"
#include "variants/pulsar/cpu/tasks.hpp"
#include "variants/pulsar/model/search_job.hpp"

namespace reprise::pulsar {

/// The memory of a search on the CPU, and the sharing of its work between threads. A derived class supplies
/// the inner loops.
class CpuSearchSteps : public SearchSteps {
 public:
  /// How FFTW transforms a lone series. Its rounding follows its number of threads. A class that overrides
  /// transform() can do without it, and so save the time of its planning.
  enum class Fftw : char { AllThreads, OneThread, Unused };

  CpuSearchSteps(const PulsarSearch::Input& input, bool parallel, Fftw fftw = Fftw::AllThreads);

  [[nodiscard]] int batch() const override { return batch_; }
  CleaningSteps& start_cleaning() override;
  void dedisperse(int first_trial, int count) override;
  void transform(int count) override;
  void normalise(int count) override;
  void make_plane(int count) override;
  Candidates sum(int count, Stages& stages) override;
  std::vector<float> middle_medians(int count) override;
  void find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) override;

 protected:
  /// Does what sum_delayed_channels() defines, for one trial.
  virtual void add_channels(const ChannelWindow& window, double dm, Bins times, float* series) const;
  [[nodiscard]] virtual float median_power(std::span<const Amplitude> window) const = 0;
  virtual void flatten(const Ramp& ramp, Amplitude* spectrum) const = 0;
  /// Writes both columns of `bins` in every row of one trial's plane.
  virtual void correlate(const Amplitude* spectrum, Bins bins, float* plane) const = 0;
  virtual Candidates find_candidates(const SumPlan& sums, const float* planes) = 0;

  [[nodiscard]] Amplitude* spectrum_of(int trial) { return &spectra_[trial * plan.spectrum_pitch()]; }
  [[nodiscard]] const float* series_of(int trial) const;

  /// With the changes that the cleaning has made.
  [[nodiscard]] const Observation& observation() const { return cleaning_.current(); }

  const SearchPlan& plan;

 private:
  /// Writes the series of `trials`, one after another, in one pass over the samples.
  void make_series(Bins trials, float* series) const;
  void find_medians(const std::vector<Bins>& windows, int count, std::vector<float>& medians);
  void scale_blocks(int count);

  bool parallel_;
  CpuCleaningSteps cleaning_;
  int batch_;
  HostArray<Amplitude> spectra_;
  HostArray<float> planes_;  ///< It holds a filterbank's series first, unless `ahead_` does.
  /// A pass over a file costs as much for one trial as for many, so it makes the series of several batches.
  HostArray<float> ahead_;
  Bins trials_ahead_;
  const float* series_;  ///< A filterbank's first series in this batch.
  std::vector<float> run_medians_;
  std::vector<float> block_medians_;
  std::optional<RealTransform> fft_;
};

}  // namespace reprise::pulsar
