#include "variants/pulsar/cpu/search_steps.hpp"

#include <omp.h>

#include <cstring>

#include "support/job_limits.hpp"

namespace reprise::pulsar {
namespace {

// A trial for each thread, if a quarter of the memory holds them.
int batch_for(const SearchPlan& plan, int threads) {
  if (plan.trials() == 1) return 1;
  const int batch = plan.batch_within(
      std::min<std::size_t>(threads, static_cast<std::size_t>(memory_limit()) / 4 / plan.trial_bytes()));
  require_memory(static_cast<double>(batch * plan.trial_bytes()), "lower the batch");
  return batch;
}

}  // namespace

CpuSearchSteps::CpuSearchSteps(const PulsarSearch::Input& input, bool parallel, Fftw fftw)
    : plan(input.plan),
      parallel_(parallel),
      cleaning_(input.observation, input.editable, parallel),
      batch_(batch_for(plan, parallel ? omp_get_max_threads() : 1)),
      spectra_(batch_ * plan.spectrum_pitch()),
      planes_(batch_ * plan.plane_room()) {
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
  return observation().kind == Observation::Kind::Filterbank ? &planes_[trial * plan.series_pitch()]
                                                             : observation().values.data();
}

void CpuSearchSteps::add_channels(double dm, Bins times, float* series) const {
  sum_delayed_channels(observation(), plan.delays_per_dm, dm, times, series);
}

// Neighbouring trials read nearly the same samples, so they follow each other and find them in the cache.
void CpuSearchSteps::dedisperse(int first_trial, int count) {
  constexpr int piece = 1 << 12;
#pragma omp parallel for collapse(2) if (parallel_)
  for (int first = 0; first < plan.samples; first += piece) {
    for (int trial = 0; trial < count; ++trial)
      add_channels(plan.dms[first_trial + trial], {first, std::min(first + piece, plan.samples)},
                   &planes_[trial * plan.series_pitch()]);
  }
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
