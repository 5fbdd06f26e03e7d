// Comparisons by stage, and the gate.
#include <random>

#include "reports/compare/ratio.hpp"
#include "support/text.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

class Regressions : public WithResults {
 protected:
  Json one_case(const Case& before, const Case& after) {
    save("old.json", {before});
    save("new.json", {after});
    return compared("old.json new.json")["cases"].at(0);
  }

  Outcome gate(const std::string& percent) {
    return reprise("compare old.json new.json --fail-slower " + percent);
  }

  const Case usual = staged_case({{"upload", 0.099}, {"sum", 0.001}});
};

TEST_F(Regressions, FindAKernelThatTheTotalHides) {
  const Json found = one_case(usual, staged_case({{"upload", 0.099}, {"sum", 0.002}}));
  EXPECT_EQ(found["verdict"], "same");
  EXPECT_EQ(found["stages"][0]["verdict"], "same");
  EXPECT_EQ(found["stages"][1]["name"], "sum");
  EXPECT_EQ(found["stages"][1]["verdict"], "slower");
  EXPECT_DOUBLE_EQ(found["stages"][1]["ratio"], 2);
  EXPECT_EQ(found["explanation"],
            "The stage 'sum' takes 2.00 times as long, but 99% of the job is 'upload'.");
  EXPECT_EQ(reprise("compare old.json new.json").status, 0);
  const Outcome failed = gate("5%");
  EXPECT_EQ(failed.status, 1);
  EXPECT_THAT(failed.err, HasSubstr("the stage 'sum' takes 2.00 times as long"));
  EXPECT_EQ(gate("100").status, 0);
  EXPECT_EQ(reprise("compare new.json old.json --fail-slower 0").status, 0);
  for (const char* wrong : {"-1", "five", "nan", "5%%"}) expect_refusal(gate(wrong), "--fail-slower");
}

TEST_F(Regressions, ExplainEachOutcome) {
  const auto sentence = [&](const std::vector<std::pair<std::string, double>>& stages) {
    return one_case(staged_case({{"a", 1}, {"b", 1}, {"c", 1}}), staged_case(stages))["explanation"];
  };
  EXPECT_EQ(sentence({{"a", 1}, {"b", 1}, {"c", 1}}), "The totals agree, and no stage is seen to differ.");
  EXPECT_EQ(sentence({{"a", 1}, {"b", 4}, {"c", 1}}),
            "The job takes 2.00 times as long, because 'b' takes 4.00 times as long.");
  EXPECT_EQ(
      sentence({{"a", 0.25}, {"b", 0.5}, {"c", 1}}),
      "The job is 1.71 times as fast, because 'a' is 4.00 times as fast, and 'b' is 2.00 times as fast.");
  EXPECT_EQ(sentence({{"a", 1.51}, {"b", 0.5}, {"c", 1}}),
            "The stage 'a' takes 1.51 times as long, but 'b' is 2.00 times as fast, which offsets it.");
  EXPECT_EQ(sentence({{"a", 1}, {"b", 1}, {"c", 1}, {"d", 3}}),
            "The job takes 2.00 times as long, because 'd' is new.");
  EXPECT_EQ(sentence({{"a", 1}, {"b", 1}}), "The job is 1.50 times as fast, because 'c' is gone.");

  EXPECT_EQ(sentence({{"a", 1}, {"b", 1}, {"renamed", 4}}),
            "The job takes 2.00 times as long, because 'renamed' is new, although 'c' is gone.");

  Case idle = usual;
  idle.total = timed_case("w", "v", 0.2).total;
  EXPECT_EQ(one_case(usual, idle)["explanation"],
            "The job takes 2.00 times as long, but none of its stages accounts for that.");
}

TEST_F(Regressions, AreNeverRuledOutByNoisyTimes) {
  Case noisy = timed_case("w", "v", 1);
  noisy.total = summarise({0.9, 1, 1.1, 1.2, 1.3, 1.5, 1.7});
  EXPECT_EQ(one_case(timed_case("w", "v", 1), noisy)["verdict"], "undecided");
  const Outcome outcome = gate("5");
  EXPECT_EQ(outcome.status, 0);
  EXPECT_THAT(outcome.err, HasSubstr("Not judged: w v on new: the total takes 1.20 times as long"));
  EXPECT_THAT(outcome.err, HasSubstr("In 1 of 1 cases, noise could hide"));
}

TEST_F(Regressions, AFailedCaseAlwaysFails) {
  save("old.json", {usual, timed_case("w", "other", 1)});
  save("new.json", {usual, failed_case("w", "other")});
  for (const std::string options :
       {"", " --json", " --format samples", " --fail-slower 50 --out page.html"}) {
    const Outcome outcome = reprise("compare old.json new.json" + options);
    EXPECT_EQ(outcome.status, 1) << options;
    EXPECT_THAT(outcome.err, HasSubstr("w other n=8 on new has the status wrong"));
  }
}

TEST_F(Regressions, TheGateDoesNotPassWhatItCouldNotSee) {
  const auto fails_for = [&](const char* reason) {
    EXPECT_EQ(reprise("compare old.json new.json").status, 0);
    const Outcome outcome = gate("5");
    EXPECT_EQ(outcome.status, 1);
    EXPECT_THAT(outcome.err, HasSubstr(reason));
  };
  const Case on_cpu = timed_case("w", "cpu", 1);
  save("old.json", {usual, on_cpu});
  Case changed = usual;
  changed.status = Status::Skipped;
  changed.reason = "no GPU";
  save("new.json", {changed, on_cpu});
  fails_for("was skipped: no GPU");
  changed = usual;
  changed.input_digest = "d2";
  save("new.json", {changed});
  fails_for("nothing was tested");
  write_result(file("new.json"), {.cases = {usual}, .finished = false});
  fails_for("did not finish");
  save("new.json", {usual});
  EXPECT_EQ(gate("5").status, 0);
  EXPECT_THAT(gate("5").err, HasSubstr("Not judged: w cpu on new: not run on new."));
  expect_refusal(reprise("compare . --fail-slower 5"), "which result is the baseline");
}

TEST_F(Regressions, AreFoundAtEachNumberOfThreadsAndOnEachGpu) {
  for (const auto place : {&CaseKey::threads, &CaseKey::device}) {
    const auto sweep = [&](double first_s) {
      std::vector cases{timed_case("w", "v", first_s), timed_case("w", "v", 1)};
      cases[1].key.*place = 8;
      return cases;
    };
    save("old.json", sweep(6));
    save("new.json", sweep(9));
    EXPECT_EQ(compared("old.json new.json")["cases"].size(), 2);
    EXPECT_EQ(gate("5").status, 1);
    save("new.json", {sweep(9)[1]});
    EXPECT_THAT(gate("5").err, HasSubstr("not run with"));
  }
}

TEST_F(Regressions, NameAllThatDiffersBetweenTheSides) {
  Result result{
      .build = {.commit = "abc", .executable = "1"},
      .machine = {.os = {.kernel = "6.1"},
                  .binding = Binding{.cpus = "0-7"},
                  .gpus = {{.driver = "570", .core_clock_mhz = 1980, .power_limit_w = 700, .ecc = true}},
                  .ceilings = {.host = {.copy_bytes_per_s = 1e11, .read_bytes_per_s = 1e11}}},
      .cases = {usual},
      .file_systems = {{{"scratch", "tmpfs"}}}};
  write_result(file("old.json"), result);
  result.build.executable = "2";
  result.machine.os.kernel = "6.8";
  result.machine.binding = {.cpus = "0-3"};
  result.machine.gpus = {{.driver = "580", .core_clock_mhz = 1410, .power_limit_w = 200}};
  result.machine.ceilings.host = {.copy_bytes_per_s = 1.05e11, .read_bytes_per_s = 5e10};
  result.file_systems = {{{"scratch", "nfs"}}};
  write_result(file("new.json"), result);
  const Json comparison = compared("old.json new.json");
  std::vector<std::string> names;
  for (const Json& difference : comparison["machine_differences"]) names.push_back(difference["name"]);
  EXPECT_THAT(names, ElementsAre("os/kernel", "binding/cpus", "gpus/0/driver", "gpus/0/core_clock_mhz",
                                 "gpus/0/power_limit_w", "gpus/0/ecc", "ceilings/host_read_bytes_per_s",
                                 "file_systems/scratch"));
  EXPECT_EQ(comparison["build_differences"],
            Json::parse(R"([{"name": "executable", "values": ["1", "2"]}])"));
  EXPECT_THAT(reprise("compare old.json new.json").out,
              ::testing::ContainsRegex(R"(GPU ECC +\| yes +\| no)"));
}

TEST_F(Regressions, GiveEverySampleAsCsv) {
  Case one = usual;
  one.key.parameters.values = {{"threads", -2.0}, {"mode", "=1+1"}};
  save("a.json", {one, failed_case("w", "other")}, "@host");
  for (int time = 0; time < 2; ++time)
    ASSERT_EQ(reprise("report a.json --format samples --out a.csv").status, 0);
  const std::vector<std::string> lines = split(read_text_file(file("a.csv")), "\r\n");
  ASSERT_EQ(lines.size(), 1 + 3 * 7);
  EXPECT_THAT(lines[0], ::testing::EndsWith(R"(,"mode","parameter_threads")"));
  EXPECT_THAT(lines[18], ::testing::StartsWith(R"("w","v","sum",3,0,0.001,warm,)"));
  EXPECT_THAT(lines[18], ::testing::AllOf(HasSubstr(R"("'@host")"), ::testing::EndsWith(R"(,"'=1+1",-2)")));
}

// Returns how many of 400 pairs differ falsely, and in how many the slowdown is found. Each process has an
// offset of its own, which its samples do not show.
std::pair<int, int> simulate_pairs(Needs needs, int processes, double deviation, double slowdown) {
  std::mt19937 random(1);
  std::normal_distribution<double> noise(0, deviation);
  const auto run = [&](double seconds) {
    Case one{.needs = needs, .status = Status::Passed};
    for (int process = 0; process < processes; ++process) {
      const double offset = noise(random);
      for (int k = 0; k < 10; ++k) {
        one.total.samples.push_back(seconds * std::exp(offset + noise(random) / 3));
        one.processes.push_back(process);
      }
    }
    return TimingNoise({}).of(one, one.total);
  };
  std::pair counts{0, 0};
  for (int trial = 0; trial < 400; ++trial) {
    const NoisyTime first = run(1);
    counts.first += is_change(verdict_on(time_ratio(first, run(1)))) ? 1 : 0;
    counts.second += verdict_on(time_ratio(first, run(slowdown))) == SpeedVerdict::Slower ? 1 : 0;
  }
  return counts;
}

TEST(Ratios, KeepFalseVerdictsRareAndFindSmallSlowdowns) {
  const auto are_good = ::testing::Pair(::testing::Le(8), ::testing::Ge(380));
  EXPECT_THAT(simulate_pairs(Needs::Threads, 3, 0.01, 1.1), are_good);
  EXPECT_THAT(simulate_pairs(Needs::Gpu, 3, 0.004, 1.05), are_good);
  for (const int processes : {3, 5})
    EXPECT_LE(simulate_pairs(Needs::Threads, processes, 0.1, 1).first, 20) << processes;
}

TEST(Ratios, OverlookOneStrayLaunchOfFive) {
  const Case one{.needs = Needs::Gpu, .status = Status::Passed, .processes = {0, 1, 2, 3, 4}};
  const auto time = [&](double seconds) {
    return TimingNoise({}).of(one,
                              summarise({seconds, 1.001 * seconds, 3 * seconds, 0.999 * seconds, seconds}));
  };
  EXPECT_EQ(verdict_on(time_ratio(time(1), time(1.05))), SpeedVerdict::Slower);
}

}  // namespace
}  // namespace reprise::test
