// Tests the verification itself: each broken variant must be caught, and must cost only its own case.
#include <csignal>
#include <fstream>
#include <thread>

#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

struct Fault {
  std::string variant;
  Status status;
  std::string reason;
};

class Faults : public InFolder, public ::testing::WithParamInterface<Fault> {};

TEST_P(Faults, AreCaughtAndTheOtherCasesStillRun) {
  const Fault& fault = GetParam();
  const bool on_gpu = fault.variant.starts_with("gpu-");
  if (on_gpu) SKIP_WITHOUT_GPU();
  const Outcome outcome =
      reprise("run toy --variant serial --samples 4",
              {"--variant", fault.variant, "--variant", on_gpu ? "gpu-z-right" : "z-right", "--timeout",
               fault.status == Status::TimedOut ? "2" : "100"},
              "reprise-faulty");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  const std::vector<Case> cases = read_result(file("result.json")).cases;
  ASSERT_EQ(cases.size(), 3);
  EXPECT_EQ(cases[1].key.variant, fault.variant);
  EXPECT_EQ(to_string(cases[1].status), to_string(fault.status));
  EXPECT_THAT(cases[1].reason, HasSubstr(fault.reason));
  EXPECT_FALSE(Json::parse(read_text_file(file("result.json")))["cases"][1].contains("speedup"));
  for (const int other : {0, 2}) {
    EXPECT_EQ(cases[other].status, Status::Passed) << cases[other].reason;
    EXPECT_TRUE(cases[other].speedup);
  }
}

INSTANTIATE_TEST_SUITE_P(Harness, Faults,
                         ::testing::Values(Fault{"writes-nothing", Status::Wrong, "nan"},
                                           Fault{"edge-pixel-wrong", Status::Wrong, "at (x, y) = (31, 31)"},
                                           Fault{"produces-nan", Status::Wrong, "at (x, y) = (4, 3)"},
                                           Fault{"returns-last-output", Status::Wrong, "another input"},
                                           Fault{"returns-first-output", Status::Wrong, "another input"},
                                           Fault{"remembers-a-part", Status::Wrong, "another input"},
                                           Fault{"declines-later", Status::Crashed, "not on this problem"},
                                           Fault{"writes-only-once", Status::Wrong, "in sample 1"},
                                           Fault{"right-only-at-first", Status::Wrong, "in sample 1"},
                                           Fault{"wrong-once-midway", Status::Wrong, "in sample 2"},
                                           Fault{"fails-to-launch", Status::Crashed, "the launch failed"},
                                           Fault{"claims-a-throughput", Status::Crashed, "rename the figure"},
                                           Fault{"crashes", Status::Crashed, "signal 11"},
                                           Fault{"exits-early", Status::Crashed, "before it had finished"},
                                           Fault{"hangs", Status::TimedOut, "after 2 s"},
                                           Fault{"gpu-fails-to-launch", Status::Crashed, "kernel_launch"},
                                           Fault{"gpu-launches-only-once", Status::Wrong, "in sample 1"},
                                           Fault{"gpu-ruins-context", Status::Crashed,
                                                 "illegal memory access"}),
                         [](const auto& test) { return test_name(test.param.variant); });

using Harness = InFolder;

TEST_F(Harness, AWrongBaselineVerifiesNothing) {
  EXPECT_EQ(
      reprise("run toy --variant serial --variant z-right --set baseline=wrong", {}, "reprise-faulty").status,
      1);
  std::vector<Case> cases = read_result(file("result.json")).cases;
  EXPECT_EQ(cases.at(0).status, Status::Wrong);
  EXPECT_EQ(cases.at(1).status, Status::Skipped);
  // Also when the baseline is run only for its answer.
  EXPECT_EQ(reprise("run toy --variant z-right --set baseline=wrong", {}, "reprise-faulty").status, 1);
  EXPECT_THAT(read_result(file("result.json")).cases.at(0).reason, HasSubstr("nothing to verify it against"));
}

TEST_F(Harness, AnswersMadeAtOnceStayWithTheirProblems) {
  EXPECT_EQ(reprise("run toy --variant z-right --set baseline=wrong,right --samples 1 --answers-at-once 2",
                    {}, "reprise-faulty")
                .status,
            1);
  const std::vector<Case> cases = read_result(file("result.json")).cases;
  ASSERT_EQ(cases.size(), 2);
  for (const Case& one : cases)
    EXPECT_EQ(one.status, one.key.parameters.text("baseline") == "right" ? Status::Passed : Status::Wrong);
}

TEST_F(Harness, ASkipIsNoFailureUnlessNothingRan) {
  EXPECT_EQ(reprise("run toy --variant declines --variant z-right --samples 1", {}, "reprise-faulty").status,
            0);
  EXPECT_EQ(read_result(file("result.json")).cases.at(0).reason, "not on this problem");
  EXPECT_EQ(reprise("run toy --variant declines", {}, "reprise-faulty").status, 2);
}

class Stopping : public InFolder, public ::testing::WithParamInterface<int> {
 protected:
  static bool is_running(const std::string& id) {
    std::string line;
    std::getline(std::ifstream("/proc/" + id + "/stat"), line);
    return !line.empty() && line.find(") Z ") == std::string::npos;
  }
};

TEST_P(Stopping, LeavesAValidResultThatResumeFinishes) {
  const Arguments line{"run",           "toy",       "--variant", "serial",    "--variant",
                       "waits-at-gate", "--variant", "z-right",   "--samples", "3"};
  Arguments gated{"REPRISE_TEST_GATE=" + file("gate").string(), built("reprise-faulty")};
  gated.insert(gated.end(), line.begin(), line.end());
  const pid_t harness = start(gated);
  const bool reached_gate = comes_true([&] { return std::filesystem::exists(file("gate")); });
  kill(harness, GetParam());
  EXPECT_EQ(finish(harness).status, GetParam() == SIGKILL ? -SIGKILL : 128 + GetParam());
  ASSERT_TRUE(reached_gate);
  EXPECT_TRUE(comes_true([&] { return !is_running(read_text_file(file("gate"))); }))
      << "the child outlived the harness";

  EXPECT_EQ(read_result(file("result.json")).finished, false);
  EXPECT_THAT(reprise("report result.json --format markdown").out, HasSubstr("did not finish"));
  std::filesystem::copy_file(file("result.json"), file("copy.json"));
  EXPECT_THAT(reprise("compare result.json copy.json").out, HasSubstr("did not finish"));
  EXPECT_THAT(reprise("accept spec.json result.json --write").err, HasSubstr("did not finish"));
  EXPECT_FALSE(std::filesystem::exists(file("spec.json")));
  write_text_file(file("spec.json"), R"({"spec": 1, "limits": []})");
  EXPECT_THAT(reprise("accept spec.json result.json").out, HasSubstr("did not finish"));
  const std::vector<Case> before = read_result(file("result.json")).cases;
  ASSERT_EQ(before.size(), 1);
  Arguments resumed = line;
  resumed.emplace_back("--resume");
  EXPECT_EQ(reprise("", resumed, "reprise-faulty").status, 0);
  const std::vector<Case> after = read_result(file("result.json")).cases;
  ASSERT_EQ(after.size(), 3);
  EXPECT_EQ(read_result(file("result.json")).finished, true);
  EXPECT_EQ(after[0].total.samples, before[0].total.samples) << "a finished case was run again";
  EXPECT_EQ(after[2].speedup->over_serial, after[0].total.median / after[2].total.median);
}

INSTANTIATE_TEST_SUITE_P(Harness, Stopping, ::testing::Values(SIGKILL, SIGTERM));

}  // namespace
}  // namespace reprise::test
