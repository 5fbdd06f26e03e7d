

#include "harness/results/json.hpp"

#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using Comparing = WithResults;

double score_of(const Json& comparison, int machine) {
  const Json& score = comparison["scores"][machine]["score"];
  return score.is_null() ? 0 : score.get<double>();
}

TEST_F(Comparing, GivesEachCaseARatioAndAVerdict) {
  Case once = timed_case("w", "once", 1);
  once.total = summarise({1});
  save("a.json", {timed_case("w", "slow", 1), timed_case("w", "same", 1), timed_case("w", "fast", 1), once});
  save("b.json",
       {timed_case("w", "slow", 3), timed_case("w", "same", 1.01), timed_case("w", "fast", 0.9),
        timed_case("w", "once", 5)},
       "", "def");
  const Json comparison = compared("a.json b.json");
  std::vector<std::string> verdicts;
  for (const Json& one : comparison["cases"]) verdicts.push_back(one["verdict"]);
  EXPECT_THAT(verdicts, ::testing::ElementsAre("slower", "same", "faster", "undecided"));
  EXPECT_DOUBLE_EQ(comparison["cases"][0]["ratio"], 3);
  EXPECT_LT(comparison["cases"][0]["low"], 3);
  EXPECT_GT(comparison["cases"][0]["high"], 3);
  EXPECT_EQ(comparison["build_differences"],
            Json::parse(R"([{"name": "commit", "values": ["abc", "def"]}])"));
}

TEST_F(Comparing, LeavesOutUnequalWorkWithTheReason) {
  std::vector<Case> cases;
  for (const char* variant : {"digest", "version", "size", "wrong", "absent"})
    cases.push_back(timed_case("w", variant, 1));
  save("a.json", cases);
  cases[0].input_digest = "d2";
  cases[1].workload_version = 2;
  cases[2].key.parameters.values["n"] = 9.0;
  cases[3] = failed_case("w", "wrong");
  cases.pop_back();
  save("b.json", cases);
  const Json comparison = compared("a.json b.json");
  EXPECT_TRUE(comparison["cases"].empty());
  std::map<std::string, std::string> reasons;
  for (const Json& one : comparison["left_out"]) reasons.emplace(one["variant"], one["reason"]);
  EXPECT_THAT(reasons["digest"], HasSubstr("the input differs"));
  EXPECT_THAT(reasons["version"], HasSubstr("version 1 on a, and 2 on b"));
  EXPECT_THAT(reasons["size"], HasSubstr("other parameters"));
  EXPECT_THAT(reasons["wrong"], HasSubstr("wrong on b"));
  EXPECT_THAT(reasons["absent"], HasSubstr("not run on b"));
}

TEST_F(Comparing, ScoresByWeightedBestTimesAndNotBySpeedup) {
  save("a.json", {timed_case("x", "serial", 5), timed_case("x", "fast", 1), timed_case("y", "fast", 1)});
  save("b.json",
       {timed_case("x", "serial", 500), timed_case("x", "fast", 1), timed_case("y", "fast", 1.0 / 16)});
  EXPECT_NEAR(score_of(compared("a.json b.json"), 1), 4, 1e-9);
  EXPECT_NEAR(score_of(compared("a.json b.json --weight y=3"), 1), 8, 1e-9);
  EXPECT_NEAR(score_of(compared("a.json b.json --weight Y=0"), 1), 1, 1e-9);
  expect_refusal(reprise("compare a.json b.json --weight z=2"), "--weight z");
  expect_refusal(reprise("compare a.json b.json --weight y=-1"), "from 0");
  expect_refusal(reprise("compare a.json"), "two results");
}

TEST_F(Comparing, NeverRaisesAScoreForAFailedOrMissingCase) {
  const std::vector whole{timed_case("x", "plain", 4), timed_case("x", "fast", 2),
                          timed_case("y", "fast", 100)};
  save("a.json", whole);
  for (std::size_t k = 0; k < whole.size(); ++k) {
    std::vector cases = whole;
    cases[k] = failed_case(whole[k].key.workload, whole[k].key.variant);
    save("failed.json", cases);
    cases.erase(cases.begin() + static_cast<int>(k));
    save("missing.json", cases);
    const Json comparison = compared("a.json failed.json missing.json");
    EXPECT_LE(score_of(comparison, 1), score_of(comparison, 0));
    EXPECT_LE(score_of(comparison, 2), score_of(comparison, 0));
    EXPECT_LE(score_of(compared("failed.json failed.json"), 1), score_of(comparison, 0));
  }
}

TEST_F(Comparing, PricesJobsAndNeverCountsAnUnreadCounterAsZero) {
  Case whole_node = timed_case("w", "v", 1);
  whole_node.sustained = {.jobs_per_s = 10, .gpu_j = 36};
  save("a.json", {whole_node});
  save("b.json", {timed_case("w", "v", 2)});
  // 8766 hours are a year, so each machine costs 1 an hour.
  write_text_file(
      file("p.json"),
      "\xef\xbb\xbf{\"price_per_kwh\": 0.5, // A comment\r\n\"machines\": {"
      R"("A": {"price": 17532, "lifetime_years": 2}, "b.json": {"price": 8766, "lifetime_years": 1}}})");
  const Json best = compared("a.json b.json --prices p.json")["problems"][0]["best"];
  EXPECT_DOUBLE_EQ(best[0]["economy"]["jobs_per_hour"], 36000);
  EXPECT_DOUBLE_EQ(best[0]["economy"]["wh_per_thousand"], 10);
  EXPECT_NEAR(best[0]["economy"]["cost_per_thousand"], 1.0 / 36 + 0.005, 1e-12);
  EXPECT_TRUE(best[1]["economy"]["wh_per_thousand"].is_null());
  EXPECT_NEAR(best[1]["economy"]["cost_per_thousand"], 1000.0 / 1800, 1e-12);
  EXPECT_THAT(reprise("compare a.json b.json --prices p.json").out,
              ::testing::ContainsRegex("not measured.*without power"));
}

TEST_F(Comparing, NeverRanksSustainedRunsOfDifferentMethods) {
  Case older = timed_case("w", "v", 1);
  older.sustained = {.jobs_per_s = 10};
  Case newer = timed_case("w", "u", 1);
  newer.sustained = {
      .jobs_per_s = 5, .method = SustainMethod::Command, .limit = NodeLimit::Link, .latency_p99_s = 3};
  save("a.json", {older});
  save("b.json", {older, newer});
  const Json best = compared("a.json b.json")["problems"][0]["best"];
  EXPECT_EQ(best[0]["economy"]["method"], "one-at-a-time");
  EXPECT_EQ(best[0]["economy"]["comparable"], false);
  EXPECT_EQ(best[1]["economy"]["variant"], "u");
  EXPECT_EQ(best[1]["economy"]["comparable"], true);
  EXPECT_EQ(best[1]["economy"]["limit"], "link");
  EXPECT_EQ(best[1]["economy"]["latency_p99_s"], 3);
  EXPECT_THAT(reprise("compare a.json b.json").out,
              ::testing::ContainsRegex("from files to files.*not comparable.*one job at a time"));
  EXPECT_EQ(compared("a.json a.json")["problems"][0]["best"][0]["economy"]["comparable"], true);
}

TEST_F(Comparing, NamesTheKeyOfAMistakeInThePrices) {
  save("a.json", {timed_case("w", "v", 1)});
  save("b.json", {timed_case("w", "v", 1)});
  for (const auto& [entry, cause] : std::map<std::string, std::string>{
           {R"("price": 1, "lifetime_yeras": 1)", "p.json: machines.a: unknown key \"lifetime_yeras\""},
           {R"("price": "1,000", "lifetime_years": 1)", "machines.a.price: is \"1,000\""},
           {R"("price": 1, "lifetime_years": 0)", "lifetime_years: is 0, but must be above 0"},
           {R"("price": 1, "price": 2)", "given twice"},
           {R"("price": 1, "lifetime_years": 1)", "\"b\" is missing"}}) {
    write_text_file(file("p.json"), R"({"price_per_kwh": 1, "machines": {"a": {)" + entry + "}}}");
    expect_refusal(reprise("compare a.json b.json --prices p.json"), cause);
  }
}

TEST_F(Comparing, SaysBeforeAnyTableThatNothingIsComparable) {
  save("a.json", {timed_case("w", "v", 1)});
  save("b.json", {timed_case("other", "v", 1)});
  save("c.json", {timed_case("w", "v", 2)});
  const std::string text = reprise("compare a.json b.json").out;
  EXPECT_THAT(text.substr(0, text.find('|')), HasSubstr("No case did the same work"));
  EXPECT_THAT(reprise("compare a.json c.json").out, ::testing::Not(HasSubstr("No case did")));
}

TEST_F(Comparing, RefusesATruncatedOrNewerResultByName) {
  save("a.json", {timed_case("w", "v", 1)});
  const std::string text = read_text_file(file("a.json"));
  write_text_file(file("cut.json"), text.substr(0, text.size() / 2));
  write_text_file(file("new.json"), R"({"schema": 2})");
  write_text_file(file("spec.json"), R"({"limits": []})");
  for (const std::string command : {"compare", "report", "accept spec.json"}) {
    expect_refusal(reprise(command + " a.json cut.json"), "cut.json: not valid JSON");
    expect_refusal(reprise(command + " a.json new.json"), "new.json: has schema 2");
  }
}

using Scoring = WithResults;

TEST_F(Scoring, RestsOnSustainedRatesWhereAllHaveThem) {
  save("a.json", {sustained_case("x", 10, NodeLimit::Files)});
  save("b.json", {sustained_case("x", 40), timed_case("extra", "v", 100)});
  save("c.json", {timed_case("x", "v", 0.5)});
  const Json scores = compared("a.json b.json")["scores"];
  EXPECT_NEAR(scores[0]["score"], 10, 1e-9);
  EXPECT_NEAR(scores[1]["relative"], 4, 1e-9);
  EXPECT_NEAR(scores[0]["high"], 10 * std::exp(0.05), 1e-9);
  EXPECT_EQ(scores[0]["shares"]["files"], 1);
  EXPECT_NEAR(compared("b.json a.json c.json")["scores"][2]["relative"], 2, 1e-9);
  save("gpu.json", {staged_case({{"upload", 0.9}, {"sum", 0.1}})});
  EXPECT_THAT(reprise("compare gpu.json gpu.json").out, HasSubstr("link 90%, GPU 10%"));
}

}  // namespace
}  // namespace reprise::test
