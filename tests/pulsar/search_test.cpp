#include "tests/pulsar/helpers.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/model/delay_window.hpp"

namespace reprise::test {
namespace {

using PulsarPipeline = EachVariant<PulsarSearchWorkload, PulsarSearch>;

TEST_P(PulsarPipeline, EqualsSerialOnDrawnProblems) {
  std::mt19937 random(6);  // NOLINT(cert-msc*): the same problems on every run.
  for (int round = 0; round < 16; ++round) {
    const std::string& algorithm = algorithm_words.at(round < 12 ? 0 : round % 4);
    const std::map<std::string, Value> settings{
        {"algorithm", algorithm},
        {"samples", 1.0 * draw(random, 256, round % 4 == 0 ? 2000 : 20000)},
        {"channels", round % 2 == 0 ? 1.0 : (round == 1 ? 300.0 : 1.0 * draw(random, 2, 9))},
        {"frequency", 1.0 * draw(random, 150, 900)},
        {"dm", 1.0},
        {"dm_high", 2.0},
        {"batch", round % 3 == 0 ? Value("auto") : Value(1.0 * draw(random, 1, 4))},
        {"zmax", algorithm == "presto" && round % 3 != 1 ? 1.0 * draw(random, 1, 24) : 0.0},
        {"harmonics", 1.0 * (32 >> (round % 5))},
        {"levels", round % 4 >= 2 ? "presto" : "smooth"},
        {"red_noise", round % 5 == 0 ? 0.05 : 0.0},
        {"fhi", round % 7 == 3 ? 3000.0 : 10000.0},
        {"snr", round % 6 == 2 ? "bright" : "faint"},
        {"false_alarms", 3.0}};
    SCOPED_TRACE(to_string(Parameters{settings}));
    expect_like_serial(generated<PulsarSearchWorkload>(settings, round));
  }
}

TEST_P(PulsarPipeline, EqualsSerialOnRealValuesAndIgnoredLines) {
  Observation filterbank = make_observation(
      {.samples = 9001, .channels = 5, .pulsars = {{200, 0.1, 2, 0, 3}, {333, 0.1, 1, 0, 1}}});
  filterbank.values.assign(filterbank.bytes.begin(), filterbank.bytes.end());
  filterbank.bytes.clear();
  centre(filterbank, "test");
  expect_like_serial(
      PulsarSearch::prepare(filterbank, {.dm = DmRange{0, 4}, .ignored = {{200, 1, 32, true}}}));

  Observation spectrum = make_observation({.samples = 9002});
  spectrum.kind = Observation::Kind::Spectrum;
  spectrum.values[700] = 30;
  std::fill_n(spectrum.values.begin() + 8000, 1002, 0.0F);
  expect_like_serial(PulsarSearch::prepare(spectrum, {.zmax = 2}));
}

TEST_P(PulsarPipeline, EqualsSerialOnALongFilterbank) {
  expect_like_serial(generated<PulsarSearchWorkload>(
      {{"samples", 262144.0}, {"channels", 2.0}, {"dm", 0.0}, {"dm_high", 1.0}}));
}

// Up to 75 trials at once, whose delays lie from one sample to several hundred apart.
TEST_P(PulsarPipeline, EqualsSerialAtNearAndFarTrials) {
  for (const auto& [channels, step] : {std::pair(13, 0.05), {517, 0.4}, {8, 3.0}, {35, 40.0}}) {
    const Observation filterbank = make_observation(
        {.samples = step > 1 ? 20011 : 3001, .channels = channels, .pulsars = {{400, 0.1, 1, 0, 1}}});
    const DmRange range{0.3, std::min(74 * step, 500.0), step};
    expect_like_serial(PulsarSearch::prepare(filterbank, {.harmonics = 2, .dm = range}));
  }
}

TEST(DelayWindows, HoldEveryTrialsSamplesAtItsOffset) {
  for (unsigned seed = 0; seed < 200; ++seed) {
    std::mt19937 random(seed);
    const double per_dm = draw(random, 1, 4000) / 100.0;
    std::vector<double> dms(draw(random, 1, 150), draw(random, 0, 100));
    for (std::size_t k = 1; k < dms.size(); ++k)
      dms[k] = dms[k - 1] + draw(random, 1, 100) * (seed % 4 + 1) / 90.0;
    const int size = trials_in_window(dms, per_dm);
    ASSERT_LE(size, DelayWindow::most_trials);
    if ((dms.back() - dms.front()) * per_dm < 1000) {
      ASSERT_EQ(pieces<std::size_t>(dms.size(), size), pieces<std::size_t>(dms.size(), 32));
    }
    for (std::size_t first = 0; first < dms.size(); first += size) {
      const std::size_t end = std::min(first + size, dms.size());
      const DelayWindow window(delay_at(dms[first], per_dm));
      const int used = window.used_words(delay_at(dms[end - 1], per_dm));
      ASSERT_LE(used, DelayWindow::copy_words);
      for (std::size_t trial = first; trial < end; ++trial) {
        const int delay = delay_at(dms[trial], per_dm);
        const auto [copy, word] = std::div(window.offset(delay), DelayWindow::copy_words);
        ASSERT_EQ(4 * (window.first_word + word) + copy, delay);
        ASSERT_LE(word + DelayWindow::tile_words, used);
      }
    }
  }
}

TEST_P(PulsarPipeline, GivesTheSameListOnEveryRun) {
  const auto input = generated<PulsarSearchWorkload>(
      {{"samples", 8192.0}, {"channels", 4.0}, {"dm_high", 40.0}, {"false_alarms", 50.0}});
  const auto digest = [&] { return Digest().add(solve<PulsarSearch>(GetParam(), input).findings).hex(); };
  EXPECT_EQ(digest(), digest());
}

INSTANTIATE_TEST_SUITE_P(Variants, PulsarPipeline, ::testing::ValuesIn(variant_names(PulsarSearch::name)),
                         [](const auto& test) { return test_name(test.param); });

TEST(PulsarSearchChecks, RefuseAnEmptyListUnlessThereIsOnlyNoise) {
  for (const double channels : {1.0, 16.0}) {
    for (const Value& snr : {Value("faint"), Value(0.0)}) {
      const auto input = generated<PulsarSearchWorkload>(
          {{"samples", 32768.0}, {"channels", channels}, {"dm_high", 40.0}, {"snr", snr}});
      auto answer = solve<PulsarSearch>("serial", input);
      const bool has_pulsar = snr == Value("faint");
      answer.findings.clear();
      if (has_pulsar) {
        EXPECT_THAT(first_failure(PulsarSearchWorkload::check_alone(input, answer)),
                    HasSubstr("cells_without"));
      }
      for (TrialRecord& trial : answer.trials) trial.cells = 0;
      const std::string failure = first_failure(PulsarSearchWorkload::check_alone(input, answer));
      EXPECT_EQ(failure.find("signal_overlooked") != std::string::npos, has_pulsar) << failure;
    }
  }
}

TEST(PulsarSearchChecks, CatchALostOrChangedAnswer) {
  const auto input =
      generated<PulsarSearchWorkload>({{"samples", 16384.0}, {"channels", 4.0}, {"dm_high", 40.0}});
  const auto right = solve<PulsarSearch>("serial", input);
  ASSERT_FALSE(right.findings.empty());
  std::vector wrong(6, right);
  wrong[0].findings.clear();
  wrong[1].findings[0].frequency_hz *= 2;
  wrong[2].findings[0].power *= 1.01;
  wrong[3].trials.front().level *= 1.01;
  wrong[4].trials.back().cells += 50;
  wrong[5].findings[0].dm = input.plan.dms.front();
  for (const auto& answer : wrong)
    EXPECT_NE(first_failure(PulsarSearchWorkload::check(input, right, answer)), "") << &answer - wrong.data();
}

constexpr int samples = 1 << 17;
constexpr double seconds = samples * 64e-6;

TEST(PulsarInjections, ComeBackOnceWhateverTheirShapeAndStrength) {
  std::mt19937 random(7);  // NOLINT(cert-msc*): the same pulsars on every run.
  for (int round = 0; round < 60; ++round) {
    const Pulsar pulsar{.frequency_hz = 3 * std::pow(250, draw(random, 0, 1000) / 1000.0),
                        .duty = std::array{0.02, 0.05, 0.15, 0.4}.at(round % 4),
                        .snr = std::array{0.6, 3.0, 30.0}.at(round % 3)};
    const auto found =
        search_of(
            {.samples = samples, .red_noise = round % 2 * 0.002, .pulsars = {pulsar}, .seed = 1ULL * round},
            {.sigma = 6})
            .findings;
    SCOPED_TRACE(std::to_string(pulsar.frequency_hz) + " Hz in round " + std::to_string(round));
    ASSERT_FALSE(found.empty());
    EXPECT_EQ(found.size(), 1) << found.back().frequency_hz;
    EXPECT_NEAR(found[0].frequency_hz, pulsar.frequency_hz, 1 / seconds);
  }
}

TEST(PulsarInjections, AFaintOneIsNotLostBesideABrightOne) {
  // The second bright one is slow, so that its harmonics are only 21 bins apart.
  for (const double bright_hz : {29.7, 2.5}) {
    for (int round = 0; round < 12; ++round) {
      const double faint_hz = bright_hz * (5.23 + 1.047 * round);
      const auto found = search_of({.samples = samples,
                                    .pulsars = {{bright_hz, 0.03, 2}, {faint_hz, 0.1, 0.3}},
                                    .seed = 1ULL * round},
                                   {.sigma = 6})
                             .findings;
      ASSERT_EQ(found.size(), 2) << faint_hz;
      EXPECT_NEAR(found[1].frequency_hz, faint_hz, 1 / seconds);
    }
  }
}

TEST(PulsarInjections, OneWithThreeHarmonicsBelowNyquistIsNotListedAtASubharmonic) {
  const auto found = search_of({.samples = samples, .pulsars = {{2003.7, 0.2, 0.1}}}, {.sigma = 4}).findings;
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0].frequency_hz, 2003.7, 1 / seconds);
}

TEST(PulsarInjections, AnInterpulseDoesNotDoubleTheFrequency) {
  for (int round = 0; round < 20; ++round) {
    const double hz = 11.13 + 3.71 * round;
    Observation series = make_observation({.samples = samples, .seed = 1ULL * round});
    for (int time = 0; time < samples; ++time) {
      const double cosine = portable_cos_turns(hz * time * series.sample_s);
      series.values[time] +=
          static_cast<float>(0.3 * std::exp(88 * (cosine - 1)) + 0.09 * std::exp(-88 * (cosine + 1)));
    }
    const auto found = solve<PulsarSearch>("cpu-tuned", PulsarSearch::prepare(series, {.sigma = 6})).findings;
    ASSERT_EQ(found.size(), 1) << hz;
    EXPECT_NEAR(found[0].frequency_hz, hz, 1 / seconds);
  }
}

TEST(PulsarInjections, ABrightDriftIsNotTakenForNoise) {
  // A nearly pure tone with a Fourier power of 2000, spread over 80 bins.
  const double snr = std::sqrt(2000 / (samples * harmonic_powers(0.9)[0]));
  const auto found = search_of({.samples = samples, .pulsars = {{900, 0.9, snr, 80}}},
                               {.zmax = 100, .high_hz = 2000, .sigma = 6})
                         .findings;
  ASSERT_EQ(found.size(), 1);
  EXPECT_NEAR(found[0].z, 80, 2);
  EXPECT_GT(found[0].power, 1200);
}

TEST(PulsarInjections, ComeBackWithTheirDmAndZ) {
  for (const double z : {-2.5, 4.0}) {
    const auto found =
        search_of({.samples = samples / 2, .channels = 32, .pulsars = {{123.4, 0.05, 1, z, 57}}},
                  {.zmax = 64, .sigma = 6, .dm = DmRange{40, 80}})
            .findings;
    ASSERT_EQ(found.size(), 1);
    EXPECT_NEAR(found[0].frequency_hz, 123.4, 2 / seconds);
    EXPECT_NEAR(found[0].z, z, 0.25);
    EXPECT_NEAR(found[0].dm, 57, 3);
  }
}

// Through the whole pipeline, whose estimate of the noise level has noise of its own.
TEST(PulsarNoise, GivesASearchItsStatedFalseAlarms) {
  constexpr int rounds = 150;
  constexpr double stated = 5;
  std::map<std::string, double> cells;
  for (int round = 0; round < rounds; ++round) {
    const Observation noise =
        make_observation({.samples = samples, .red_noise = round % 2 * 0.002, .seed = 1ULL * round});
    for (const std::string& algorithm : algorithm_words) {
      const auto input =
          PulsarSearch::prepare(noise, {.algorithm = algorithm_named(algorithm), .false_alarms = stated});
      const auto output = solve<PulsarSearch>("cpu-tuned", input);
      cells[algorithm] += static_cast<double>(output.cells()) / input.plan.false_alarms(input.plan.sigma);
    }
  }
  for (const auto& [algorithm, ratio] : cells) EXPECT_NEAR(ratio / rounds, 1, 0.3) << algorithm;
}

}  // namespace
}  // namespace reprise::test
