// Tests what a report says beside a verdict: premises, causes, sweeps, clocks, departures and floors.
#include "tests/reports/helpers.hpp"
#include "tests/reports/paper_helpers.hpp"

namespace reprise::test {
namespace {

class Explanations : public WithResults {
 protected:
  // The claim is that `fast` is twice as fast, with `more` keys.
  void write_paper(const std::string& more) const {
    write_text_file(file("p.json"), R"({"field": "f", "citation": "c", "hardware": "h",
      "departures": {"always": {"label": "l", "text": "We differ."},
                     "old": {"label": "m", "text": "This result is old.", "unless": "fast@big[b]"}},
      "data_sheets": [{"name": "CPU", "processor": "cpu", "source": "Its sheet.", "cores": 4, "bytes_per_s": 1e9, "fp32_flops": 4}],
      "work": [{"workload": "w", "steps": ["a"], "operations": "$[n] / 100"}],
      "sizes": {"big": {"paper": {"n": 100}, "quick": {"n": 10}}},
      "cases": {"slow": {"workload": "w", "variant": "serial"}, "fast": {"workload": "w", "variant": "cuda"}},
      "experiments": [{"name": "e", "title": "t",
        "table": {"columns": {"All": "total", "Part": "a"},
                  "rows": [{"label": "Half", "unit": "ms", "published": ["10000", "2000"], "measured": "slow@big[$] / 2"}]},
        "claims": [{"text": "It doubles.", "meaning": "the speedup", "unit": "x", "published": 2,
                    "measure": "slow@big[total] / fast@big[total]")" +
                                        more + "}]}]}");
  }

  [[nodiscard]] Json claim_with(const std::string& more) const {
    write_paper(more);
    save("r.json", cases);
    const Outcome outcome = reprise("report r.json --paper p.json --json");
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    return Json::parse(outcome.out).at("claims").at(0);
  }

  std::vector<Case> cases{timed("serial", 100, 8, 4, 3), timed("cuda", 100, 1, 0.5, 0.25)};
};

TEST_F(Explanations, TheJsonHasTheVerdictAndItsInterval) {
  const Json claim = claim_with("");
  EXPECT_EQ(claim["paper"], "f");
  EXPECT_EQ(claim["text"], "It doubles.");
  EXPECT_EQ(claim["verdict"], "larger");
  for (const char* key : {"measured", "low", "high"}) EXPECT_NEAR(claim[key].get<double>(), 8, 1e-9);
  EXPECT_EQ(claim["published_ruled_out"], true);
  expect_refusal(reprise("report r.json --json --out r.html"), "standard output");
}

TEST_F(Explanations, ACauseIsGivenOnlyIfItsTestPassesHere) {
  const auto reason = [&](const char* verdict, double at_least) {
    return claim_with(fmt::format(
        R"(, "causes": [{{"explains": ["{}"], "text": "Part b shrank.", "meaning": "its gain",
                                      "measure": "slow@big[b] / fast@big[b]", "unit": "x", "at_least": {}}}])",
        verdict, at_least))["reason"]
        .get<std::string>();
  };
  EXPECT_EQ(reason("larger", 10), "Part b shrank. Measured as its gain: 12x.");
  EXPECT_THAT(reason("larger", 20), HasSubstr("The cause is unknown"));
  EXPECT_THAT(reason("smaller", 10), HasSubstr("The cause is unknown"));
}

TEST_F(Explanations, AFailedPremiseMakesTheClaimMoot) {
  const auto with_premise = [&](double at_least) {
    return claim_with(fmt::format(
        R"(, "premise": {{"text": "It is large.", "meaning": "n", "measure": "slow@big[n]", "at_least": {}}})",
        at_least));
  };
  EXPECT_EQ(with_premise(50)["verdict"], "larger");
  EXPECT_EQ(with_premise(500)["verdict"], "moot");
  EXPECT_THAT(with_premise(500)["reason"].get<std::string>(),
              HasSubstr("Measured as n: 100. It needs at least 500."));
}

TEST_F(Explanations, ASweepSaysWhereTheVerdictFlips) {
  for (const double units : {1, 2, 4}) {
    cases.push_back(timed("cuda", 100, 8 / units, 1, 1));
    cases.back().key.parameters.values["units"] = units;
  }
  const Json sweep = claim_with(
      R"(, "sweeps": [{"over": "units", "set": "units", "cases": ["fast"], "values": [1, 2, 3, 4]}])")
      ["sweeps"][0];
  EXPECT_EQ(sweep["flips"],
            "The verdict flips from vanished (1) to reproduced (2), and from reproduced (2) to larger (4).");
  EXPECT_EQ(sweep["points"][2]["verdict"], "not run");
}

TEST_F(Explanations, APremiseIsJudgedAtEachPointOfASweep) {
  for (const double units : {1, 4}) {
    cases.push_back(timed("cuda", 100, 4, units, 1));
    cases.back().key.parameters.values["units"] = units;
  }
  const Json claim =
      claim_with(R"(, "premise": {"text": "t", "meaning": "m", "measure": "fast@big[a]", "at_least": 2},
      "sweeps": [{"over": "units", "set": "units", "cases": ["fast"], "values": [1, 4]}])");
  EXPECT_EQ(claim["verdict"], "moot");
  EXPECT_EQ(claim["sweeps"][0]["flips"], "The verdict flips from moot (1) to reproduced (4).");
}

TEST_F(Explanations, AVerdictMustBeTrueOfEveryReadingOfThePaper) {
  const auto with_reading = [&](const char* other) {
    return claim_with(fmt::format(
        R"(, "sweeps": [{{"over": "o", "ambiguous": true, "points": {{"other": "{}"}}}}])", other));
  };
  EXPECT_EQ(with_reading("slow@big[b] / fast@big[b]")["verdict"], "larger");
  const Json split = with_reading("slow@big[a-b] / fast@big[total]");
  EXPECT_EQ(split["verdict"], "inconclusive");
  EXPECT_NEAR(split["low"].get<double>(), 1, 1e-9);
  EXPECT_THAT(split["reason"].get<std::string>(), HasSubstr("more than one way"));
}

TEST_F(Explanations, SayWhichReadingsAndPointsAreOpen) {
  const Json report = Json::parse(
      reprise("report --json", {source_folder() / "results/papers/repeat/h200-second-host.json"}).out);
  std::map<std::string, Json> claims;
  for (const Json& claim : report["claims"]) claims[claim["text"]] = claim;
  EXPECT_THAT(claims["CUDA-HOTPANTS comes second at every size."]["reason"].get<std::string>(),
              HasSubstr("'reversed' (counted, on the cold clock) or 'inconclusive' (left out"));
  EXPECT_THAT(claims["P-HOTPANTS is the fastest at every size."]["sweeps"][1]["flips"].get<std::string>(),
              HasSubstr("It is inconclusive at: 1K."));
}

TEST_F(Explanations, BothClocksAreGiven) {
  cases[0].cold = summarise({8, 8}, std::vector{0, 1});
  cases[1].cold = summarise({4, 4}, std::vector{0, 1});
  const Json claim = claim_with("");
  EXPECT_EQ(claim["clock"], "warm");
  EXPECT_EQ(claim["other_clock"]["clock"], "cold");
  EXPECT_EQ(claim["other_clock"]["verdict"], "reproduced");
  cases[1].cold.reset();
  cases[1].setup_s = 1;
  EXPECT_EQ(claim_with("")["other_clock"]["measured"], 4)
      << "a result of the first release has no cold times";
}

TEST_F(Explanations, ADepartureMayApplyOnlyToSomeResults) {
  const std::string both = R"(, "departures": ["always", "old"])";
  EXPECT_EQ(claim_with(both)["departures"], Json({"We differ."}));
  cases[1].stages.pop_back();
  EXPECT_EQ(claim_with(both)["departures"].size(), 2);
}

TEST_F(Explanations, EachTimeIsSetAgainstItsOwnMachinesFloor) {
  write_paper("");
  cases[0].work = {.operations = 5, .stages = {"a", "b"}};
  write_result(file("r.json"),
               {.machine = {.name = "this",
                            .ceilings = {.host = {.threads = 2, .read_bytes_per_s = 1, .fp32_flops = 20}}},
                .cases = cases});
  // One core of the paper's does 1 operation a second, and one of ours 10. The job has 5, of which stage a
  // has 1.
  const std::string text = reprise("report r.json --paper p.json --format markdown").out;
  EXPECT_THAT(text, ::testing::ContainsRegex("published +\\| 25.0% +\\| 25.0% "));
  EXPECT_THAT(text, ::testing::ContainsRegex("measured on this +\\| 6.[23]% +\\| 2.5% "));
}

TEST_F(Explanations, TheFirstReleasesResultIsJudgedWithItsDeparture) {
  const Path stored = source_folder() / "results/papers/h100-pcasift.json";
  const Json claims = Json::parse(reprise("report --json", {stored}).out).at("claims");
  const auto descriptors = std::ranges::find_if(claims, [](const Json& claim) {
    return claim["text"].get<std::string>().starts_with("The GPU makes the descriptors");
  });
  ASSERT_NE(descriptors, claims.end());
  EXPECT_EQ((*descriptors)["verdict"], "larger");
  EXPECT_THAT((*descriptors)["departures"].dump(), HasSubstr("one product of matrices for the whole image"));
}

}  // namespace
}  // namespace reprise::test
