#include "variants/pulsar/engine/folding.hpp"

#include <numeric>

#include "variants/pulsar/cpu/byte_folds.hpp"
#include "variants/pulsar/cpu/fourier.hpp"
#include "variants/pulsar/engine/lines.hpp"
#include "variants/pulsar/engine/samples_on_gpu.hpp"

namespace reprise::pulsar {
namespace {

constexpr int fine_bins = std::tuple_size_v<PhaseSums>;  // The 32nd harmonic then loses 5% of its power.
constexpr double full_turn = 2 * std::numbers::pi;

// From 0 up to 1. The frequency is the mean one, so the drift adds no turns over the whole observation.
double phase_at(int sample, const SearchPlan& plan, const Finding& finding) {
  const double share = 1.0 * sample / plan.samples;
  const double turns = finding.frequency_hz * plan.seconds * share + finding.z / 2 * share * (share - 1);
  return turns - std::floor(turns);
}

// Turns sums into means about the row's own. A bin that got no sample is left at 0.
void to_means(std::vector<double>& sums, const std::vector<double>& counts) {
  const double mean =
      std::reduce(sums.begin(), sums.end()) / std::max(std::reduce(counts.begin(), counts.end()), 1.0);
  std::ranges::transform(sums, counts, sums.begin(),
                         [&](double sum, double count) { return count > 0 ? sum / count - mean : 0; });
}

// The mean pulse of a channel, as its first harmonics give it. The higher ones hold only noise, and red noise
// in them would come back as lines.
class PulseModel {
 public:
  PulseModel(int bins, std::vector<char> is_taken)
      : is_taken_(std::move(is_taken)),
        plan_in_(bins),
        plan_out_(bins),
        transform_(bins, plan_in_.data(), plan_out_.data()) {}

  // The least-squares fit. Over a finite observation the harmonics are not quite orthogonal, so one round
  // gives each a little of the others' skirts, which subtracting would turn into lines. Each further round
  // fits what is left. Harmonics are three bins apart or more, so a round leaves at most a third.
  [[nodiscard]] std::vector<float> fit(std::span<const PhaseBin> fold) const {
    PhaseBin all;
    for (const PhaseBin& bin : fold) all = {all.sum + bin.sum, all.count + bin.count};
    std::vector<double> pulse(fold.size(), all.sum / all.count);
    const double first = improve(fold, all.count, pulse);
    for (int round = 0; round < 10 && improve(fold, all.count, pulse) > 1e-3 * first;) ++round;
    return {pulse.begin(), pulse.end()};
  }

 private:
  // Adds the harmonics of what `pulse` leaves of the fold, and returns the largest change.
  double improve(std::span<const PhaseBin> fold, double samples, std::vector<double>& pulse) const {
    const std::size_t bins = pulse.size();
    HostArray<Amplitude> profile(bins);
    HostArray<Amplitude> spectrum(bins);
    std::ranges::transform(fold, pulse, profile.begin(), [&](PhaseBin bin, double fitted) {
      return Amplitude{static_cast<float>(bin.sum - bin.count * fitted), 0};
    });
    transform_(profile.data(), spectrum.data());
    for (std::size_t k = 0; k < bins; ++k)
      spectrum[k] = std::min(k, bins - k) < is_taken_.size() && is_taken_[std::min(k, bins - k)] != 0
                        ? Amplitude{spectrum[k].real, -spectrum[k].imaginary}
                        : Amplitude{0, 0};
    transform_(spectrum.data(), profile.data());
    double largest = 0;
    for (std::size_t k = 0; k < bins; ++k) {
      const double change = profile[k].real / samples;
      pulse[k] += change;
      largest = std::max(largest, std::abs(change));
    }
    return largest;
  }

  std::vector<char> is_taken_;  // For each harmonic, from 0.
  HostArray<Amplitude> plan_in_;
  HostArray<Amplitude> plan_out_;
  ComplexTransform transform_;
};

// A harmonic past the Nyquist frequency can fold onto a lower one, and would then be subtracted twice.
std::vector<char> distinct_harmonics(const SearchPlan& plan, const Finding& finding, int harmonics) {
  std::vector<char> is_taken{0};
  std::vector<double> places{0};
  for (int harmonic = 1; harmonic <= harmonics; ++harmonic) {
    const double place = folded(harmonic * finding.frequency_hz * plan.seconds, plan.samples);
    const bool is_apart = plan.bins() - place > 2 && std::ranges::none_of(places, [&](double other) {
                            return std::abs(place - other) < 3;
                          });
    is_taken.push_back(is_apart ? 1 : 0);
    if (is_apart) places.push_back(place);
  }
  return is_taken;
}

// `bin_of` has the bin of each of the channel's samples.
template <class T>
void subtract_mean_pulse(std::span<T> channel, const std::uint16_t* bin_of, const PulseModel& model,
                         float spread) {
  std::vector<PhaseBin> fold(pulse_bins);
  for (std::size_t sample = 0; sample < channel.size(); ++sample) {
    fold[bin_of[sample]].sum += channel[sample];
    ++fold[bin_of[sample]].count;
  }
  const std::vector<float> pulse = model.fit(fold);
  for (std::size_t sample = 0; sample < channel.size(); ++sample)
    channel[sample] = without_pulse(channel[sample], pulse[bin_of[sample]], spread);
}

// `bin_of` starts at the time `-longest`.
void subtract_mean_pulses_on_gpu(const PulsarSearch::Input& input, const std::vector<int>& delays,
                                 std::span<const std::uint16_t> bin_of, const PulseModel& model,
                                 float spread) {
  const int longest = std::ranges::max(delays);
  const ChannelsOnGpu channels = channels_on_gpu(input.observation);
  const GpuFolder folder(input, delays, bin_of, -longest, pulse_bins, /*wraps=*/false);
  const auto sent_delays = input.workspace.send(delays);
  const auto sent_bins = input.workspace.send(bin_of);
  const int at_once = std::clamp(most_time_samples / channels.samples, 1, 64);
  for (int first = 0; first < channels.count; first += at_once) {
    const int count = std::min(at_once, channels.count - first);
    const std::vector<PhaseBin> folds = folder.fold(first, count);
    std::vector<float> pulses(folds.size());
#pragma omp parallel for
    for (std::size_t start = 0; start < folds.size(); start += pulse_bins)
      std::ranges::copy(model.fit(std::span(folds).subspan(start, pulse_bins)), &pulses[start]);
    const auto sent = input.workspace.send(pulses);
    input.workspace.each(GridSize{channels.samples, count},
                         SubtractPulse{channels, first, sent_delays.get(), sent_bins.get() + longest,
                                       sent.get(), pulse_bins, spread});
  }
}

std::uint8_t largest_byte_on_gpu(const PulsarSearch::Input& input) {
  const ChannelsOnGpu channels = channels_on_gpu(input.observation);
  const std::vector<SampleSums> sums =
      sum_channels(input.workspace, channels, std::vector<ChannelLevels>(channels.count));
  return static_cast<std::uint8_t>(std::ranges::max(sums, {}, &SampleSums::highest).highest);
}

// It may stop at any from 63 up.
std::uint8_t largest_byte(const Observation& observation) {
  std::uint8_t largest = 0;
  observation.read_windows([&](const ChannelWindow& window) {
#pragma omp parallel for reduction(max : largest)
    for (int channel = window.first; channel < window.end; ++channel) {
      if (largest >= 63) continue;
      const std::span row(window.bytes + window.start_of(channel), window.samples);
      largest = std::accumulate(row.begin(), row.end(), largest,
                                [](auto one, auto other) { return std::max(one, other); });
    }
  });
  return largest;
}

// The factor by which bytes can be spread, while the largest stays under half of their range.
float spread_of(const PulsarSearch::Input& input) {
  if (!input.observation.has_bytes()) return 1;
  const int factor =
      127 / (1 + (input.workspace.is_gpu() ? largest_byte_on_gpu(input) : largest_byte(input.observation)));
  return static_cast<float>(std::max(factor, 1));
}

// The arguments are those of fold_byte_channels().
void fold_float_channels(const ChannelWindow& window, std::span<const int> delays,
                         std::span<const std::uint8_t> bin_of, std::span<PhaseSums> sums) {
#pragma omp parallel for schedule(dynamic)
  for (int channel = window.first; channel < window.end; ++channel) {
    const float* const values = window.values + window.start_of(channel);
    // Neighbouring samples share a bin, so they go to different copies of it, whose additions can overlap.
    std::array<PhaseSums, 4> copies{};
    for (int sample = 0, source = delays[channel]; sample < std::ssize(bin_of); ++sample, ++source) {
      if (source == window.samples) source = 0;
      copies[sample % 4][bin_of[sample]] += values[source];
    }
    for (const PhaseSums& copy : copies)
      std::ranges::transform(sums[channel], copy, sums[channel].begin(), std::plus{});
  }
}

std::vector<PhaseSums> fold_channels(const PulsarSearch::Input& input, const std::vector<int>& delays,
                                     std::span<const std::uint8_t> bin_of) {
  std::vector<PhaseSums> folds(delays.size());
  if (input.workspace.is_gpu()) {
    const GpuFolder folder(input, delays, bin_of, 0, fine_bins, /*wraps=*/true);
    for (std::size_t k = 0; const PhaseBin& bin : folder.fold(0, input.observation.channels())) {
      folds[k / fine_bins][k % fine_bins] = bin.sum;
      ++k;
    }
    return folds;
  }
  input.observation.read_windows([&](const ChannelWindow& window) {
    (window.bytes != nullptr ? fold_byte_channels : fold_float_channels)(window, delays, bin_of, folds);
  });
  return folds;
}

}  // namespace

float subtract_pulses(PulsarSearch::Input& input, const Finding& finding, int harmonics) {
  Observation& observation = input.observation;
  const SearchPlan& plan = input.plan;
  const PulseModel model(pulse_bins, distinct_harmonics(plan, finding, harmonics));
  const std::vector<int> delays = channel_delays(plan, finding.dm);
  const int longest = std::ranges::max(delays);
  HostArray<std::uint16_t> bin_of(std::size_t{1} * longest + observation.samples);
#pragma omp parallel for
  for (int sample = -longest; sample < observation.samples; ++sample)
    bin_of[longest + sample] =
        static_cast<std::uint16_t>(std::min(pulse_bins * phase_at(sample, plan, finding), pulse_bins - 1.0));
  const float spread = spread_of(input);
  if (input.workspace.is_gpu()) {
    subtract_mean_pulses_on_gpu(input, delays, bin_of, model, spread);
    return spread;
  }
  observation.edit_windows([&](const EditableWindow& window) {
#pragma omp parallel for schedule(dynamic)
    for (int channel = window.first; channel < window.end; ++channel) {
      window.with_channel(channel, [&](auto* row) {
        subtract_mean_pulse(std::span(row, window.samples), &bin_of[longest - delays[channel]], model,
                            spread);
      });
    }
  });
  return spread;
}

Profiles fold_in_time(std::span<const float> series, const SearchPlan& plan, const Finding& finding, int rows,
                      int bins) {
  Profiles profiles(rows, std::vector<double>(bins));
#pragma omp parallel for
  for (int row = 0; row < rows; ++row) {
    std::vector<double> counts(bins);
    const auto start = [&](std::int64_t k) { return static_cast<int>(k * plan.samples / rows); };
    for (int sample = start(row); sample < start(row + 1); ++sample) {
      const int bin = std::min(static_cast<int>(bins * phase_at(sample, plan, finding)), bins - 1);
      profiles[row][bin] += series[sample];
      ++counts[bin];
    }
    to_means(profiles[row], counts);
  }
  return profiles;
}

ChannelFolds::ChannelFolds(const PulsarSearch::Input& input, const Finding& finding)
    : filterbank_(input.observation),
      plan_(input.plan),
      finding_(finding),
      harmonics_(filterbank_.channels()) {
  const Observation& filterbank = input.observation;
  const SearchPlan& plan = input.plan;
  HostArray<std::uint8_t> bin_of(plan.samples);
#pragma omp parallel for
  for (int sample = 0; sample < plan.samples; ++sample)
    bin_of[sample] =
        static_cast<std::uint8_t>(std::min(fine_bins * phase_at(sample, plan, finding), fine_bins - 1.0));
  std::array<int, fine_bins> counts{};
  for (const std::uint8_t bin : bin_of) ++counts[bin];
  std::array<std::complex<double>, fine_bins> turns{};
  for (int bin = 0; bin < fine_bins; ++bin) turns[bin] = std::polar(1.0, -full_turn * bin / fine_bins);

  const std::vector<int> delays = channel_delays(plan, finding.dm);
  const std::vector<PhaseSums> folds = fold_channels(input, delays, bin_of);

#pragma omp parallel for
  for (int channel = 0; channel < filterbank.channels(); ++channel) {
    const PhaseSums& sums = folds[channel];
    const double mean = std::reduce(sums.begin(), sums.end()) / plan.samples;
    for (int harmonic = 1; harmonic <= most_harmonics; ++harmonic) {
      std::complex<double> sum = 0;
      for (int bin = 0; bin < fine_bins; ++bin)
        sum += (sums[bin] - mean * counts[bin]) * turns[harmonic * bin % fine_bins];
      // This undoes the whole samples by which the channel was moved.
      harmonics_[channel][harmonic - 1] =
          sum * std::polar(1.0, -full_turn * harmonic * delays[channel] * finding.frequency_hz *
                                    filterbank.sample_s);
    }
  }
}

double ChannelFolds::power(double dm, std::span<const double> weights) const {
  std::vector<std::complex<double>> sums(weights.size());
  for (std::size_t channel = 0; channel < harmonics_.size(); ++channel) {
    const std::complex<double> step = std::polar(
        1.0, full_turn * dm * plan_.delays_per_dm[channel] * finding_.frequency_hz * filterbank_.sample_s);
    std::complex<double> turn = 1;
    for (std::size_t k = 0; k < sums.size(); ++k) sums[k] += harmonics_[channel][k] * (turn *= step);
  }
  double power = 0;
  for (std::size_t k = 0; k < sums.size(); ++k) power += weights[k] * std::norm(sums[k]);
  return power;
}

double ChannelFolds::dm_of_one_turn() const {
  return 1 / (std::ranges::max(plan_.delays_per_dm) * finding_.frequency_hz * filterbank_.sample_s);
}

Profiles ChannelFolds::by_band(int rows, int bins) const {
  const auto channels = static_cast<int>(harmonics_.size());
  const bool rises = filterbank_.channel_mhz.front() < filterbank_.channel_mhz.back();
  Profiles profiles(std::min(rows, channels), std::vector<double>(bins));
  for (int channel = 0; channel < channels; ++channel) {
    std::vector<double>& row =
        profiles[(rises ? channel : channels - 1 - channel) * profiles.size() / channels];
    const double delay =
        finding_.dm * plan_.delays_per_dm[channel] * finding_.frequency_hz * filterbank_.sample_s;
    for (int bin = 0; bin < bins; ++bin) {
      const std::complex<double> step =
          std::polar(1.0, full_turn * (delay + (bin + 0.5) / bins - 0.5 / fine_bins));
      std::complex<double> turn = 1;
      for (int k = 0; k < std::min(most_harmonics, bins / 2); ++k)
        row[bin] += (harmonics_[channel][k] * (turn *= step)).real();
    }
  }
  return profiles;
}

}  // namespace reprise::pulsar
