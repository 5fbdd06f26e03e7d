#include "reports/claims/reproduction.hpp"

#include "tests/reports/paper_helpers.hpp"

namespace reprise::test {
namespace {

TEST(Expressions, FollowPrecedenceAndCarryBounds) {
  const Lookup lookup = [](const Reference& reference) {
    return reference.case_name == "x" ? std::optional(Estimate{4, 2, 8}) : std::nullopt;
  };
  EXPECT_EQ(evaluate("1 + 2 * 3 - 8 / 4 / (1 + 1)", lookup)->value, 6);
  const Estimate ratio = *evaluate("max(1, 0) + 8 / x@s[t]", lookup);
  EXPECT_EQ(std::tuple(ratio.value, ratio.low, ratio.high), std::tuple(3, 2, 5));
  EXPECT_FALSE(evaluate("min(x@s[t], y@s[t])", lookup));
  EXPECT_FALSE(evaluate("1 / (x@s[t] - 3)", lookup));
  for (const char* faulty : {"", "1 +", "x@s", "x@s[t", "1 2", "(1"})
    EXPECT_INPUT_ERROR(evaluate(faulty, lookup), "expected");
}

TEST(Expressions, RenameOnlyWholeNames) {
  EXPECT_EQ(with_case_renamed("a@s[a] / data@s[t] + a@s[t]", "a", "a.1"), "a.1@s[a] / data@s[t] + a.1@s[t]");
}

TEST(Reproduction, ShowsPublishedBesideMeasuredFromPassedCasesOnly) {
  std::vector cases{timed("serial", 10, 1, 1, 1), timed("serial", 100, 9, 4, 3),
                    timed("cuda", 100, 2, 0.5, 0.5)};
  cases[1].notes = {"throttled"};
  const std::string text = render(cases);
  EXPECT_THAT(text, HasSubstr("w serial (throttled)"));
  EXPECT_THAT(text, ::testing::ContainsRegex("published +\\| 3.50x"));
  EXPECT_THAT(text, ::testing::ContainsRegex("measured on this +\\| 4.50x +\\| 7x"));
  EXPECT_THAT(text, HasSubstr("**reproduced**"));
  EXPECT_THAT(text, HasSubstr("a slip"));
  cases[2].status = Status::Wrong;
  EXPECT_THAT(render(cases), HasSubstr("**not run**"));
}

TEST(Reproduction, GivesNoFirmVerdictFromTooFewSamples) {
  std::vector cases{timed("serial", 100, 9, 4, 3), timed("cuda", 100, 2, 0.5, 0.5)};
  cases[1].total = summarise({2});
  cases[1].stages = {{"a", summarise({1})}, {"b", summarise({1})}};
  EXPECT_THAT(render(cases), HasSubstr("**inconclusive**"));
  // Both samples give over 3, but two so far apart do not settle it.
  cases[1] = timed("cuda", 100, 2, 0.5, 0.5);
  cases[1].total = summarise({2, 2.9});
  EXPECT_THAT(render(cases), HasSubstr("**inconclusive**"));
}

TEST(Reproduction, TrustsOneLaunchOnlyWhereItsNoiseCannotChangeTheVerdict) {
  const Paper paper = parse_paper(paper_text, "p.json");
  std::vector cases{timed("serial", 100, 9, 4, 3), timed("cuda", 100, 1, 0.5, 0.5)};
  const auto at_stake = [&] { return cases_at_stake(paper, {.find_case = finder_in(cases)}); };
  for (Case& one : cases) one.processes = {0, 0};
  // Two independent factors of 1.25 make one of 1.25 to the power of the root of 2.
  EXPECT_THAT(render(cases),
              HasSubstr("Measured on the warm clock: 9 (6.56 to 12.3), widened as it rests on one launch"));
  EXPECT_THAT(at_stake(), ::testing::IsEmpty());
  Paper narrow = paper;  // Its whole range lies inside that interval.
  narrow.experiments[0].claims[0].expected.claimed = {8, 10};
  EXPECT_EQ(cases_at_stake(narrow, {.find_case = finder_in(cases)}).size(), 2);

  cases[1].total = summarise({2.8, 2.8});  // 3.2 times as fast, where 3 is claimed.
  EXPECT_THAT(render(cases), HasSubstr("**inconclusive**"));
  EXPECT_EQ(at_stake().size(), 2);
  cases[0].processes = {0, 1};
  EXPECT_EQ(at_stake().size(), 2);
  cases[1].processes = {0, 1};
  EXPECT_THAT(render(cases), HasSubstr("**reproduced**"));
  EXPECT_THAT(at_stake(), ::testing::IsEmpty());

  cases[0].processes = {0, 0};
  cases[1].status = Status::Skipped;
  EXPECT_THAT(at_stake(), ::testing::IsEmpty());
}

TEST(Reproduction, AsksForMoreLaunchesOnlyIfTheyCouldSettleTheClaim) {
  const Paper paper = parse_paper(paper_text, "p.json");
  const auto at_stake = [&](std::vector<double> times) {  // At least 3 times as fast is claimed.
    std::vector cases{timed("serial", 100, 9, 4, 3), timed("cuda", 100, 1, 0.5, 0.5)};
    for (Case& one : cases) one.processes = {0, 1, 2};
    cases[0].total = summarise({9, 9, 9}, cases[0].processes);
    cases[1].total = summarise(std::move(times), cases[1].processes);
    for (Case& one : cases) one.stages = {{"a", summarise({1, 1, 1})}, {"b", summarise({1, 1, 1})}};
    EXPECT_THAT(render(cases), HasSubstr("**inconclusive**"));
    return cases_at_stake(paper, {.find_case = finder_in(cases)}).size();
  };
  EXPECT_EQ(at_stake({2.3, 2.5, 2.75}), 2);
  EXPECT_EQ(at_stake({2.2, 2.95, 3.6}), 0);
}

TEST(Reproduction, SaysBesideAClaimThatItsProcessorWasThrottled) {
  std::vector cases{timed("serial", 100, 9, 4, 3), timed("cuda", 100, 2, 0.5, 0.5)};
  cases[1].notes = {"the GPU was throttled"};
  EXPECT_THAT(render(cases), HasSubstr("While it was measured, the GPU was throttled."));
}

TEST(Reproduction, FindsErrorsSustainedRunsAndSweepsByTheirStoredNames) {
  Paper paper = parse_paper(paper_text, "p.json");
  std::vector cases{timed("serial", 100, 9, 4, 3), timed("cuda", 100, 2, 1, 1)};
  cases[0].metrics["x"] = {10, 0.5};
  cases[0].sustained = {.jobs_per_s = 7};
  cases[0].stages.push_back(
      {.name = "any", .timing = summarise({2, 2}), .sweep_point = SweepPoint{.series = "block", .x = 8}});
  const Evidence evidence{.find_case = finder_in(cases)};
  const auto value_of = [&](const std::string& name) {
    return evaluate("slow@big[" + name + "]", lookup_in(paper, evidence)).value_or(Estimate{});
  };
  EXPECT_DOUBLE_EQ(value_of("x").high, 10.98);
  EXPECT_EQ(value_of("x_error").value, 0.5);
  EXPECT_EQ(value_of("node_jobs_per_s").value, 7);

  paper.experiments[0].figure = {.kind = Figure::Kind::Curves,
                                 .items = {{.source = parse_reference("slow@big[block]")}}};
  const PaperOutcome outcome = evaluate_paper(paper, {.sources = {{}}}, evidence);
  const auto& sweep = std::get<SweepTimes>(outcome.experiments.at(0).figure.at(0));
  EXPECT_THAT(sweep.x, ::testing::ElementsAre(8));
  EXPECT_THAT(sweep.seconds, ::testing::ElementsAre(2));
  EXPECT_EQ(outcome.experiments.at(0).claims.at(0).verdict, Verdict::Reproduced);
}

TEST(Reproduction, RefusesAMisspeltQuantity) {
  std::string text = paper_text;
  text.replace(text.find("a+b"), 3, "a+c");
  EXPECT_INPUT_ERROR(render({timed("serial", 100, 9, 4, 3), timed("cuda", 100, 2, 1, 1)}, text), "'a+c'");
}

// The bounds are from tables: t = 2.7764, and chi-squared = 0.4844 and 11.143, for 4 degrees of freedom.
TEST(Replicates, HaveTextbookIntervalsThatLaunchesWiden) {
  const std::vector<double> samples{11, 12, 13, 14, 15};
  const Estimate mean = mean_of(samples, std::vector{0, 0, 0, 0, 0});
  EXPECT_EQ(mean.value, 13);
  EXPECT_NEAR(mean.high, 13 + 2.7764 * std::sqrt(0.5), 1e-3);
  EXPECT_GT(mean_of(samples, std::vector{0, 0, 1, 1, 1}).high, 25);
  const Estimate deviation = deviation_of(samples, std::vector{0, 0, 0, 0, 0});
  EXPECT_DOUBLE_EQ(deviation.value, std::sqrt(2.5));
  EXPECT_NEAR(deviation.low, std::sqrt(10 / 11.143), 1e-3);
  EXPECT_NEAR(deviation.high, std::sqrt(10 / 0.4844), 1e-3);
  EXPECT_FALSE(deviation_of(std::vector{1.0}, std::vector{0}).bounded);
}

TEST(Reproduction, DrawsBoxesAndCurvesAndNamesWhatCannotRun) {
  const std::string text = R"json({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"big": {"paper": {"n": 100}, "quick": {"n": 10}}},
    "cases": {"slow": {"workload": "w", "variant": "serial", "replicates": 5}},
    "experiments": [
      {"name": "a", "title": "t", "figure": {"boxes": {"Slow": "slow@big[total]"}},
       "table": {"columns": {"All": "total"}, "rows": [{"label": "Mean", "measured": "mean(slow@big[$])"}]}},
      {"name": "b", "title": "t", "figure": {"curves": {"Growth": "slow@big[size]"}},
       "claims": [{"text": "It is odd.", "not_run": "Nothing here has it."}]}]})json";
  std::vector cases{timed("serial", 100, 0, 0, 0)};
  cases[0].total = summarise({20, 1, 3, 2, 4});
  cases[0].processes = {0, 0, 0, 0, 0};
  cases[0].series = {{"size", "step", {1, 2}, {7, 25}, {}}};
  const std::string page = render(cases, text);
  EXPECT_THAT(page, ::testing::ContainsRegex(
                        "Slow +\\| 5 +\\| 1.00 s +\\| 2.00 s +\\| 3.00 s +\\| 4.00 s +\\| 20.0 s"));
  EXPECT_THAT(page, ::testing::ContainsRegex("Mean +\\| measured +\\| 6 "));
  EXPECT_THAT(page, ::testing::ContainsRegex("Growth +\\| 7 +\\| 25"));
  EXPECT_THAT(page, HasSubstr("**not run**: It is odd.\n  - Why: Nothing here has it."));
  cases[0].series.clear();
  EXPECT_INPUT_ERROR(render(cases, text), "slow@big[size] is no series");
}

}  // namespace
}  // namespace reprise::test
