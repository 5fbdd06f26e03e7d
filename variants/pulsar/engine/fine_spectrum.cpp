#include "variants/pulsar/engine/fine_spectrum.hpp"

#include <complex>
#include <cstring>
#include <numeric>

#include "variants/pulsar/cpu/fast_steps.hpp"
#include "variants/pulsar/cpu/long_transform.hpp"
#include "variants/pulsar/engine/samples_on_gpu.hpp"

namespace reprise::pulsar {
namespace {

using std::numbers::pi;

// The integral of exp(i pi s^2 / 2) from 0 to x, by its power series or its asymptotic one.
std::complex<double> fresnel(double x) {
  using namespace std::complex_literals;
  const double phase = pi * x * x / 2;
  std::complex<double> sum = 0;
  std::complex<double> term = 1;
  if (phase < 12) {
    for (int n = 0; std::norm(term) > 1e-14; term *= 1i * phase / (n + 1.0), ++n) sum += term / (2.0 * n + 1);
    return x * sum;
  }
  for (int n = 0; n < 6; term *= (2.0 * n + 1) / (2i * phase), ++n) sum += term;
  return std::copysign(0.5, x) * (1.0 + 1i) + std::polar(1.0, phase) * sum / (1i * pi * x);
}

// What a signal that drifts by z puts `distance` bins from its mean place, with time counted from the middle.
std::complex<double> response(double distance, double z) {
  if (std::abs(z) < 1e-3) return std::abs(distance) < 1e-9 ? 1 : std::sin(pi * distance) / (pi * distance);
  if (z < 0) return std::conj(response(distance, -z));
  const double scale = std::sqrt(2 / z);
  return std::polar(1 / (scale * z), -pi * distance * distance / z) *
         (fresnel(scale * (z / 2 - distance)) + fresnel(scale * (z / 2 + distance)));
}

HostArray<float> series_of_spectrum(const Observation& spectrum) {
  const int samples = spectrum.samples;
  HostArray<Amplitude> mirrored(samples, Amplitude{0, 0});
  HostArray<Amplitude> transformed(samples);
  const ComplexTransform transform(samples, mirrored.data(), transformed.data());
  for (std::size_t bin = 0; bin < mirrored.size(); ++bin)
    mirrored[bin] = 2 * bin < mirrored.size()
                        ? Amplitude{spectrum.values[2 * bin], -spectrum.values[2 * bin + 1]}
                        : Amplitude{0, 0};
  transform(mirrored.data(), transformed.data());
  HostArray<float> series(samples);
  std::ranges::transform(transformed, series.begin(),
                         [&](Amplitude value) { return 2 * value.real / static_cast<float>(samples); });
  return series;
}

}  // namespace

HostArray<float> series_at(const PulsarSearch::Input& input, double dm) {
  const Observation& observation = input.observation;
  const SearchPlan& plan = input.plan;
  if (input.workspace.is_gpu()) {
    const auto delays = input.workspace.send(channel_delays(plan, dm));
    return input.workspace.map<PageAllocator>(plan.samples,
                                              SumDelayedChannels{channels_on_gpu(observation), delays.get()});
  }
  if (observation.kind == Observation::Kind::Spectrum) return series_of_spectrum(observation);
  if (observation.kind == Observation::Kind::Series) return observation.values;
  HostArray<float> series(plan.samples);
  constexpr int piece = 1 << 12;
  observation.read_windows([&](const ChannelWindow& window) {
#pragma omp parallel for
    for (int first = 0; first < plan.samples; first += piece)
      sum_delayed_channels_quickly(window, plan.delays_per_dm, dm,
                                   {first, std::min(first + piece, plan.samples)}, series.data());
  });
  return series;
}

FineSpectrum::FineSpectrum(const PulsarSearch::Input& input, double dm)
    : plan_(input.plan),
      amplitudes_(plan_.spectrum_pitch()),
      log_levels_(plan_.runs.size(), NAN),
      levels_(log_levels_) {
  const Observation& observation = input.observation;
  const SearchPlan& plan = input.plan;
  const auto transform = [&](const float* series) {
    if (LongTransform::suits(plan.samples)) {
      LongTransform(plan.samples).together(series, amplitudes_.data());
      return;
    }
    // FFTW's plan, and so its rounding, would follow the number of threads.
    RealTransform(plan.samples, /*threads=*/1, series, amplitudes_.data())(series, amplitudes_.data());
  };
  if (observation.kind == Observation::Kind::Spectrum) {
    std::memcpy(amplitudes_.data(), observation.values.data(), plan.bins() * sizeof(Amplitude));
  } else if (observation.kind == Observation::Kind::Series && !input.workspace.is_gpu()) {
    transform(observation.values.data());
  } else {
    transform(series_at(input, dm).data());
  }
}

float FineSpectrum::level_of_run(int run) {
  if (!std::isnan(levels_[run])) return levels_[run];
  const auto runs = static_cast<int>(plan_.runs.size());
  constexpr int reach =
      64;  // smooth_level() reads this many runs either side, and the first 96 for an early one.
  for (int other = std::max(run - reach, 0); other < std::min(std::max(run, 32) + reach + 1, runs); ++other) {
    if (!std::isnan(log_levels_[other])) continue;
    const Bins bins = plan_.runs[other];
    std::vector<float> powers(bins.count());
    std::transform(&amplitudes_[bins.first], &amplitudes_[bins.end], powers.begin(),
                   [](Amplitude one) { return one.power(); });
    log_levels_[other] = log_level(median_of(powers), bins);
  }
  return levels_[run] = smooth_level(log_levels_.data(), plan_.runs.data(), runs, run);
}

// Red noise falls as a power of the frequency, so the logarithm is interpolated.
double FineSpectrum::level(double bin) {
  const auto centre = [](Bins run) { return 1.0 * run.centre(); };
  const auto after = std::ranges::upper_bound(plan_.runs, bin, {}, centre) - plan_.runs.begin();
  const auto low = static_cast<int>(std::max<std::ptrdiff_t>(after - 1, 0));
  const auto high = static_cast<int>(std::min(after, std::ssize(plan_.runs) - 1));
  if (low == high) return level_of_run(low);
  const double share =
      std::log(bin / centre(plan_.runs[low])) / std::log(centre(plan_.runs[high]) / centre(plan_.runs[low]));
  return std::pow(level_of_run(low), 1 - share) * std::pow(level_of_run(high), share);
}

double FineSpectrum::share_at(double bin) {
  const auto power_in = [&](int first, int end) {
    return std::transform_reduce(amplitudes_.data() + first, amplitudes_.data() + end, 0.0, std::plus{},
                                 [](Amplitude one) -> double { return one.power(); });
  };
  if (!total_power_) total_power_ = power_in(1, plan_.bins());
  const int below = std::clamp(static_cast<int>(bin), 1, plan_.bins() - 2);
  return power_in(below, below + 2) / *total_power_;
}

int FineSpectrum::brightest_bin() const {
  const std::span<const Amplitude> all(amplitudes_.data(), plan_.bins());
  return static_cast<int>(std::ranges::max_element(all.subspan(1), {}, &Amplitude::power) - all.begin());
}

std::optional<double> FineSpectrum::power(double bin, double z) {
  const auto is_ignored = [&](int place) { return meets(plan_.ignored, {place, place + 1}); };
  if (bin < 2 || bin > plan_.bins() - 2) return std::nullopt;
  const auto nearest = static_cast<int>(std::lround(bin));
  const double noise = level(bin);
  if (is_ignored(nearest) || !(noise > 0)) return std::nullopt;
  // Red noise below a low bin would leak in from further off.
  const int reach = std::min(static_cast<int>(0.55 * std::abs(z)) + 16,
                             std::max(nearest / 4, 1) + static_cast<int>(std::abs(z) / 2));
  std::complex<double> sum = 0;
  double gain = 0;
  for (int other = std::max(nearest - reach, 1); other <= std::min(nearest + reach, plan_.bins() - 1);
       ++other) {
    if (is_ignored(other)) continue;
    const std::complex<double> weight = std::conj(response(other - bin, z)) * (other % 2 == 0 ? 1.0 : -1.0);
    sum += weight * std::complex<double>(amplitudes_[other].real, amplitudes_[other].imaginary);
    gain += std::norm(weight);
  }
  return std::norm(sum) / (gain * noise);
}

}  // namespace reprise::pulsar
