// Interference of each kind must leave the pulsar and nothing else, and clean data must lose nothing.
#include "tests/pulsar/helpers.hpp"

namespace reprise::test {
namespace {

class Interference : public ::testing::TestWithParam<bool> {
 protected:
  static constexpr int length = 1 << 15;
  static constexpr int channels = 16;
  static constexpr double hz = 7.3;

  Interference() {
    std::normal_distribution<float> normal;
    for (int channel = 0; channel < channels; ++channel)
      observation_.channel_mhz.push_back(450 - 2.0 * channel);
    observation_.values.resize(std::size_t{length} * channels);
    for (float& value : observation_.values) value = normal(random_);
  }

  float& at(int channel, int time) { return observation_.values[channel * length + time]; }
  int place(int before) { return static_cast<int>(random_() % before); }

  void add_pulsar(double height, double frequency = hz, double dm = 60, double width = 0.03) {
    for (int channel = 0; channel < channels; ++channel) {
      const double delay = dm * dispersion_delay(observation_.channel_mhz[channel], 450);
      for (int time = 0; time < length; ++time)
        at(channel, time) += static_cast<float>(
            height *
            std::exp(-0.5 * std::pow(std::remainder((time * 1e-3 - delay) * frequency - 0.3, 1) / width, 2)));
    }
  }

  /// As bytes or as real values, by the test's parameter.
  [[nodiscard]] Observation stored() const {
    Observation copy = observation_;
    if (!GetParam()) return copy;
    for (const float value : copy.values)
      copy.bytes.push_back(static_cast<std::uint8_t>(std::clamp(std::round(3 * value + 90), 0.0F, 255.0F)));
    copy.values.clear();
    return copy;
  }

  [[nodiscard]] double sigma_without_cleaning() const {
    SearchSettings raw = settings_;
    raw.cleaning.is_automatic = false;
    return solve<PulsarSearch>("cpu-tuned", PulsarSearch::prepare(stored(), raw)).findings.at(0).sigma;
  }

  template <class Spoil>
  void expect_only_the_pulsar(Spoil spoil) {
    add_pulsar(0.12);
    const double clean_sigma = sigma_without_cleaning();
    spoil();
    const std::vector<Finding> found = listed_for(stored(), settings_);
    ASSERT_EQ(found.size(), 1) << frequencies_of(found);
    EXPECT_NEAR(found[0].frequency_hz, hz, 0.005);
    EXPECT_NEAR(found[0].dm, 60, 6);
    EXPECT_NEAR(found[0].sigma / clean_sigma, 1, 0.15);
  }

  std::mt19937 random_{11};  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same noise on every run.
  Observation observation_{.kind = Observation::Kind::Filterbank, .samples = length, .sample_s = 1e-3};
  SearchSettings settings_{.sigma = 6, .dm = DmRange{0, 120}};
};

TEST_P(Interference, ALoudChannelAndADeadOne) {
  expect_only_the_pulsar([&] {
    for (int time = 0; time < length; ++time) {
      at(5, time) *= 12;
      at(9, time) = 2;
    }
  });
}

TEST_P(Interference, AToneInOneChannel) {
  expect_only_the_pulsar([&] {
    for (int time = 0; time < length; ++time)
      at(3, time) += 0.6F * std::sin(0.07F * static_cast<float>(time));
  });
}

TEST_P(Interference, ATransmitterThatHopsBetweenChannels) {
  expect_only_the_pulsar([&] {
    for (int hop = 0; hop < 60; ++hop) {
      const int channel = place(channels);
      for (int first = place(length - 300), time = first; time < first + 300; ++time)
        at(channel, time) = 4 * at(channel, time) + 5;
    }
  });
}

TEST_P(Interference, DropoutsAndBurstsOfAnyLength) {
  expect_only_the_pulsar([&] {
    for (int event = 0; event < 60; ++event) {
      const int duration = 1 << (event % 8);
      for (int first = place(length - duration), time = first; time < first + duration; ++time) {
        for (int channel = 0; channel < channels; ++channel)
          at(channel, time) = event % 3 == 0 ? -30 : at(channel, time) + 4;
      }
    }
  });
}

TEST_P(Interference, AGapInADriftingLevel) {
  expect_only_the_pulsar([&] {
    for (int k = 0; k < channels * length; ++k) {
      const int time = k % length;
      observation_.values[k] = time > 9000 && time < 12000
                                   ? -30
                                   : observation_.values[k] + std::sin(static_cast<float>(time) * 1.917e-4F);
    }
  });
}

TEST_P(Interference, ABlankerOrHeavyLossOfPacketsCostsOnlyWhatIsLost) {
  add_pulsar(0.2);
  const double clean_sigma = sigma_without_cleaning();
  const HostArray<float> whole = observation_.values;
  for (const bool is_blanker : {true, false}) {
    observation_.values = whole;
    double lost = 0;
    for (int first = 0; first < length; first += 32) {
      if (is_blanker ? first % 96 != 0 : place(100) >= 45) continue;
      lost += 32.0 / length;
      for (int channel = 0; channel < channels; ++channel) std::fill_n(&at(channel, first), 32, -30.0F);
    }
    Observation observation = stored();
    EXPECT_NEAR(clean(observation, {}).masked_share, lost, 0.03) << is_blanker;
    const std::vector<Finding> found = listed_for(stored(), settings_);
    ASSERT_FALSE(found.empty()) << is_blanker;
    EXPECT_NEAR(found[0].frequency_hz, hz, 0.005) << frequencies_of(found);
    EXPECT_GT(found[0].sigma, 0.8 * std::sqrt(1 - lost) * clean_sigma);
  }
}

TEST_P(Interference, AFileThatIsAllButBlankIsRefused) {
  for (int channel = 0; channel < channels; ++channel) std::fill_n(&at(channel, 200), length - 200, -30.0F);
  Observation observation = stored();
  EXPECT_INPUT_ERROR(clean(observation, {}), "99% of the time");
}

TEST_P(Interference, AStepOrASwellIsNoBurst) {
  for (int k = 0; k < channels * length; ++k) {
    const auto time = static_cast<float>(k % length);
    observation_.values[k] += (time > 20000 ? 1.0F : 0) + 3 * std::exp(-std::pow((time - 9000) / 2000, 2.0F));
  }
  Observation observation = stored();
  EXPECT_LT(clean(observation, {}).masked_share, 0.01);
}

TEST_P(Interference, AFileThatIsMostlyBlankKeepsTheRest) {
  add_pulsar(0.2);
  for (int k = 0; k < channels * length; ++k) {
    if (k % length > 14000) observation_.values[k] = -30;
  }
  Observation observation = stored();
  EXPECT_NEAR(clean(observation, {}).masked_share, 1 - 14000.0 / length, 0.01);
  EXPECT_NEAR(listed_for(stored(), settings_).at(0).frequency_hz, hz, 0.01);
}

TEST_P(Interference, APulsarThatShinesInTwoChannelsKeepsThem) {
  const HostArray<float> noise = observation_.values;
  add_pulsar(2);
  for (int k = 0; k < channels * length; ++k) {
    if (k / length % 8 != 3) observation_.values[k] = noise[k];
  }
  EXPECT_GT(listed_for(stored(), settings_).at(0).sigma, 0.85 * sigma_without_cleaning());
}

TEST_P(Interference, ASlowPulsarWhosePulsesAreLoudInAFewChannelsKeepsThem) {
  const HostArray<float> noise = observation_.values;
  for (const double frequency : {0.37, 0.9}) {
    for (const int first : {1, 6}) {
      observation_.values = noise;
      add_pulsar(6, frequency, 100, 0.01);
      for (int k = 0; k < channels * length; ++k) {
        if (k / length < first || k / length > first + 3) observation_.values[k] = noise[k];
      }
      const std::vector<Finding> found = listed_for(stored(), settings_);
      Observation cleaned = stored();
      SCOPED_TRACE(::testing::PrintToString(std::tuple(frequency, first, clean(cleaned, {}).describe())));
      ASSERT_FALSE(found.empty());
      EXPECT_GT(found[0].sigma, 0.95 * sigma_without_cleaning());
      EXPECT_NEAR(found[0].frequency_hz, frequency, 0.005);
    }
  }
}

TEST_P(Interference, ARadarInAFewChannelsIsMasked) {
  for (int time = 0; time < length; ++time) {
    for (const int channel : {4, 5, 11}) at(channel, time) += time % 2700 < 40 ? 6 : 0;
  }
  Observation observation = stored();
  EXPECT_GT(clean(observation, {}).masked_blocks, 30);
  EXPECT_THAT(listed_for(stored(), settings_), ::testing::IsEmpty());
}

TEST_P(Interference, ABrightPulsarKeepsItsPulses) {
  const HostArray<float> noise = observation_.values;
  for (const double frequency : {0.23, 1.7, 31.0}) {
    for (const double dm : {0.0, 8.0, 100.0}) {
      for (const double height : {1.3, 20.0}) {
        observation_.values = noise;
        add_pulsar(height, frequency, dm, 0.01);
        const std::vector<Finding> found = listed_for(stored(), settings_);
        Observation cleaned = stored();
        SCOPED_TRACE(
            ::testing::PrintToString(std::tuple(frequency, dm, height, clean(cleaned, {}).describe())));
        ASSERT_FALSE(found.empty());
        EXPECT_GT(found[0].sigma, 0.95 * sigma_without_cleaning());
        EXPECT_NEAR(found[0].frequency_hz, frequency, 0.005);
      }
    }
  }
}

INSTANTIATE_TEST_SUITE_P(Stored, Interference, ::testing::Bool(),
                         [](const auto& test) { return test.param ? "bytes" : "reals"; });

TEST(Cleaning, LeavesCleanDataAsTheyAre) {
  unsigned changed = 0;
  for (unsigned seed = 0; seed < trial_count(100); ++seed) {
    Observation observation =
        make_observation({.samples = 1 << (12 + seed % 5),
                          .channels = seed % 2 == 0 ? 1 : 32,
                          .red_noise = seed % 3 == 0 ? 0.002 : 0,
                          .pulsars = {pulsar_of_snr(21.7, 0.05, seed % 4 * 10, 1 << (12 + seed % 5))},
                          .seed = seed});
    const CleaningReport report = clean(observation, {});
    changed += report.masked_share > 0 || !report.scalings.empty() ? 1 : 0;
    EXPECT_LT(report.masked_share, 0.002) << seed << ' ' << report.describe();
  }
  std::cout << changed << " of " << trial_count(100) << " clean observations were changed\n";
  EXPECT_LE(changed, trial_count(100) / 50);
}

TEST(Cleaning, CorruptSamplesOfAnySizeCostNothing) {
  const Observation whole =
      make_observation({.samples = 1 << 16, .pulsars = {pulsar_of_snr(97.1, 0.05, 20, 1 << 16)}});
  const double sigma = listed_for(whole).at(0).sigma;
  for (const float corrupt : {1e3F, -1e6F, 1e7F, 1e8F, -1e12F, 1e25F, std::numeric_limits<float>::max()}) {
    for (const int count : {1, 500}) {
      Observation series = whole;
      std::fill_n(series.values.begin() + (count == 1 ? 0 : 30000), count, corrupt);
      centre(series, "test");
      const std::vector<Finding> found = listed_for(series);
      ASSERT_EQ(found.size(), 1) << corrupt << ' ' << count << ' ' << frequencies_of(found);
      EXPECT_NEAR(found[0].sigma / sigma, 1, 0.05) << corrupt << ' ' << count;
    }
  }
}

TEST(Cleaning, BridgesAGapInASeriesButTakesNoPhotonForABurst) {
  Observation series =
      make_observation({.samples = 1 << 16, .pulsars = {pulsar_of_snr(97.1, 0.05, 20, 1 << 16)}});
  for (float& value : series.values) value += 500;
  std::fill_n(&series.values[30000], 4000, 0.0F);
  const std::vector<Finding> found = listed_for(series);
  ASSERT_EQ(found.size(), 1);
  EXPECT_GT(found[0].sigma, 13);

  std::mt19937 random(2);  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same photons on every run.
  for (const double rate : {0.003, 0.05, 0.7, 2.0, 30.0}) {
    std::poisson_distribution<int> photons(rate);
    for (float& value : series.values) value = static_cast<float>(photons(random));
    EXPECT_LT(clean(series, {}).masked_share, 1e-3) << rate;
  }
}

}  // namespace
}  // namespace reprise::test
