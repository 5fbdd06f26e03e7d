// Tests which verdict an interval gets, for claims as a paper's file gives them.
#include <random>

#include "tests/reports/paper_helpers.hpp"

namespace reprise::test {
namespace {

Expectation expectation(const std::string& keys) {
  std::string text = paper_text;
  const std::string usual = R"("at_least": 3, "neutral": 1)";
  return parse_paper(text.replace(text.find(usual), usual.size(), keys), "p.json")
      .experiments[0]
      .claims[0]
      .expected;
}

struct Example {
  const char* keys;
  double low;
  double high;
  const char* verdict;
};

void expect_verdicts(const std::vector<Example>& examples) {
  for (const auto& [keys, low, high, verdict] : examples)
    EXPECT_EQ(to_string(verdict_of(expectation(keys), {(low + high) / 2, low, high})), verdict)
        << keys << ", measured from " << low << " to " << high;
}

TEST(Verdicts, HoldAPublishedFigureOnBothSides) {
  // The smallest effect is the cube root of 4, or 1.587, and the tolerance is a factor of 1.2.
  const char* const range = R"("unit": "x", "published": [4, 5])";
  const char* const slower = R"("unit": "x", "published": 0.25)";
  const char* const small = R"("unit": "x", "published": 1.2)";
  expect_verdicts({{range, 3.4, 5.9, "reproduced"},
                   {range, 38.2, 42.1, "larger"},
                   {range, 5.9, 8, "inconclusive"},
                   {range, 1.6, 3.3, "smaller"},
                   {range, 1.5, 3.3, "inconclusive"},
                   {range, 0.64, 1.58, "vanished"},
                   {range, 0.3, 0.62, "reversed"},
                   {slower, 0.24, 0.26, "reproduced"},
                   {slower, 0.01, 0.02, "larger"},
                   {slower, 0.4, 0.5, "smaller"},
                   {slower, 2, 3, "reversed"},
                   {small, 1.001, 1.008, "vanished"},
                   {small, 1.07, 1.1, "smaller"},
                   {R"("unit": "x", "published": 4, "tolerance": 0.01)", 4.1, 4.2, "larger"}});
}

TEST(Verdicts, NeedAnEffectOfInterestWhereThereIsNoFigure) {
  const char* const gain = R"("unit": "x", "at_least": 1)";
  expect_verdicts({{gain, 1.06, 900, "reproduced"},
                   {gain, 1.002, 1.024, "vanished"},
                   {gain, 0.997, 1.003, "vanished"},
                   {gain, 1.01, 1.2, "inconclusive"},
                   {gain, 0.8, 0.99, "inconclusive"},
                   {gain, 0.8, 0.95, "reversed"}});
}

TEST(Verdicts, DoNotCallAnUntestablySmallEffectGone) {
  const char* const tiny = R"("unit": "x", "published": 1.018)";
  expect_verdicts({{tiny, 0.99, 1.03, "moot"}, {tiny, 0.8, 1.2, "moot"}, {tiny, 1.2, 1.3, "larger"}});
}

TEST(Verdicts, JudgeTheClaimsOfTheFirstRelease) {
  const char* const no_loss = R"("at_least": 0.945, "neutral": 1)";
  const char* const triples = R"("at_least": 3, "neutral": 1)";
  const char* const halves = R"("at_most": 0.5, "neutral": 1)";
  const char* const saving = R"("unit": "ms", "at_least": 0.009, "neutral": 0)";
  expect_verdicts({{no_loss, 0.59, 0.61, "reversed"},
                   {no_loss, 0.95, 3, "reproduced"},
                   {triples, 39, 41, "reproduced"},
                   {triples, 2, 2.9, "smaller"},
                   {triples, 2, 5, "inconclusive"},
                   {triples, 0.9, 1.1, "vanished"},
                   {halves, 0.6, 0.7, "smaller"},
                   {halves, 1.3, 1.4, "reversed"},
                   {R"("at_least": 4, "at_most": 5, "neutral": 1)", 39, 41, "larger"},
                   {R"("at_least": 1.02, "neutral": 1)", 1, 1.04, "inconclusive"},
                   {R"("unit": "x", "at_most": 1.1)", 0.94, 1.07, "reproduced"},
                   {R"("unit": "x", "at_most": 1.1)", 1.2, 1.4, "reversed"},
                   {R"("unit": "%", "at_most": 0.15)", 3.9, 4.1, "reversed"},
                   {R"("unit": "%", "at_least": 0.6, "at_most": 0.7)", 0.8, 0.82, "larger"},
                   {saving, -0.002, 0.002, "vanished"},
                   {saving, 0.004, 0.008, "smaller"},
                   {saving, -0.008, -0.004, "reversed"}});
}

// So more launches, which narrow an interval, can settle a verdict but cannot turn it into another.
TEST(Verdicts, OnceSettledHoldForEveryNarrowerInterval) {
  std::mt19937 random(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test must repeat.
  const auto draw = [&] { return std::exp(std::normal_distribution(0.0, 0.4)(random)); };
  std::set<Verdict> seen;
  for (int trial = 0; trial < 20000; ++trial) {
    const auto [least, most] = std::minmax({draw(), draw()});
    const Expectation expected{.claimed = {least, trial % 3 == 0 ? INFINITY : most},
                               .is_figure = trial % 3 == 1,
                               .neutral = trial % 5 == 0 ? std::nullopt : std::optional(1.0)};
    std::array ends{draw(), draw(), draw(), draw()};
    std::ranges::sort(ends);
    const Verdict wide = verdict_of(expected, {ends[1], ends[0], ends[3]});
    seen.insert(wide);
    if (wide == Verdict::Inconclusive || wide == Verdict::Moot) continue;
    ASSERT_EQ(verdict_of(expected, {ends[1], ends[1], ends[2]}), wide) << trial;
  }
  EXPECT_EQ(seen.size(), all_verdicts.size() - 1);
}

}  // namespace
}  // namespace reprise::test
