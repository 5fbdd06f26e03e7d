#include <numeric>
#include <set>

#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/model/screen.hpp"
#include "variants/pulsar/sum/workload.hpp"
#include "variants/pulsar/sum_2d/workload.hpp"

namespace reprise::test {
namespace {

double drawn(std::mt19937& random, int low, int high) { return draw(random, low, high); }

using PulsarSum = EachVariant<HarmonicSum>;

TEST_P(PulsarSum, EqualsSerialOnDrawnProblems) {
  std::mt19937 random(4);  // NOLINT(cert-msc*): the same problems on every run.
  for (int round = 0; round < 48; ++round) {
    const std::string& algorithm = algorithm_words.at(round % 4);
    const std::map<std::string, Value> settings{
        {"algorithm", algorithm},
        {"bins", round < 12 ? drawn(random, 16, 300)
                            : (round % 3 == 0 ? 4.0 * draw(random, 1000, 10000) : drawn(random, 300, 40000))},
        {"series", round == 13 ? 41.0 : drawn(random, 1, 4)},
        {"harmonics", algorithm == "presto" || round % 3 > 0 ? 32 >> (round / 4 % 6) : drawn(random, 1, 32)},
        {"output", round % 5 >= 3 ? "best" : "candidates"},
        {"sigma", drawn(random, 0, 7)},
        {"snr", round % 7 < 3 ? "bright" : "faint"},
        {"interference", drawn(random, 0, 6)}};
    SCOPED_TRACE(to_string(Parameters{settings}));
    expect_like_serial(generated<HarmonicSum>(settings, round), round % 9 / 8.0);
  }
}

// Thresholds low in the noise try every pool of the screen, with many bounds near their limits. The lowest
// overflow the first list of candidates on a GPU.
TEST_P(PulsarSum, MissesNothingAtAnyThreshold) {
  std::set<int> pools;
  for (const std::string& algorithm : algorithm_words) {
    auto input = generated<HarmonicSum>(
        {{"algorithm", algorithm}, {"bins", 65536.0}, {"series", 2.0}, {"harmonics", 32.0}});
    for (const float deviations : {11.0F, 9.0F, 7.0F, 5.0F, 3.0F, -0.5F}) {
      for (Stage& stage : std::span(input.plan.stages).first(input.plan.count))
        stage.threshold = stage.mean + deviations / stage.inverse_deviation;
      pools.insert(choose_screen(input.plan).pool());
      expect_like_serial(input);
    }
  }
  EXPECT_EQ(pools.size(), 3);
}

// Equal powers leave a bound no slack, and one huge power must pass though its byte is full.
TEST_P(PulsarSum, KeepsSumsThatAreOneBitOverTheThreshold) {
  for (const std::string algorithm : {"presto", "bin"}) {
    auto input = generated<HarmonicSum>({{"algorithm", algorithm}, {"bins", 5000.0}, {"series", 2.0}});
    std::fill_n(input.powers.begin(), 5000, 4.0F);
    input.powers[9999] = 1e29F;
    input.plan.stages[4].threshold = std::nextafter(64.0F, 0.0F);
    const auto serial = solve<HarmonicSum>("serial", input);
    EXPECT_GT(serial.candidates.size(), 300);
    EXPECT_EQ(serial.candidates.back().place.cell, 4999);
    expect_like_serial(input);
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, PulsarSum, ::testing::ValuesIn(variant_names(HarmonicSum::name)),
                         [](const auto& test) { return test_name(test.param); });

using PulsarSum2d = EachVariant<HarmonicSum2d>;

TEST_P(PulsarSum2d, EqualsSerialOnDrawnProblems) {
  std::mt19937 random(5);  // NOLINT(cert-msc*): the same problems on every run.
  for (int round = 0; round < 18; ++round) {
    const std::map<std::string, Value> settings{{"bins", drawn(random, 8, round < 4 ? 100 : 9000)},
                                                {"zmax", drawn(random, 0, 40)},
                                                {"series", drawn(random, 1, 3)},
                                                {"harmonics", 1.0 * (32 >> (round % 6))},
                                                {"output", round % 5 == 4 ? "best" : "candidates"},
                                                {"sigma", drawn(random, 0, 7)},
                                                {"snr", round % 4 == 0 ? "bright" : "faint"}};
    SCOPED_TRACE(to_string(Parameters{settings}));
    expect_like_serial(generated<HarmonicSum2d>(settings, round));
  }
}

INSTANTIATE_TEST_SUITE_P(Variants, PulsarSum2d, ::testing::ValuesIn(variant_names(HarmonicSum2d::name)),
                         [](const auto& test) { return test_name(test.param); });

TEST(PulsarSumChecks, CatchALostOrChangedAnswer) {
  for (const std::string output : {"candidates", "best"}) {
    const auto input = generated<HarmonicSum>({{"bins", 8192.0}, {"series", 3.0}, {"output", output}});
    const auto right = solve<HarmonicSum>("serial", input);
    std::array wrong{right, right};
    if (input.best) {
      wrong[0].sums.back() *= 1.0001F;
      wrong[1].harmonics[700] = right.harmonics[700] == 2 ? 4 : 2;
    } else {
      ASSERT_GT(right.candidates.size(), 3);
      wrong[0].candidates.pop_back();
      wrong[1].candidates[1].power *= 1.0001F;
    }
    for (const auto& answer : wrong) {
      EXPECT_NE(first_failure(HarmonicSum::check(input, right, answer)), "");
      EXPECT_NE(first_failure(HarmonicSum::check_alone(input, answer)), "");
    }
  }
}

// Cells of one spectrum share powers, so the count's error is taken from the scatter between spectra.
TEST(PulsarSumChecks, CatchACellThatSerialLeftUnwrittenToo) {
  const auto input = generated<HarmonicSum>({{"bins", 8192.0}, {"series", 3.0}, {"output", "best"}});
  auto answer = solve<HarmonicSum>("serial", input);
  answer.sums[1234] = NAN;
  EXPECT_THAT(first_failure(HarmonicSum::check(input, answer, answer)), ::testing::HasSubstr("sums_unequal"));
}

TEST(PulsarNoise, GivesAsManyCandidatesAsTheRatePredicts) {
  constexpr int series = 4000;
  for (const std::string& algorithm : algorithm_words) {
    const auto input = generated<HarmonicSum>({{"algorithm", algorithm},
                                               {"bins", 2048.0},
                                               {"series", 1.0 * series},
                                               {"snr", 0.0},
                                               {"sigma", 0.5},
                                               {"trials", "cells"}});
    const Candidates found = solve<HarmonicSum>("cpu-tuned", input).candidates;
    for (const int harmonics : {1, 2, 4, 8, 16}) {
      std::vector<double> counts(series);
      for (const Candidate& one : found) counts[one.place.series] += one.harmonics == harmonics ? 1 : 0;
      const double expected = input.false_alarms / 5;
      const double deviation = std::sqrt(
          std::inner_product(counts.begin(), counts.end(), counts.begin(), -expected * expected / series));
      EXPECT_NEAR(std::reduce(counts.begin(), counts.end()), expected, 4 * deviation)
          << algorithm << " " << harmonics;
      EXPECT_LT(deviation, 0.1 * expected);
    }
  }
}

TEST(PulsarSensitivity, TheFrequencyBinSumLosesAPulsarBetweenBins) {
  const auto curve = [](const std::string& algorithm) {
    const auto input = generated<HarmonicSum>({{"algorithm", algorithm},
                                               {"bins", 8192.0},
                                               {"series", 128.0},
                                               {"output", "best"},
                                               {"sweep", "bin"}});
    return HarmonicSum::series(input, solve<HarmonicSum>("cpu-tuned", input)).at(1);
  };
  const Series bin = curve("bin");
  ASSERT_EQ(bin.name, "recovered_snr");
  // On a bin, the first eight harmonics have 89% of the power of 200, over a deviation of sqrt(8).
  EXPECT_NEAR(bin.y[0], 0.89 * 200 / std::sqrt(8), 4 * bin.error[0]);
  EXPECT_LT(bin.y[8], 0.3 * bin.y[0]);
  EXPECT_GT(curve("presto").y[8], 0.6 * bin.y[0]);
}

}  // namespace
}  // namespace reprise::test
