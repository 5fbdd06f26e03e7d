#include "variants/pulsar/cpu/search_steps.hpp"

#include <omp.h>

#include <cstring>

#include "support/job_limits.hpp"

namespace reprise::pulsar {
namespace {

// A trial for each thread. Trials that are dedispersed together read the samples from memory only once, so a
// few threads get several each, as long as those take less room than the samples do.
int trials_wanted(const PulsarSearch::Input& input, bool parallel) {
  constexpr std::size_t enough_to_share = 8;
  if (!parallel) return 1;
  const Observation& observation = input.observation;
  const std::size_t sample_bytes = static_cast<std::size_t>(observation.samples) * observation.channels() *
                                   (observation.has_bytes() ? 1 : sizeof(float));
  const auto sharing =
      static_cast<int>(std::clamp<std::size_t>(sample_bytes / input.plan.trial_bytes(), 1, enough_to_share));
  return round_up(sharing, omp_get_max_threads());
}

// As many as are wanted, if a quarter of the memory holds them. The series that are made ahead from a file
// get at least half of what can be spared.
int batch_for(const PulsarSearch::Input& input, int wanted) {
  const SearchPlan& plan = input.plan;
  if (plan.trials() == 1) return 1;
  const auto bytes = static_cast<double>(plan.trial_bytes());
  const double spare = input.spare_bytes / (input.observation.file ? 2 : 1);
  const int batch = plan.batch_within(
      static_cast<std::size_t>(std::min({1.0 * wanted, memory_limit() / 4 / bytes, 1 + spare / bytes})));
  require_memory(batch * bytes, "lower the batch");
  return batch;
}

// The floats for the series of as many whole batches as fit, or 0 if the samples are in memory.
std::size_t room_ahead(const PulsarSearch::Input& input, int batch) {
  if (!input.observation.file) return 0;
  const SearchPlan& plan = input.plan;
  const double spare = input.spare_bytes - static_cast<double>((batch - 1) * plan.trial_bytes());
  const double batches = std::floor(spare / static_cast<double>(batch * plan.series_pitch() * sizeof(float)));
  const auto trials =
      static_cast<std::size_t>(std::min<double>(std::max(batches, 1.0) * batch, plan.trials()));
  require_memory(static_cast<double>(trials * plan.series_pitch() * sizeof(float)),
                 "search fewer DMs at once");
  return trials * plan.series_pitch();
}

}  // namespace

CpuSearchSteps::CpuSearchSteps(const PulsarSearch::Input& input, bool parallel, Fftw fftw)
    : plan(input.plan),
      parallel_(parallel),
      cleaning_(input.observation, input.editable, parallel),
      batch_(batch_for(input, trials_wanted(input, parallel))),
      spectra_(batch_ * plan.spectrum_pitch()),
      planes_(batch_ * plan.plane_room()),
      ahead_(room_ahead(input, batch_)),
      series_(planes_.data()) {
  if (fftw != Fftw::Unused && observation().kind != Observation::Kind::Spectrum)
    fft_.emplace(plan.samples,
                 parallel && batch_ == 1 && fftw == Fftw::AllThreads ? omp_get_max_threads() : 1,
                 series_of(0), spectrum_of(0));
}

CleaningSteps& CpuSearchSteps::start_cleaning() {
  cleaning_.start_afresh();
  return cleaning_;
}

const float* CpuSearchSteps::series_of(int trial) const {
  return observation().kind == Observation::Kind::Filterbank ? series_ + trial * plan.series_pitch()
                                                             : observation().values.data();
}

void CpuSearchSteps::add_channels(const ChannelWindow& window, double dm, Bins times, float* series) const {
  sum_delayed_channels(window, plan.delays_per_dm, dm, times, series);
}

// Neighbouring trials read nearly the same samples, so they follow each other and find them in the cache.
void CpuSearchSteps::make_series(Bins trials, float* series) const {
  constexpr int piece = 1 << 12;
  observation().read_windows([&](const ChannelWindow& window) {
#pragma omp parallel for collapse(2) if (parallel_)
    for (int first = 0; first < plan.samples; first += piece) {
      for (int trial = trials.first; trial < trials.end; ++trial)
        add_channels(window, plan.dms[trial], {first, std::min(first + piece, plan.samples)},
                     series + (trial - trials.first) * plan.series_pitch());
    }
  });
}

void CpuSearchSteps::dedisperse(int first_trial, int count) {
  if (ahead_.empty()) {
    make_series({first_trial, first_trial + count}, planes_.data());
    return;
  }
  // Trial 0 starts a run, before which the samples may have changed.
  if (first_trial == 0 || first_trial + count > trials_ahead_.end) {
    const auto room = static_cast<int>(ahead_.size() / plan.series_pitch());
    trials_ahead_ = {first_trial, std::min(first_trial + room, plan.trials())};
    make_series(trials_ahead_, ahead_.data());
  }
  series_ = &ahead_[(first_trial - trials_ahead_.first) * plan.series_pitch()];
}

void CpuSearchSteps::transform(int count) {
  if (!fft_) {
    std::memcpy(spectrum_of(0), observation().values.data(), plan.bins() * sizeof(Amplitude));
  } else if (count == 1) {
    (*fft_)(series_of(0), spectrum_of(0));
  } else {
    const RealTransform& fft = *fft_;
#pragma omp parallel for if (parallel_)
    for (int trial = 0; trial < count; ++trial) fft(series_of(trial), spectrum_of(trial));
  }
}

void CpuSearchSteps::find_medians(const std::vector<Bins>& windows, int count, std::vector<float>& medians) {
  medians.resize(count * windows.size());
#pragma omp parallel for collapse(2) if (parallel_)
  for (int trial = 0; trial < count; ++trial) {
    for (std::size_t k = 0; k < windows.size(); ++k)
      medians[trial * windows.size() + k] =
          median_power({spectrum_of(trial) + windows[k].first, spectrum_of(trial) + windows[k].end});
  }
}

void CpuSearchSteps::normalise(int count) {
  const auto runs = static_cast<int>(plan.runs.size());
  find_medians(plan.runs, count, run_medians_);
  std::vector<float> logs(run_medians_.size());
  std::vector<float> levels(run_medians_.size());
  const auto for_each_run = [&](auto work) {
#pragma omp parallel for collapse(2) if (parallel_)
    for (int trial = 0; trial < count; ++trial) {
      for (int run = 0; run < runs; ++run) work(trial, run, plan.runs.size() * trial);
    }
  };
  for_each_run([&](int, int run, std::size_t start) {
    logs[start + run] = log_level(run_medians_[start + run], plan.runs[run]);
  });
  for_each_run([&](int, int run, std::size_t start) {
    levels[start + run] = plan.settings.presto_levels
                              ? level_of_median(run_medians_[start + run])
                              : smooth_level(&logs[start], plan.runs.data(), runs, run);
  });
  for_each_run([&](int trial, int run, std::size_t start) {
    flatten(Ramp(&levels[start], plan.runs.data(), runs, run), spectrum_of(trial));
  });
  find_medians(plan.block_windows, count, block_medians_);
  for (int trial = 0; trial < count; ++trial)
    clear_unwanted(spectrum_of(trial), plan.bins(), plan.ignored.data(),
                   static_cast<int>(plan.ignored.size()));
}

void CpuSearchSteps::make_plane(int count) {
  for_each_task(
      count, plan.searched.end, parallel_,
      [&](const Task& task) {
        const Amplitude* const spectrum = spectrum_of(task.line);
        float* const plane = &planes_[task.line * plan.sums.shape.cells()];
        if (is_fractional(plan.sums.algorithm)) {
          correlate(spectrum, {task.first, task.end}, plane);
        } else {
          std::ranges::transform(spectrum + task.first, spectrum + task.end, plane + task.first,
                                 &Amplitude::power);
        }
      },
      /*piece=*/1 << 11);
  if (plan.settings.presto_levels) scale_blocks(count);
}

void CpuSearchSteps::scale_blocks(int count) {
  const Shape shape = plan.sums.for_series(count).shape;
  const std::size_t blocks = plan.block_bins.size();
#pragma omp parallel for collapse(2) if (parallel_)
  for (int line = 0; line < shape.lines(); ++line) {
    for (std::size_t block = 0; block < blocks; ++block) {
      const float gain = gain_of_median(block_medians_[line / shape.rows * blocks + block]);
      float* const powers = &planes_[std::size_t{1} * line * shape.columns];
      const Bins bins = plan.block_bins[block];
      for (int column = bins.first * plan.columns_per_bin(); column < bins.end * plan.columns_per_bin();
           ++column)
        powers[column] *= gain;
    }
  }
}

Candidates CpuSearchSteps::sum(int count, Stages& stages) {
  const auto scope = stages.scope("sum");
  return find_candidates(plan.sums.for_series(count), planes_.data());
}

std::vector<float> CpuSearchSteps::middle_medians(int count) {
  std::vector<float> medians(count);
  for (int trial = 0; trial < count; ++trial)
    medians[trial] = run_medians_[trial * plan.runs.size() + plan.runs.size() / 2];
  return medians;
}

void CpuSearchSteps::find_terms(const std::vector<TermRequest>& requests, std::vector<Term>& terms) {
  with_algorithm(plan.sums.algorithm, [&](auto algorithm) {
    for (const TermRequest& request : requests)
      list_terms<algorithm()>(planes_.data(), plan.sums.shape, request.place, request.harmonics,
                              &terms[request.start]);
  });
}

}  // namespace reprise::pulsar
