// Whether a pulsar that the sums found is listed, once, and where it truly is.
#include "tests/pulsar/helpers.hpp"

namespace reprise::test {
namespace {

double between(std::mt19937& random, double low, double high) {
  return low * std::pow(high / low, std::uniform_real_distribution<double>()(random));
}

bool lists(const std::vector<Finding>& found, double hz, double duration_s) {
  return std::ranges::any_of(
      found, [&](const Finding& one) { return std::abs(one.frequency_hz - hz) < 0.5 / duration_s; });
}

class Sifting : public ::testing::Test {
 protected:
  static constexpr int length = 1 << 17;

  /// `trial(seed, random)` says whether its pulsar was listed.
  template <class Trial>
  static void expect_few_lost(Trial trial) {
    unsigned lost = 0;
    for (unsigned seed = 0; seed < trial_count(200); ++seed) {
      std::mt19937 random(seed);
      if (const std::string failure = trial(seed, random); !failure.empty()) {
        ++lost;
        std::cout << "seed " << seed << ": " << failure << '\n';
      }
    }
    std::cout << lost << " of " << trial_count(200) << " were lost\n";
    EXPECT_LE(lost, trial_count(200) / 100);
  }

  static std::string unless_listed(const std::vector<Finding>& found, double hz, double duration_s,
                                   std::size_t most) {
    return lists(found, hz, duration_s) && found.size() <= most
               ? ""
               : std::to_string(hz) + " Hz, but " + frequencies_of(found);
  }
};

TEST_F(Sifting, KeepsAPulsarWithABirdOnOneHarmonic) {
  expect_few_lost([](unsigned seed, std::mt19937& random) {
    const double hz = between(random, 1, 40);
    const double bird = hz * (seed % 2 == 0 ? 1 : 1 + seed % 3);
    const ObservationSpec spec{
        .samples = length,
        .sample_s = 1e-3,
        .pulsars = {pulsar_of_snr(hz, between(random, 0.02, 0.1), between(random, 25, 500), length),
                    pulsar_of_snr(bird + 0.003, 0.9, seed % 4 < 2 ? 60 : 0, length)},
        .seed = seed};
    return unless_listed(listed_for(make_observation(spec), {.sigma = 6, .ignored = {{bird, 0.05}}}), hz,
                         length * 1e-3, 1);
  });
}

TEST_F(Sifting, KeepsAFaintPulsarBesideAVeryBrightOne) {
  expect_few_lost([](unsigned seed, std::mt19937& random) {
    const double faint = between(random, 1, 20);
    const double bright = between(random, 1, 5);
    const ObservationSpec spec{.samples = length,
                               .sample_s = 1e-3,
                               .pulsars = {pulsar_of_snr(bright, 0.02, seed % 2 == 0 ? 1000 : 200, length),
                                           pulsar_of_snr(faint, 0.05, 25, length)},
                               .seed = seed};
    return unless_listed(listed_for(make_observation(spec)), faint, length * 1e-3, 2);
  });
}

TEST_F(Sifting, ListsASlowPulsarAtItsOwnFrequencyInRedNoiseToo) {
  expect_few_lost([](unsigned seed, std::mt19937& random) {
    const double hz = 1 / between(random, 2, 25);
    const ObservationSpec spec{
        .samples = length,
        .sample_s = 8e-3,
        .red_noise = seed % 2 == 0 ? 0 : 0.02,
        .pulsars = {pulsar_of_snr(hz, between(random, 0.005, 0.03), between(random, 30, 200), length)},
        .seed = seed};
    return unless_listed(listed_for(make_observation(spec)), hz, length * 8e-3, 1);
  });
}

TEST_F(Sifting, ListsAPulsarThatNullsOrVariesAtItsOwnFrequency) {
  expect_few_lost([](unsigned seed, std::mt19937& random) {
    const double hz = between(random, 0.5, 3);
    Observation series = make_observation({.samples = length, .sample_s = 1e-3, .seed = seed});
    std::vector<double> heights(400);
    for (double& height : heights)
      height =
          seed % 2 == 0 ? 2 * std::exponential_distribution<double>()(random) : (random() % 10 < 3 ? 5 : 0);
    for (int time = 0; time < length; ++time) {
      const double turns = time * 1e-3 * hz;
      series.values[time] += static_cast<float>(heights[std::lround(turns)] *
                                                std::exp(-std::pow(std::remainder(turns, 1) / 0.012, 2)));
    }
    return unless_listed(listed_for(series), hz, length * 1e-3, 1);
  });
}

// A single pulse is often much narrower than the mean profile, and lands anywhere within it.
TEST_F(Sifting, ListsAPulsarWhosePulsesJitterAtItsOwnFrequency) {
  expect_few_lost([](unsigned seed, std::mt19937& random) {
    const double hz = between(random, 0.2, 2);
    const double width = between(random, 0.002, 0.02);
    const double jitter = width * between(random, 0.5, 5);
    const double height = between(random, 30, 500) * std::sqrt(std::hypot(width, jitter) / length) / width;
    Observation series = make_observation({.samples = length, .sample_s = 1e-3, .seed = seed});
    std::vector<std::array<double, 2>> pulses(std::lround(length * 1e-3 * hz) + 1);
    for (auto& [own_height, offset] : pulses) {
      own_height = seed % 2 == 0 ? height : height * std::exponential_distribution<double>()(random);
      offset = std::normal_distribution<double>(0, jitter)(random);
    }
    for (int time = 0; time < length; ++time) {
      const double turns = time * 1e-3 * hz;
      const auto [own_height, offset] = pulses[std::lround(turns)];
      series.values[time] += static_cast<float>(
          own_height * std::exp(-std::pow((std::remainder(turns, 1) - offset) / width, 2) / 2));
    }
    return unless_listed(listed_for(series), hz, length * 1e-3, 1);
  });
}

// Pulses of height 1 and of a width in turns, sampled every millisecond. A width of 0 gives a sine.
Observation clean_pulses(double hz, double width, double noise) {
  Observation series = make_observation({.samples = 1 << 15, .sample_s = 1e-3, .seed = 1});
  std::mt19937 random(1);
  for (int time = 0; float& value : series.values) {
    const double phase = std::remainder(time++ * 1e-3 * hz, 1);
    const double signal =
        width > 0 ? std::exp(-std::pow(phase / width, 2) / 2) : std::sin(2 * std::numbers::pi * phase);
    value = static_cast<float>(signal + noise * std::normal_distribution<double>()(random));
  }
  return series;
}

TEST(Peeling, ListsASignalWithLittleOrNoNoiseOnce) {
  for (const auto& [hz, width] :
       {std::pair{25.0, 0.0}, {29.7, 0.0}, {1.0, 0.0}, {25.0, 0.05}, {29.7, 0.05}, {7.3, 0.015}}) {
    for (const double noise : {0.0, 1e-3, 1e-2}) {
      const auto found = listed_for(clean_pulses(hz, width, noise));
      EXPECT_TRUE(found.size() == 1 && lists(found, hz, 32.768))
          << hz << " Hz, width " << width << ", noise " << noise << ": " << frequencies_of(found);
    }
  }
}

// Sharp edges and rounding both have harmonics far past the Nyquist frequency.
TEST(Peeling, ListsACleanSignalAheadOfItsAliases) {
  for (const double hz : {1.0, 7.3, 12.66, 21.86, 69.78}) {
    for (const bool is_box : {true, false}) {
      Observation series = make_observation({.samples = 1 << 16, .sample_s = 1e-3});
      for (int time = 0; float& value : series.values) {
        const double phase = std::fmod(time++ * 1e-3 * hz + 0.0137, 1);
        value = is_box ? (phase < 0.1 ? 1.0F : 0.0F)
                       : static_cast<float>(std::round(90 * std::sin(2 * std::numbers::pi * phase)));
      }
      const auto found = listed_for(series);
      ASSERT_FALSE(found.empty());
      EXPECT_NEAR(found[0].frequency_hz, hz, 0.01) << (is_box ? "a box" : "a rounded sine");
    }
  }
}

// The sifting takes most of these for echoes of their own rounding, and the last for its 381st harmonic.
TEST(Peeling, ListsARoundedToneFirst) {
  for (const auto& [amplitude, hz] : std::vector<std::pair<double, double>>{
           {90, 1}, {90, 5.776661900062562}, {20, 1}, {20, 335.31433998848996}, {20, 84.87827493257163}}) {
    Observation series = make_observation({.samples = 1 << 16, .sample_s = 1e-3});
    for (int time = 0; float& value : series.values)
      value = static_cast<float>(std::round(amplitude * std::sin(2 * std::numbers::pi * hz * time++ * 1e-3)));
    const auto found = listed_for(series, {.sigma = 6});
    ASSERT_FALSE(found.empty());
    EXPECT_NEAR(found[0].frequency_hz, hz, 0.01);
  }
}

TEST(Peeling, ListsNoToneFromOutsideTheRange) {
  Observation series = clean_pulses(29.7, 0, 1e-3);
  std::ranges::transform(series.values, clean_pulses(113.37, 0, 0).values, series.values.begin(),
                         [](float low, float high) { return low + 0.01F * high; });
  const auto found = listed_for(series, {.harmonics = 1, .low_hz = 100, .sigma = 6});
  ASSERT_FALSE(found.empty());
  EXPECT_NEAR(found[0].frequency_hz, 113.37, 0.01);
}

TEST(Peeling, KeepsASignalAThousandthAsBrightAsTheOneSubtracted) {
  Observation series = clean_pulses(29.7, 0, 1e-3);
  std::ranges::transform(series.values, clean_pulses(13.37, 0, 0).values, series.values.begin(),
                         [](float bright, float faint) { return bright + 1e-3F * faint; });
  const auto found = listed_for(series);
  ASSERT_EQ(found.size(), 2) << frequencies_of(found);
  EXPECT_NEAR(found[0].frequency_hz, 29.7, 0.01);
  EXPECT_NEAR(found[1].frequency_hz, 13.37, 0.01);
}

TEST(Peeling, KeepsAFaintPulsarBesideAVeryBrightAndNarrowOne) {
  constexpr int length = 1 << 17;
  const auto found = listed_for(make_observation(
      {.samples = length,
       .sample_s = 1e-3,
       .pulsars = {pulsar_of_snr(1.2345, 0.005, 3000, length), pulsar_of_snr(13.37, 0.05, 20, length)},
       .seed = 1}));
  EXPECT_TRUE(lists(found, 1.2345, length * 1e-3) && lists(found, 13.37, length * 1e-3))
      << frequencies_of(found);
}

TEST(Refinement, FindsFrequencyDriftAndDmBetweenTheTrials) {
  constexpr int length = 1 << 16;
  for (const double z : {0.0, -2.7, 3.3}) {
    Pulsar pulsar = pulsar_of_snr(123.456, 0.05, 80, length);
    pulsar.z = z;
    pulsar.dm = 57.3;
    const auto found =
        listed_for(make_observation({.samples = length, .channels = 32, .pulsars = {pulsar}}),
                   {.harmonics = 4, .zmax = z == 0 ? 0 : 20, .sigma = 6, .dm = DmRange{50, 65, 1.5}});
    ASSERT_EQ(found.size(), 1) << frequencies_of(found);
    // The grid's steps are 1/8 of a bin, 0.5 in z and 1.5 in DM.
    EXPECT_NEAR(found[0].frequency_hz, 123.456, 0.01 / (length * 64e-6));
    EXPECT_NEAR(found[0].z, z, 0.05);
    EXPECT_NEAR(found[0].dm, 57.3, 0.1);
  }
}

}  // namespace
}  // namespace reprise::test
