#include <functional>
#include <random>

#include "reports/compare/steps.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

class Histories : public WithResults {
 protected:
  // The files' names run against the dates. The stage "sum" is half as slow again from the fifth run on.
  void save_runs(int count, const std::function<void(int, Result&)>& change = [](int, Result&) {}) {
    std::filesystem::remove_all(file("runs"));
    make_folder(file("runs"));
    for (int k = 0; k < count; ++k) {
      Result result{.build = {.commit = fmt::format("c{}", k + 1), .executable = std::to_string(k)},
                    .machine = {.name = "box", .gpus = {{.driver = "570", .uuid = "GPU-1"}}},
                    .cases = {staged_case({{"upload", 0.1}, {"sum", k < 4 ? 0.002 : 0.003}})},
                    .started = fmt::format("20{:02}-01-01T00:00:00Z", k + 10)};
      change(k, result);
      write_result(file(fmt::format("runs/{}.json", 900 - k)), result);
    }
  }

  Json steps() {
    return Json::parse(reprise("report runs --json").out).at("history").at("cases").at(0).at("steps");
  }
  std::string page(const std::string& options = "") {
    return reprise("report runs --format markdown" + options).out;
  }
};

TEST_F(Histories, PutAStepDownToItsCommit) {
  for (const int count : {6, 10, 40}) {
    save_runs(count);
    const Json found = steps();
    ASSERT_EQ(found.size(), 1) << count;
    EXPECT_EQ(found[0]["runs"], Json::parse("[3, 4]"));
    EXPECT_EQ(found[0]["times"][0]["name"], "sum");
    EXPECT_NEAR(found[0]["times"][0]["ratio"], 1.5, 1e-9);
    EXPECT_EQ(found[0]["cause"], "It came with commit c5 (after c4).");
    EXPECT_THAT(page(), HasSubstr("the stage 'sum' takes 1.50 times as long"));
    const Json comparison = compared("runs");
    EXPECT_EQ(comparison["history"]["cases"][0]["steps"], found);
    EXPECT_EQ(comparison["machines"][0]["file"], "900.json");
  }
  EXPECT_THAT(reprise("report runs").out, HasSubstr("markers"));
}

TEST_F(Histories, PutAStepDownToADriverOrSayThatNothingChanged) {
  const auto one_build = [](int /*run*/, Result& result) { result.build = {.commit = "c"}; };
  const auto new_driver = [](int run, Result& result) {
    result.machine.gpus[0].driver = run < 4 ? "570" : "580";
  };
  save_runs(10, one_build);
  EXPECT_THAT(steps()[0]["cause"].get<std::string>(), HasSubstr("Nothing that the results record changed"));
  save_runs(10, [&](int run, Result& result) {
    one_build(run, result);
    new_driver(run, result);
  });
  EXPECT_EQ(steps()[0]["cause"], "It came with the GPU driver going from 570 to 580.");
  save_runs(10, new_driver);
  EXPECT_THAT(steps()[0]["cause"].get<std::string>(), HasSubstr("c5 (after c4), and with the GPU driver"));
}

TEST_F(Histories, SpanAFailedRunAndNameIt) {
  save_runs(10, [](int run, Result& result) {
    if (run == 4) result.cases = {failed_case("w", "v")};
  });
  write_text_file(file("runs/cut.json"), R"({"schema": 1, "bu)");
  EXPECT_EQ(steps()[0]["cause"], "It came with commit c6 (after c4).");
  EXPECT_THAT(page(), HasSubstr("In run 5 (896.json, 2014-01-01), w v n=8 has the status wrong"));
  EXPECT_THAT(page(), HasSubstr("cut.json"));
}

TEST_F(Histories, PutAStepDownToANote) {
  save_runs(10, [](int run, Result& result) {
    result.build = {.commit = "c"};
    if (run >= 4) result.cases[0].notes = {"the GPU was throttled"};
  });
  EXPECT_EQ(steps()[0]["cause"], "It came with the note that the GPU was throttled.");
}

TEST_F(Histories, SayWhatBecameOfACaseThatEnds) {
  save_runs(10, [](int run, Result& result) {
    if (run >= 4) result.cases[0].key.parameters.values["tile"] = 32.0;
  });
  EXPECT_THAT(
      page(),
      HasSubstr(
          "From run 5 on, it has tile=32, and so starts a new series. The stage 'sum' takes 1.50 times"));
  save_runs(10, [](int run, Result& result) {
    if (run < 4) return;
    result.machine.gpus.clear();
    result.cases[0].status = Status::Skipped;
    result.cases[0].reason = "no GPU";
  });
  EXPECT_THAT(
      page(),
      HasSubstr("It has no time from run 5 on. In the latest run it has the status skipped: no GPU."));
}

TEST_F(Histories, SayThatATimeGoesBackAndForth) {
  save_runs(12,
            [](int run, Result& result) { result.cases = {staged_case({{"sum", run / 4 == 1 ? 1.5 : 1}})}; });
  const Json found = steps();
  ASSERT_EQ(found.size(), 2);
  for (const Json& step : found) EXPECT_THAT(step["cause"].get<std::string>(), HasSubstr("back and forth"));
}

TEST_F(Histories, DoNotBlameCommitsForADrift) {
  save_runs(60, [](int run, Result& result) { result.cases = {staged_case({{"sum", 1 + 0.005 * run}})}; });
  const Json found = steps();
  ASSERT_GE(found.size(), 3);
  for (const Json& step : found) EXPECT_THAT(step["cause"].get<std::string>(), HasSubstr("slow drift"));
}

TEST_F(Histories, AreToldFromClusters) {
  const auto is_cluster = [&](const std::string& options = "") {
    return page(options).find("The history of") == std::string::npos;
  };
  save_runs(10);
  EXPECT_TRUE(is_cluster(" --cluster"));
  save_runs(10, [](int run, Result& result) {
    result.machine.name = fmt::format("runner {}", run);
    result.machine.gpus[0].uuid = result.machine.name;
  });
  EXPECT_FALSE(is_cluster());
  for (const bool shares_label : {true, false}) {
    save_runs(10, [&](int node, Result& result) {
      result.build = {.commit = node < 8 ? "c" : "d"};
      result.machine.gpus[0].uuid = fmt::format("GPU-{}", node);
      if (!shares_label) result.machine.name = fmt::format("node{}", node);
    });
    EXPECT_TRUE(is_cluster());
    EXPECT_FALSE(is_cluster(" --history"));
    EXPECT_THAT(page(), HasSubstr("--history"));
  }
}

std::vector<TimeLevel> levels_of(std::mt19937& random, int runs, double deviation,
                                 const std::function<double(int)>& truth) {
  std::normal_distribution<double> noise(0, deviation);
  std::vector<NoisyTime> series(runs);
  for (int k = 0; k < runs; ++k) series[k] = {truth(k) * std::exp(noise(random)), 0.035, 0.035};
  return find_levels(series);
}

// The noise between runs is over what their own margins say, so only the series' scatter can show it.
TEST(Steps, AreRareInNoiseAndFoundWhereTheyAre) {
  std::mt19937 random(1);
  int false_steps = 0;
  int found = 0;
  for (int trial = 0; trial < 200; ++trial) {
    false_steps += levels_of(random, 60, 0.04, [](int /*run*/) { return 1.0; }).size() > 1 ? 1 : 0;
    const auto levels =
        levels_of(random, 60, 0.04, [](int run) { return run < 20 ? 1.0 : (run < 45 ? 1.3 : 0.9); });
    found += levels.size() == 3 && levels[1].first == 20 && levels[2].first == 45 ? 1 : 0;
  }
  EXPECT_LE(false_steps, 6);
  EXPECT_GE(found, 185);
}

TEST(Steps, IncludeOneBadRunThatIsUndone) {
  std::mt19937 random(1);
  const auto levels = levels_of(random, 100000, 0.001, [](int run) { return run == 7 ? 2.0 : 1.0; });
  ASSERT_EQ(levels.size(), 3);
  EXPECT_EQ(levels[1].first, 7);
  EXPECT_EQ(levels[1].count, 1);
}

}  // namespace
}  // namespace reprise::test
