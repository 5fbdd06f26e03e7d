// The cleaning as a stage of the search: its arithmetic, every variant's samples, and the checks that hold
// them.
#include "datasets/generators/radio_interference.hpp"
#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/cpu/cleaning_steps.hpp"
#include "variants/pulsar/model/team.hpp"

namespace reprise::test {
namespace {

Observation spoiled(int samples, int channels, int events, std::uint64_t seed) {
  Observation observation = make_observation({.samples = samples,
                                              .channels = channels,
                                              .pulsars = {pulsar_of_snr(317, 0.05, 20, samples)},
                                              .seed = seed});
  add_interference(observation, events, seed);
  return observation;
}

Observation as_real_values(Observation filterbank) {
  if (filterbank.bytes.empty()) return filterbank;
  filterbank.values.assign(filterbank.bytes.begin(), filterbank.bytes.end());
  filterbank.bytes.clear();
  centre(filterbank, "test");
  return filterbank;
}

TEST(CleaningArithmetic, ABlockOfTwoLevelsHasTheirMeanVarianceAndSkew) {
  // A quarter of the groups are at 14 and the rest at 10: a Bernoulli variable, scaled by 4.
  std::vector<std::uint8_t> block(256, 10);
  std::fill_n(block.begin() + 64, 64, 14);
  const BlockStatistics measured =
      measure_block(Alone{}, 16, [&](std::size_t k) { return &block[k * group_length]; });
  EXPECT_FLOAT_EQ(measured.mean, 11);
  EXPECT_FLOAT_EQ(measured.variance, 3);
  EXPECT_FLOAT_EQ(measured.of_groups, 3 * group_length);
  EXPECT_FLOAT_EQ(measured.skew, 2 / std::numbers::sqrt3_v<float>);
}

TEST(CleaningArithmetic, TheMedianOfAFewIsTheMedian) {
  std::mt19937 random(3);  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same values on every run.
  for (int round = 0; round < 200; ++round) {
    std::vector<float> values(draw(random, 1, 17));
    for (float& value : values) value = static_cast<float>(draw(random, -5, 5));
    EXPECT_EQ(median_of_few(values.data(), static_cast<int>(values.size())), median_of(values));
  }
}

TEST(CleaningArithmetic, ABridgeRunsBetweenTheLevelsAndSkipsOtherStretches) {
  std::vector<float> row(1000, 2);
  std::fill(row.begin() + 500, row.end(), 6.0F);
  const std::vector<Bins> stretches{{400, 410}, {480, 520}, {530, 531}};
  for (const Bins stretch : stretches) std::fill(&row[stretch.first], &row[stretch.end], 1e6F);
  BrokenChannel<float>{row.data(), 1000, stretches.data(), 3}.bridge(Alone{}, 1);
  for (int k = 0; k < 40; ++k) EXPECT_FLOAT_EQ(row[480 + k], 2.05F + 0.1F * static_cast<float>(k));
}

TEST(CleaningArithmetic, ABridgeOfBitsKeepsTheirMean) {
  std::vector<std::uint8_t> row(4000);
  for (std::size_t k = 0; k < row.size(); k += 4) row[k] = 1;
  const Bins stretch{1600, 2400};
  std::fill(&row[stretch.first], &row[stretch.end], 200);
  BrokenChannel<std::uint8_t>{row.data(), 4000, &stretch, 1}.bridge(Alone{}, 0);
  EXPECT_EQ(std::reduce(&row[stretch.first], &row[stretch.end], 0), 200);
  EXPECT_EQ(std::ranges::max(row), 1);
}

TEST(CleaningArithmetic, ASurveyMeasuresTheNoiseThatWasGenerated) {
  const Observation observation = make_observation({.samples = 1 << 18, .channels = 3, .seed = 4});
  CpuCleaningSteps steps(observation, nullptr, /*parallel=*/false);
  for (const ChannelStatistics& channel : steps.survey(std::vector<char>(1024)).channels) {
    EXPECT_NEAR(channel.mean, 96, 0.2);
    EXPECT_NEAR(channel.variance, 256, 5);
    EXPECT_NEAR(channel.colour, 0.9, 0.06);  // The median of chi-squared with 15 degrees, over 16.
    EXPECT_NEAR(channel.scatter, std::sqrt(2.0 / 256), 0.012);
    EXPECT_NEAR(channel.skew, 0, 4);
  }
}

using CleaningStage = EachVariant<PulsarSearchWorkload, PulsarSearch>;

TEST_P(CleaningStage, LeavesTheSamplesThatTheCpuDoes) {
  std::mt19937 random(
      8);  // NOLINT(cert-msc*,bugprone-random-generator-seed): the same problems on every run.
  for (int round = 0; round < 12; ++round) {
    const int samples = round == 5 ? 300001 : draw(random, 256, round % 4 == 0 ? 2000 : 40000);
    const int channels = round % 3 == 0 ? 1 : draw(random, 2, round == 1 ? 300 : 20);
    Observation given = spoiled(samples, channels, draw(random, 1, 12), round);
    if (round % 2 == 0) given = as_real_values(given);
    if (round > 8) {  // A long gap, at either end or within.
      const int first = (round - 9) * (samples - samples / 5) / 2;
      for (std::size_t row = 0; row < given.values.size(); row += samples)
        std::fill_n(&given.values[row + first], samples / 5, -3.0F);
      for (std::size_t row = 0; row < given.bytes.size(); row += samples)
        std::fill_n(&given.bytes[row + first], samples / 5, 0);
    }
    SearchSettings settings;
    if (channels > 1) settings = {.dm = DmRange{0, 2}, .cleaning = {round != 7, {{0, round % 2}}}};
    SCOPED_TRACE(::testing::PrintToString(std::tuple(round, samples, channels)));
    Observation expected = given;
    const CleaningReport report = clean(expected, settings.cleaning);
    ASSERT_GT(report.masked_share, 0);

    PulsarSearch::Input input = PulsarSearch::prepare(given, settings);
    expect_like_serial(input);
    EXPECT_TRUE(input.observation.bytes == given.bytes && input.observation.values == given.values);
    input.editable = &input.observation;
    EXPECT_EQ(solve<PulsarSearch>(GetParam(), input).cleaning.describe(), report.describe());
    EXPECT_TRUE(input.observation.bytes == expected.bytes);
    ErrorTally values(samples);
    values.add_all(expected.values, input.observation.values);
    EXPECT_EQ(first_failure({values.worst("cleaned_values", 1e-5, "sums are added in different orders")}),
              "");
  }
}

TEST_P(CleaningStage, IsReportedWholeWhenAnotherBackendTakesOver) {
  const Observation given = spoiled(1 << 15, 16, 5, 1);
  Observation expected = given;
  const CleaningReport report = clean(expected, {});
  ASSERT_GT(report.masked_share, 0);

  PulsarSearch::Input input = PulsarSearch::prepare(given, {.sigma = 50, .dm = DmRange{0, 2}});
  const PulsarSearch::Output output = list_pulsars(input, [&](const PulsarSearch::Input& current) {
    solve<PulsarSearch>(GetParam(), current);
    return solve<PulsarSearch>("cpu-tuned", current);
  });
  EXPECT_EQ(output.cleaning.describe(), report.describe());
  EXPECT_TRUE(input.observation.bytes == expected.bytes);
}

INSTANTIATE_TEST_SUITE_P(Variants, CleaningStage, ::testing::ValuesIn(variant_names(PulsarSearch::name)),
                         [](const auto& test) { return test_name(test.param); });

class CleaningChecks : public ::testing::Test {
 protected:
  PulsarSearch::Input input_ =
      PulsarSearch::prepare(spoiled(1 << 15, 16, 5, 1), {.sigma = 6, .dm = DmRange{0, 10}});
  PulsarSearch::Output right_ = solve<PulsarSearch>("serial", input_);
};

TEST_F(CleaningChecks, TheGeneratedInterferenceIsFoundAndThePulsarIsLeft) {
  EXPECT_THAT(right_.cleaning.masked_channels, ::testing::ElementsAre(2, 5));
  EXPECT_GE(right_.cleaning.bursts, 9);
  EXPECT_GE(right_.cleaning.masked_blocks, 3);
  EXPECT_EQ(right_.cleaning.scalings.size(), 16);
  ASSERT_EQ(right_.findings.size(), 1) << frequencies_of(right_.findings);
  EXPECT_NEAR(right_.findings[0].frequency_hz, 317, 0.3);
}

TEST_F(CleaningChecks, CatchAChangedMaskOrScalingAndACleaningThatIsOnlyReported) {
  const auto failure = [&](const PulsarSearch::Output& answer) {
    return first_failure(PulsarSearchWorkload::check(input_, right_, answer));
  };
  PulsarSearch::Output answer = right_;
  ++answer.cleaning.masks.front().samples.end;
  EXPECT_THAT(failure(answer), ::testing::HasSubstr("masks_unequal"));
  answer = right_;
  answer.cleaning.scalings[7].scale *= 1.001F;
  EXPECT_THAT(failure(answer), ::testing::HasSubstr("channel_scalings"));

  PulsarSearch::Input raw = input_;
  raw.plan.cleans = false;
  answer = solve<PulsarSearch>("serial", raw);
  answer.cleaning = right_.cleaning;
  EXPECT_THAT(failure(answer), ::testing::HasSubstr("noise_level"));
  EXPECT_THAT(first_failure(PulsarSearchWorkload::check_alone(input_, answer)),
              ::testing::HasSubstr("noise_level"));

  answer = right_;
  answer.cleaning.masks.erase(answer.cleaning.masks.begin());
  EXPECT_THAT(first_failure(PulsarSearchWorkload::check_alone(input_, answer)),
              ::testing::HasSubstr("changes_unreported"));
}

}  // namespace
}  // namespace reprise::test
