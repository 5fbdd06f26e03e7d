// Runs `reprise reproduce` as a user does.
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using Reproduce = InFolder;
using ::testing::ElementsAre;
using ::testing::Not;
using ::testing::UnorderedElementsAre;

TEST_F(Reproduce, GivesTablesButNoVerdictsAtTheQuickSizes) {
  const Outcome outcome = reprise("reproduce subtraction-table-1 subtraction-table-2 --quick --samples 1");
  ASSERT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out, HasSubstr("results/papers/h200.json"));
  EXPECT_THAT(outcome.out, HasSubstr("The report is reproduction/report.html"));
  EXPECT_THAT(outcome.err, ::testing::ContainsRegex("\\[#+ *\\] about [0-9]+ s left"));
  const std::string tables = read_text_file(file("reproduction/tables.md"));
  EXPECT_THAT(tables, HasSubstr("7.96 s"));
  EXPECT_THAT(tables, Not(::testing::ContainsRegex("not run|reproduced|inconclusive|larger")));
  EXPECT_EQ(read_result(file("reproduction/result.json")).cases.at(0).previews.size(), 3);
  const Json report = Json::parse(reprise("report reproduction/result.json --json").out);
  EXPECT_TRUE(report.at("claims").empty());
  EXPECT_THAT(report.at("notes").at(0).get<std::string>(), HasSubstr("give no verdicts"));
}

TEST_F(Reproduce, UsesThePapersThreadsAsFarAsTheRunHasThem) {
  write_text_file(file("mine.json"), R"({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"s": {"paper": {"width": 90, "height": 70}, "quick": {}}},
    "cases": {"theirs": {"workload": "convolution", "variant": "openmp", "threads": 3},
              "ours": {"workload": "convolution", "variant": "cpu-tuned"}},
    "experiments": [{"name": "e", "title": "t", "claims": [
      {"text": "It has three threads.", "meaning": "m", "measure": "theirs@s[threads] + 0 * ours@s[threads]", "published": 3,
       "sweeps": [{"over": "threads", "set": "threads", "cases": ["theirs"], "values": [1, 4]}]}]}]})");
  const auto threads_with = [&](const std::string& most) {
    const Outcome outcome = reprise("reproduce mine.json --samples 1 --threads " + most);
    EXPECT_THAT(outcome.out, HasSubstr("It has three threads.")) << outcome.err;
    std::vector<int> threads;
    for (const Case& one : read_result(file("reproduction/result.json")).cases)
      threads.push_back(one.key.threads);
    return threads;
  };
  const auto claim = [&] {
    return Json::parse(reprise("report reproduction/result.json --paper mine.json --json").out)
        .at("claims")
        .at(0);
  };
  EXPECT_THAT(threads_with("5"), UnorderedElementsAre(3, 5, 1, 4));
  EXPECT_EQ(claim()["verdict"], "reproduced");
  EXPECT_TRUE(claim()["departures"].empty());
  EXPECT_THAT(threads_with("2"), UnorderedElementsAre(2, 2, 1));
  EXPECT_EQ(claim()["departures"][0], "It was measured with 2 threads, where the paper had 3.");
  EXPECT_EQ(claim()["sweeps"][0]["points"][1]["verdict"], "not run");
}

TEST_F(Reproduce, FindsAMisspeltQuantityOfASweepAtTheQuickSizes) {
  write_text_file(file("mine.json"), R"({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"s": {"paper": {}, "quick": {"width": 90, "height": 70}}},
    "cases": {"c": {"workload": "convolution", "variant": "openmp"}},
    "experiments": [{"name": "e", "title": "t", "claims": [
      {"text": "t", "meaning": "m", "measure": "c@s[total]", "published": 3,
       "sweeps": [{"over": "o", "set": "threads", "cases": ["c"], "values": [1], "measure": "c@s[totl]"}]}]}]})");
  const Outcome outcome = reprise("reproduce mine.json --quick --samples 1");
  EXPECT_EQ(outcome.status, 2);
  EXPECT_THAT(outcome.err, HasSubstr("convolution openmp has no stage, metric or parameter 'totl'"));
}

TEST_F(Reproduce, LaunchesAgainOnlyWhileAVerdictIsOpen) {
  // One launch cannot tell that a stage's share of 1 is above 0.8, but several can. A time that is
  // divided by 0 stays open however many launches there are. A time over itself is far from the third limit.
  write_text_file(file("mine.json"), R"({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"s": {"paper": {"width": 200, "height": 150}, "quick": {}}},
    "cases": {"close": {"workload": "convolution", "variant": "openmp"},
              "tied": {"workload": "convolution", "variant": "cpu-tuned"},
              "clear": {"workload": "convolution", "variant": "serial"}},
    "experiments": [{"name": "e", "title": "t", "claims": [
      {"text": "a", "meaning": "m", "measure": "close@s[convolve] / close@s[total]", "at_least": 0.8},
      {"text": "b", "meaning": "m", "measure": "1 / (tied@s[total] - tied@s[total]) * 1", "at_least": 1},
      {"text": "c", "meaning": "m", "measure": "clear@s[total] / clear@s[total]", "at_least": 0.1}]}]})");
  const auto launches_after = [&](const std::string& options) {
    EXPECT_EQ(reprise("reproduce mine.json --samples 1 " + options).status, 0);
    std::vector<int> launches;
    for (const Case& one : read_result(file("reproduction/result.json")).cases)
      launches.push_back(one.processes.back() + 1);
    return launches;
  };
  EXPECT_THAT(launches_after(""), UnorderedElementsAre(1, 3, 5));
  EXPECT_THAT(launches_after("--launches 2"), ElementsAre(2, 2, 2));
  EXPECT_THAT(launches_after("--launches 1"), ElementsAre(1, 1, 1));
  EXPECT_THAT(launches_after("--resume"), UnorderedElementsAre(1, 3, 5));
  write_text_file(file("reproduction/tables.md"), "# Author: Title\n\n- Published on: h\n");
  EXPECT_EQ(reprise("reproduce mine.json --resume").status, 0) << "the first release began its tables so";
  write_text_file(file("reproduction/tables.md"), "My own tables");
  expect_refusal(reprise("reproduce mine.json"), "left as it is");
}

TEST_F(Reproduce, TellsApartCasesThatDifferInADefault) {
  write_text_file(file("mine.json"), R"({"field": "f", "citation": "c", "hardware": "h",
    "sizes": {"s": {"paper": {"width": 90, "height": 70}, "quick": {}}},
    "cases": {"narrow": {"workload": "convolution", "variant": "serial", "parameters": {"kernel_width": 3}},
              "usual": {"workload": "convolution", "variant": "serial"}},
    "experiments": [{"name": "e", "title": "t", "table": {"columns": {"A": "narrow", "B": "usual"},
                     "rows": [{"label": "Width", "measured": "$@s[kernel_width]"}]}}]})");
  ASSERT_EQ(reprise("reproduce mine.json --samples 1 --launches 1").status, 0);
  EXPECT_THAT(read_text_file(file("reproduction/tables.md")),
              ::testing::ContainsRegex("measured +\\| 3 +\\| 21 "));
}

}  // namespace
}  // namespace reprise::test
