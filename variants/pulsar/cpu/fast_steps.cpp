// A search's steps with vectors. Bytes are dedispersed in 16-bit sums. A median is found by counting, with no
// data moved. The templates are symmetric and those of z and -z conjugate, so a plane takes a quarter of the
// multiplications; they bound it, and with no acceleration the FFT bounds the search.
#include "variants/pulsar/cpu/fast_steps.hpp"

#include <omp.h>

#include <bit>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "variants/pulsar/cpu/fast_steps.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace reprise::pulsar::HWY_NAMESPACE {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::CappedTag<float, 16> floats;
constexpr int lanes = hn::MaxLanes(floats);
using Floats = hn::Vec<decltype(floats)>;

// Adds `Rows` channels from `channel` on to the sums of `count` times from `first` on. Reading several at
// once saves stores, and keeps more loads from memory in flight.
template <int Rows>
void add_byte_rows(const ChannelWindow& window, const std::vector<double>& delays_per_dm, double dm,
                   int channel, int first, int count, std::uint16_t* __restrict sums) {
  // Each stretch ends where one of the channels returns to its start.
  for (int done = 0; done < count;) {
    std::array<const std::uint8_t*, Rows> rows{};
    int length = count - done;
    for (int row = 0; row < Rows; ++row) {
      const int from = (first + done + delay_at(dm, delays_per_dm[channel + row])) % window.samples;
      rows[row] = window.bytes + window.start_of(channel + row) + from;
      length = std::min(length, window.samples - from);
    }
    for (int k = 0; k < length; ++k) {
      std::uint16_t sum = sums[done + k];
      for (const std::uint8_t* const row : rows) sum += row[k];
      sums[done + k] = sum;
    }
    done += length;
  }
}

void add_byte_channels(const ChannelWindow& window, const std::vector<double>& delays_per_dm, double dm,
                       Bins times, float* series) {
  constexpr int tile = 4096;
  constexpr int group = 256;  // The sum of this many bytes cannot overflow 16 bits.
  constexpr int together = 8;
  if (window.first == 0) std::fill(series + times.first, series + times.end, 0.0F);
  for (int first = times.first; first < times.end; first += tile) {
    const int count = std::min(tile, times.end - first);
    for (int channel = window.first; channel < window.end;) {
      std::array<std::uint16_t, tile> sums{};
      const int end = std::min(channel + group, window.end);
      for (; channel + together <= end; channel += together)
        add_byte_rows<together>(window, delays_per_dm, dm, channel, first, count, sums.data());
      for (; channel < end; ++channel)
        add_byte_rows<1>(window, delays_per_dm, dm, channel, first, count, sums.data());
      for (int k = 0; k < count; ++k) series[first + k] += static_cast<float>(sums[k]);
    }
  }
}

class Keys {
 public:
  // NOLINTNEXTLINE(*-member-init): only the keys in use are filled.
  explicit Keys(std::span<const Amplitude> window) : end_(round_up(static_cast<int>(window.size()), lanes)) {
    hn::Store(hn::Set(tag, INT32_MAX), tag, &keys_[end_ - lanes]);
    for (std::size_t k = 0; k < window.size(); ++k) keys_[k] = std::bit_cast<int>(window[k].power());
  }

  [[nodiscard]] int count_below(int key) const {
    std::size_t count = 0;
    for (int k = 0; k < end_; k += lanes) count += hn::CountTrue(tag, hn::Lt(at(k), hn::Set(tag, key)));
    return static_cast<int>(count);
  }
  [[nodiscard]] int least_from(int key) const {
    auto least = hn::Set(tag, INT32_MAX);
    for (int k = 0; k < end_; k += lanes)
      least =
          hn::Min(least, hn::IfThenElse(hn::Lt(at(k), hn::Set(tag, key)), hn::Set(tag, INT32_MAX), at(k)));
    return hn::GetLane(hn::MinOfLanes(tag, least));
  }
  [[nodiscard]] int greatest_below(int key) const {
    auto greatest = hn::Zero(tag);
    for (int k = 0; k < end_; k += lanes)
      greatest = hn::Max(greatest, hn::IfThenElseZero(hn::Lt(at(k), hn::Set(tag, key)), at(k)));
    return hn::GetLane(hn::MaxOfLanes(tag, greatest));
  }

 private:
  static constexpr hn::RebindToSigned<decltype(floats)> tag{};

  [[nodiscard]] hn::Vec<decltype(tag)> at(int k) const { return hn::Load(tag, &keys_[k]); }

  alignas(64) std::array<int, longest_block> keys_;
  int end_;
};

[[gnu::flatten]] float median_by_counting(std::span<const Amplitude> window) {
  const auto [lower, upper] = middle_keys(Keys(window), static_cast<int>(window.size()));
  return (std::bit_cast<float>(lower) + std::bit_cast<float>(upper)) / 2;
}

void flatten_bins(const Ramp ramp, Amplitude* spectrum) {
  for (int bin = ramp.bins.first; bin < ramp.bins.end; ++bin) ramp.normalise(spectrum[bin], bin);
}

// The four real products of a correlation, from which the rows of z and -z both follow.
struct Products {
  Floats real_real;
  Floats imaginary_imaginary;
  Floats real_imaginary;
  Floats imaginary_real;

  HWY_INLINE void add(Floats real, Floats imaginary, Amplitude weight) {
    real_real = hn::MulAdd(real, hn::Set(floats, weight.real), real_real);
    imaginary_imaginary = hn::MulAdd(imaginary, hn::Set(floats, weight.imaginary), imaginary_imaginary);
    real_imaginary = hn::MulAdd(real, hn::Set(floats, weight.imaginary), real_imaginary);
    imaginary_real = hn::MulAdd(imaginary, hn::Set(floats, weight.real), imaginary_real);
  }
  [[nodiscard]] HWY_INLINE Floats power(float sign) const {
    const Floats real = hn::NegMulAdd(hn::Set(floats, sign), imaginary_imaginary, real_real);
    const Floats imaginary = hn::MulAdd(hn::Set(floats, sign), real_imaginary, imaginary_real);
    return hn::MulAdd(real, real, hn::Mul(imaginary, imaginary));
  }
};

// `real` and `imaginary` point at the first bin of a vector.
HWY_INLINE void correlate_vector(const float* real, const float* imaginary, const Tap* taps, int reach,
                                 Products& whole, Products& half) {
  Floats lower_real = hn::LoadU(floats, real);
  Floats lower_imaginary = hn::LoadU(floats, imaginary);
  whole.add(lower_real, lower_imaginary, taps[0].whole);
  whole.add(hn::LoadU(floats, real - reach), hn::LoadU(floats, imaginary - reach), taps[-reach].whole);
  for (int offset = 1; offset <= reach; ++offset) {
    const Floats upper_real = hn::LoadU(floats, real + offset);
    const Floats upper_imaginary = hn::LoadU(floats, imaginary + offset);
    half.add(hn::Sub(upper_real, lower_real), hn::Sub(upper_imaginary, lower_imaginary), taps[offset].half);
    lower_real = hn::LoadU(floats, real - offset);
    lower_imaginary = hn::LoadU(floats, imaginary - offset);
    whole.add(hn::Add(upper_real, lower_real), hn::Add(upper_imaginary, lower_imaginary), taps[offset].whole);
  }
}

// With no acceleration the weights are real, and a whole bin is its own amplitude.
HWY_INLINE void interpolate_vector(const float* real, const float* imaginary, const Tap* taps,
                                   Products& whole, Products& half) {
  whole.real_real = hn::LoadU(floats, real);
  whole.imaginary_real = hn::LoadU(floats, imaginary);
#pragma GCC unroll 16
  for (int offset = 1; offset <= template_reach(0); ++offset) {
    const Floats weight = hn::Set(floats, taps[offset].half.real);
    half.real_real =
        hn::MulAdd(hn::Sub(hn::LoadU(floats, real + offset), hn::LoadU(floats, real + 1 - offset)), weight,
                   half.real_real);
    half.imaginary_real =
        hn::MulAdd(hn::Sub(hn::LoadU(floats, imaginary + offset), hn::LoadU(floats, imaginary + 1 - offset)),
                   weight, half.imaginary_real);
  }
}

HWY_INLINE void store_columns(Floats whole, Floats half, int bins, float* columns) {
  if (bins >= lanes) {
    hn::StoreInterleaved2(whole, half, floats, columns);
    return;
  }
  std::array<float, std::size_t{2} * lanes> all{};
  hn::StoreInterleaved2(whole, half, floats, all.data());
  std::copy_n(all.begin(), 2 * bins, columns);
}

void correlate_folded(const SearchPlan& plan, const Amplitude* spectrum, Bins bins, float* plane) {
  constexpr int tile = 1024;
  const Shape& shape = plan.sums.shape;
  const int margin = plan.templates.reach;
  std::vector<float> real(tile + 2 * margin);
  std::vector<float> imaginary(real.size());
  for (int first = bins.first; first < bins.end; first += tile) {
    const int start = first - margin;
    const Bins present{std::max(0, start), std::min(plan.bins(), first + tile + margin)};
    if (present.count() < std::ssize(real)) imaginary = real = std::vector<float>(real.size());
    for (int bin = present.first; bin < present.end; ++bin) {
      real[bin - start] = spectrum[bin].real;
      imaginary[bin - start] = spectrum[bin].imaginary;
    }
    const int end = std::min(first + tile, bins.end);
    for (int row = 0; row <= shape.rows / 2; ++row) {
      const Tap* const taps = plan.templates.row(row);
      float* const upper = plane + shape.index({0, row, 0});
      float* const lower = plane + shape.index({0, -row, 0});
      for (int bin = first; bin < end; bin += lanes) {
        const Floats zero = hn::Zero(floats);
        Products whole{zero, zero, zero, zero};
        Products half = whole;
        if (row == 0) {
          interpolate_vector(&real[bin - start], &imaginary[bin - start], taps, whole, half);
        } else {
          correlate_vector(&real[bin - start], &imaginary[bin - start], taps, template_reach(row), whole,
                           half);
          store_columns(whole.power(-1), half.power(-1), end - bin, lower + std::ptrdiff_t{2} * bin);
        }
        store_columns(whole.power(1), half.power(1), end - bin, upper + std::ptrdiff_t{2} * bin);
      }
    }
  }
}

}  // namespace reprise::pulsar::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace reprise::pulsar {

HWY_EXPORT(add_byte_channels);
HWY_EXPORT(median_by_counting);
HWY_EXPORT(flatten_bins);
HWY_EXPORT(correlate_folded);

void sum_delayed_channels_quickly(const ChannelWindow& window, const std::vector<double>& per_dm, double dm,
                                  Bins times, float* series) {
  if (window.bytes == nullptr) {
    sum_delayed_channels(window, per_dm, dm, times, series);
  } else {
    HWY_DYNAMIC_DISPATCH(add_byte_channels)(window, per_dm, dm, times, series);
  }
}

FastCpuSteps::FastCpuSteps(const PulsarSearch::Input& input)
    : CpuSearchSteps(input, /*parallel=*/true,
                     LongTransform::suits(input.plan.samples) ? Fftw::Unused : Fftw::OneThread),
      sums_(input.plan.sums) {
  if (observation().kind != Observation::Kind::Spectrum && LongTransform::suits(plan.samples))
    long_fft_.emplace(plan.samples);
}

void FastCpuSteps::transform(int count) {
  if (!long_fft_) {
    CpuSearchSteps::transform(count);
    return;
  }
  LongTransform& fft = *long_fft_;
  // Threads that each take a trial need not wait for one another between its steps.
  if (2 * count > omp_get_max_threads()) {
#pragma omp parallel for
    for (int trial = 0; trial < count; ++trial) fft.alone(series_of(trial), spectrum_of(trial));
  } else {
    for (int trial = 0; trial < count; ++trial) fft.together(series_of(trial), spectrum_of(trial));
  }
}

void FastCpuSteps::add_channels(const ChannelWindow& window, double dm, Bins times, float* series) const {
  sum_delayed_channels_quickly(window, plan.delays_per_dm, dm, times, series);
}

float FastCpuSteps::median_power(std::span<const Amplitude> window) const {
  return HWY_DYNAMIC_DISPATCH(median_by_counting)(window);
}

void FastCpuSteps::flatten(const Ramp& ramp, Amplitude* spectrum) const {
  HWY_DYNAMIC_DISPATCH(flatten_bins)(ramp, spectrum);
}

void FastCpuSteps::correlate(const Amplitude* spectrum, Bins bins, float* plane) const {
  HWY_DYNAMIC_DISPATCH(correlate_folded)(plan, spectrum, bins, plane);
}

}  // namespace reprise::pulsar
#endif
