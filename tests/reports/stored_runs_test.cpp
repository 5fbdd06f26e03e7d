// Judges the full runs that the project stores, so that a change to a claim or to the verdicts meets real
// times.
#include "harness/results/json.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

class StoredRuns : public WithResults {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(first)) SKIP_BECAUSE("needs the checkout that it was built from");
  }

  Json claims_of(const Path& run) { return Json::parse(reprise("report --json", {run}).out).at("claims"); }

  const Path first = source_folder() / "results/papers/h200.json";
  const Path second = source_folder() / "results/papers/repeat/h200-second-host.json";
};

TEST_F(StoredRuns, OfTwoHostsDifferOnlyWhereOneIsInconclusive) {
  const std::array claims{claims_of(first), claims_of(second)};
  ASSERT_EQ(claims[0].size(), claims[1].size());
  int differing = 0;
  for (std::size_t k = 0; k < claims[0].size(); ++k) {
    const std::array<std::string, 2> verdicts{claims[0][k]["verdict"], claims[1][k]["verdict"]};
    if (verdicts[0] == verdicts[1]) continue;
    ++differing;
    EXPECT_THAT(verdicts, ::testing::Contains("inconclusive")) << claims[0][k]["text"];
  }
  EXPECT_EQ(differing, 2) << "docs/verdicts.md lists them";
}

TEST_F(StoredRuns, ExplainAClaimByCountersWhereTheyAreKept) {
  const auto reason_in = [&](const Path& run) {
    for (const Json& claim : claims_of(run)) {
      if (claim["text"] == "Swapping the threads' coordinates costs 30 to 40%.")
        return claim["reason"].get<std::string>();
    }
    return std::string();
  };
  EXPECT_THAT(reason_in(first), HasSubstr("by Nsight Compute: 1.54x"));
  EXPECT_THAT(reason_in(second), ::testing::Not(HasSubstr("by Nsight Compute")));
  EXPECT_THAT(reprise("report --format markdown", {first}).out,
              ::testing::ContainsRegex(R"(bank conflicts +\| 186 million +\| 121 million)"));
}

TEST_F(StoredRuns, TestEveryClaimButTheOneAboutOpenAcc) {
  for (const Path& run : {first, second}) {
    std::vector<std::string> untested;
    for (const Json& claim : claims_of(run)) {
      if (claim["verdict"] == "not run") untested.push_back(claim["text"]);
    }
    EXPECT_THAT(untested, ::testing::ElementsAre(HasSubstr("OpenACC"))) << run;
  }
}

}  // namespace
}  // namespace reprise::test
