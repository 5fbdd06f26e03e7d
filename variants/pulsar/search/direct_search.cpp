#include "variants/pulsar/search/direct_search.hpp"

#include <complex>
#include <numbers>

#include "harness/results/statistics.hpp"
#include "support/host_array.hpp"
#include "variants/pulsar/cpu/fourier.hpp"

namespace reprise::pulsar {
namespace {

std::vector<double> dedispersed(const Observation& observation, const SearchPlan& plan, double dm) {
  std::vector<double> series(plan.samples);
  for (std::size_t channel = 0; channel < static_cast<std::size_t>(observation.channels()); ++channel) {
    const std::size_t delay = observation.channels() > 1 ? delay_at(dm, plan.delays_per_dm[channel]) : 0;
    for (std::size_t time = 0; time < series.size(); ++time) {
      const std::size_t index = channel * observation.samples + (time + delay) % observation.samples;
      series[time] += observation.bytes.empty() ? observation.values[index]
                                                : static_cast<float>(observation.bytes[index]);
    }
  }
  return series;
}

// Each bin's power over the highest level of the five runs around it, so that no run that is low by chance
// makes noise look like a signal.
std::vector<double> normalised_powers(const Observation& observation, const SearchPlan& plan, double dm) {
  HostArray<float> series(plan.samples);
  std::ranges::transform(dedispersed(observation, plan, dm), series.begin(),
                         [](double value) { return static_cast<float>(value); });
  HostArray<Amplitude> spectrum(plan.bins() + 1);
  if (observation.kind == Observation::Kind::Spectrum) {
    for (std::size_t bin = 0; 2 * bin + 1 < series.size(); ++bin)
      spectrum[bin] = {series[2 * bin], series[2 * bin + 1]};
  } else {
    RealTransform(plan.samples, 1, series.data(), spectrum.data())(series.data(), spectrum.data());
  }
  std::vector<double> powers(plan.bins());
  for (std::size_t bin = 1; bin < powers.size(); ++bin) powers[bin] = spectrum[bin].power();
  std::vector<double> levels;
  levels.reserve(plan.runs.size());
  for (const Bins run : plan.runs)
    levels.push_back(median({powers.begin() + run.first, powers.begin() + run.end}) / std::numbers::ln2);
  for (std::ptrdiff_t run = 0; run < std::ssize(levels); ++run) {
    const double level = *std::max_element(levels.begin() + std::max<std::ptrdiff_t>(run - 2, 0),
                                           levels.begin() + std::min(run + 3, std::ssize(levels)));
    for (int bin = plan.runs[run].first; bin < plan.runs[run].end; ++bin)
      powers[bin] = level > 0 ? powers[bin] / level : 0;
  }
  return powers;
}

// Equation 1 on whole bins.
double largest_sum(const std::vector<double>& powers, const Stage& stage, int columns_per_bin) {
  constexpr int rim = 4;  // The greedy sum leaves out the last bins.
  const int end = std::min(stage.end / columns_per_bin, static_cast<int>(powers.size())) - rim;
  double largest = 0;
  for (int bin = pieces(stage.first, columns_per_bin); bin < end; ++bin) {
    double sum = 0;
    for (int harmonic = 1; harmonic <= stage.harmonics; ++harmonic)
      sum += powers[std::lround(1.0 * bin * harmonic / stage.harmonics)];
    largest = std::max(largest, sum);
  }
  return largest;
}

}  // namespace

double direct_level(const Observation& observation, const SearchPlan& plan, double dm) {
  const Bins run = plan.runs[plan.runs.size() / 2];
  const bool is_spectrum = observation.kind == Observation::Kind::Spectrum;
  const std::vector<double> series = dedispersed(observation, plan, dm);
  std::vector<std::complex<double>> amplitudes(run.count());
  std::vector<std::complex<double>> turns;
  for (std::size_t bin = run.first; bin < static_cast<std::size_t>(run.end); ++bin) {
    if (is_spectrum) amplitudes[turns.size()] = {series[2 * bin], series[2 * bin + 1]};
    turns.push_back(std::polar(1.0, -2 * std::numbers::pi * static_cast<double>(bin) / plan.samples));
  }
  for (std::size_t time = 0; time < series.size() && !is_spectrum; ++time) {
    for (std::size_t k = 0; k < turns.size(); ++k) amplitudes[k] = amplitudes[k] * turns[k] + series[time];
  }
  std::vector<double> powers(amplitudes.size());
  std::ranges::transform(amplitudes, powers.begin(),
                         [](std::complex<double> amplitude) { return std::norm(amplitude); });
  return median(powers) / std::numbers::ln2;
}

double strongest_signal(const Observation& observation, const SearchPlan& plan) {
  // The other algorithms lose power that equation 1 gathers, so they are held to one harmonic only.
  const auto stages =
      std::span(plan.sums.stages).first(is_fractional(plan.sums.algorithm) ? plan.sums.count : 1);
  // As many trials as take a second or so, each bin's sums costing about as much as thirty channels.
  const double affordable = 5e8 / plan.samples / (observation.channels() + 30);
  const int trials = static_cast<int>(std::min<double>(plan.trials(), std::max(affordable, 5.0)));
  double strongest = 0;
  for (int k = 0; k < trials; ++k) {
    const std::vector<double> powers = normalised_powers(
        observation, plan, plan.dms[std::int64_t{k} * (plan.trials() - 1) / std::max(trials - 1, 1)]);
    for (const Stage& stage : stages)
      strongest = std::max(strongest, largest_sum(powers, stage, plan.columns_per_bin()) / stage.threshold);
  }
  return strongest;
}

}  // namespace reprise::pulsar
