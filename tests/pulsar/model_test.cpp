// The shared logic against closed forms.
#include <complex>
#include <numbers>

#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/cpu/long_transform.hpp"
#include "variants/pulsar/model/screen.hpp"
#include "variants/pulsar/model/significance.hpp"

namespace reprise::test {
namespace {

using std::numbers::pi;

TEST(PulsarSums, ColumnsDoNotOverflow) {
  EXPECT_EQ(column_at((1 << 30) - 1, 31), 31 * (1 << 25) - 1);
  EXPECT_EQ(row_at(-1, 16), -1);
  EXPECT_EQ(row_at(-1, 15), 0);
}

TEST(PulsarSignificance, TailsEqualTheirClosedForms) {
  for (const double sum : {0.3, 1.0, 4.0, 30.0, 500.0, 1e6}) {
    // The larger of two powers, and one power plus that.
    EXPECT_NEAR(log_tail(Algorithm::Greedy, 1, sum), -sum + std::log(2 - std::exp(-sum)), 1e-7) << sum;
    EXPECT_NEAR(log_tail(Algorithm::Max, 2, sum), -sum + std::log(2 * sum + std::exp(-sum)), 1e-7) << sum;
    EXPECT_DOUBLE_EQ(log_tail(Algorithm::Max, 1, sum), -sum);
  }
}

// The integrals of a tail give the moments, which tests it over its whole range.
TEST(PulsarSignificance, TailsHaveTheMomentsOfNoise) {
  for (const Algorithm algorithm : {Algorithm::Presto, Algorithm::Max, Algorithm::Greedy}) {
    for (const int harmonics : {5, 16, 32}) {
      constexpr double step = 0.25;
      double mean = 0;
      double square = -step * step / 12;  // The midpoint rule's error.
      for (int point = 0; point < 800; ++point) {
        const double sum = (point + 0.5) * step;
        const double tail = std::exp(log_tail(algorithm, harmonics, sum));
        mean += step * tail;
        square += 2 * step * sum * tail;
      }
      EXPECT_NEAR(mean, noise_moments(algorithm, harmonics).mean, 1e-5);
      EXPECT_NEAR(square - mean * mean, noise_moments(algorithm, harmonics).variance, 1e-3);
    }
  }
  EXPECT_NEAR(noise_moments(Algorithm::Max, 16).mean, 41.5, 0.05);
  EXPECT_DOUBLE_EQ(noise_moments(Algorithm::Greedy, 16).variance, 20);
}

TEST(PulsarScreen, EveryTermOfAGroupLiesWithinItsByte) {
  for (const int shift : {0, 1, 2}) {
    const Screen screen{.shift = shift};
    for (int cell = 0; cell < 512; ++cell) {
      for (int term = 0; term < most_harmonics; ++term) {
        const int byte = ((cell >> shift) * fraction_of(term) + screen.rounding()) / 32;
        const int offset = column_at(cell, fraction_of(term)) - byte * screen.pool();
        ASSERT_TRUE(offset >= 0 && offset < 2 * screen.pool() - 1) << cell << " " << term;
      }
    }
  }
}

TEST(PulsarTemplates, EqualTheResponseByQuadrature) {
  const Templates templates(60, /*unit_gain=*/false);
  for (const int row : {0, 1, 7, -60}) {
    // A signal at half-bin 401 that drifts by 2 row bins, through a direct transform.
    constexpr int steps = 1 << 13;
    std::vector<Amplitude> spectrum(400);
    for (int bin = 100; bin < 300; ++bin) {
      std::complex<double> sum;
      for (int step = 0; step < steps; ++step) {
        const double u = (step + 0.5) / steps;
        sum += std::polar(1.0 / steps, 2 * pi * (row * (u * u - u) - (bin - 200.5) * u));
      }
      spectrum[bin] = {static_cast<float>(sum.real()), static_cast<float>(sum.imag())};
    }
    // A matched template gathers the square of the share of the power that it covers.
    double covered = 0;
    for (int bin = 201 - template_reach(row); bin <= 200 + template_reach(row); ++bin)
      covered += spectrum[bin].power();
    EXPECT_NEAR(plane_power(spectrum.data(), 400, templates.row(std::abs(row)), row, 401), covered * covered,
                1e-3)
        << row;
    EXPECT_GT(covered, 0.98);
  }
}

TEST(PulsarTransform, OfALongSeriesEqualsFftws) {
  for (const int samples : {1 << 18, 1 << 19, 4 * 78125, 4 * 117649, 264600}) {
    ASSERT_TRUE(LongTransform::suits(samples));
    const HostArray<float> series = make_observation({.samples = samples}).values;
    HostArray<Amplitude> expected(samples / 2 + 1);
    HostArray<Amplitude> spectrum(samples / 2, {NAN, NAN});
    RealTransform(samples, 1, series.data(), expected.data())(series.data(), expected.data());
    LongTransform transform(samples);
    transform.together(series.data(), spectrum.data());
    HostArray<Amplitude> by_one_thread(samples / 2, {NAN, NAN});
    transform.alone(series.data(), by_one_thread.data());
    EXPECT_EQ(Digest().add(by_one_thread).hex(), Digest().add(spectrum).hex());
    for (int bin = 0; bin < samples / 2; ++bin) {
      ASSERT_LT(std::hypot(spectrum[bin].real - expected[bin].real,
                           spectrum[bin].imaginary - expected[bin].imaginary),
                3e-6 * std::sqrt(samples))
          << bin << " of " << samples;
    }
  }
}

TEST(PulsarLevels, RunsAndBlocksCoverEveryBinOnce) {
  for (const int bins : {128, 129, 1023, 5000, 65536}) {
    int next = 1;
    for (const Bins run : noise_runs(bins)) EXPECT_EQ(run.first, std::exchange(next, run.end));
    EXPECT_EQ(next, bins);
    for (const int low_bin : {0, 8, 100}) {
      next = 0;
      for (const Block& block : presto_blocks(bins, low_bin, template_reach(600))) {
        EXPECT_EQ(block.scaled.first, std::exchange(next, block.scaled.end));
        EXPECT_TRUE(block.window.first > 0 && block.window.end <= bins &&
                    block.window.count() <= longest_block);
      }
      EXPECT_EQ(next, bins);
    }
  }
}

TEST(PulsarGenerator, HarmonicsInTimeHaveThePowersThatSpectraAreGiven) {
  constexpr int samples = 4096;
  const Observation series =
      make_observation({.samples = samples, .sample_s = 1.0 / samples, .pulsars = {{8, 0.1, 1000}}});
  const std::vector<double> expected = harmonic_powers(0.1);
  for (int harmonic = 1; harmonic <= 8; ++harmonic) {
    std::complex<double> sum;
    for (int time = 0; time < samples; ++time)
      sum += std::polar(1.0, -2 * pi * 8 * harmonic * time / samples) * double{series.values[time]};
    EXPECT_NEAR(std::norm(sum) / (1e6 * samples * samples * expected[harmonic - 1]), 1, 0.01) << harmonic;
  }
  for (const double turns : {0.0, 0.1, 0.25, 0.5, -7.3})
    EXPECT_NEAR(portable_cos_turns(turns), std::cos(2 * pi * turns), 1e-14);
}

TEST(PulsarDispersion, TrialsAreAsFarApartAsTheSmearingAllows) {
  const Observation filterbank = make_observation({.samples = 1 << 15, .channels = 4});
  const double across_band = 4149.378 * (1 / (1275.0 * 1275) - 1 / (1500.0 * 1500)) / 64e-6;
  EXPECT_NEAR(delays_per_dm(filterbank).back(), across_band, 1e-5);
  const std::vector<double> dms = trial_dms(filterbank, {0, 50});
  EXPECT_NEAR(dms[1], 2 / across_band, 1e-6);
  EXPECT_NEAR(dms[2] - dms[1], 2 * std::hypot(1, 2.0 / 3) / across_band, 1e-6);
  EXPECT_EQ(dms.back(), 50);
  EXPECT_THAT(trial_dms(filterbank, {0, 0.9, 0.3}), ::testing::ElementsAre(0, 0.3, 0.6, 0.9));
  EXPECT_INPUT_ERROR(trial_dms(filterbank, {0, 1e4}), "over half the observation");
  EXPECT_INPUT_ERROR(trial_dms(filterbank, {0, 10, 1e-9}), "more than 100000 trials");
}

}  // namespace
}  // namespace reprise::test
