// Runs that are suspended, resumed, cut short or very large.
#include <csignal>
#include <thread>

#include "harness/run/result_store.hpp"
#include "harness/run/suspension.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

class LongRuns : public WithResults {
 protected:
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Outcome run(const std::string& line) const { return reprise("run toy " + line, {}, "reprise-faulty"); }
  [[nodiscard]] Result result() const { return read_result(file("result.json")); }
};

// The variant stops its own process, and in the second round the harness too, as a scheduler would.
TEST_F(LongRuns, TimeSpentSuspendedIsNeitherATimeOutNorASample) {
  for (const bool stops_harness : {false, true}) {
    const pid_t harness = start({"REPRISE_TEST_STOP=stopped", built("reprise-faulty"), "run", "toy",
                                 "--variant", "is-suspended", "--samples", "3", "--timeout", "4"});
    ASSERT_TRUE(comes_true([&] { return std::filesystem::exists(file("stopped")); }));
    if (stops_harness) kill(harness, SIGSTOP);
    std::this_thread::sleep_for(std::chrono::milliseconds(4500));
    kill(std::stoi(read_text_file(file("stopped"))), SIGCONT);
    if (stops_harness) kill(harness, SIGCONT);
    const Outcome outcome = finish(harness);
    ASSERT_EQ(outcome.status, 0) << outcome.out;
    const Case one = result().cases.at(0);
    EXPECT_LT(std::ranges::max(one.total.samples), 4);
    EXPECT_FALSE(was_suspended(one));
    std::filesystem::remove(file("stopped"));
  }
}

TEST_F(LongRuns, ResumeRedoesATimeOutAndOnRequestAnyFailure) {
  const std::string line = "--variant health --variant waits-at-gate --samples 1";
  EXPECT_EQ(finish(start({"REPRISE_TEST_GATE=gate", "REPRISE_TEST_HEALTH=wrong", built("reprise-faulty"),
                          "run", "toy", "--variant", "health", "--variant", "waits-at-gate", "--samples", "1",
                          "--timeout", "3"}))
                .status,
            1);
  ASSERT_EQ(result().cases.at(1).status, Status::TimedOut);
  EXPECT_THAT(run(line + " --resume").err, HasSubstr("--redo-failed"));
  EXPECT_EQ(result().cases.at(0).status, Status::Wrong);
  EXPECT_EQ(result().cases.at(1).status, Status::Passed);
  const std::vector<double> samples = result().cases[1].total.samples;
  EXPECT_EQ(run(line + " --redo-failed").status, 0);
  ASSERT_EQ(result().cases.size(), 2);
  EXPECT_THAT(result().cases[0].notes, ::testing::Contains(HasSubstr("an earlier try was wrong")));
  EXPECT_EQ(result().cases[1].total.samples, samples);
}

TEST_F(LongRuns, ResumeMixesNoWaysOfSamplingAndTakesANewLabel) {
  ASSERT_EQ(run("--variant z-right --samples 2 --launches 2 --label old").status, 0);
  expect_refusal(run("--variant z-right --samples 5 --launches 2 --resume"), "with --samples 2");
  expect_refusal(run("--variant z-right --launches 1 --resume"), "with --launches 2");
  EXPECT_EQ(run("--variant serial --resume").status, 0);
  EXPECT_EQ(result().cases.at(1).total.samples.size(), 4) << "what is not given is taken from the file";
  expect_refusal(run("--variant z-right --launches 3 --resume"), "leaves out");
  EXPECT_EQ(run("--variant z-right --variant serial --samples 2 --launches 3 --resume").status, 0);
  for (const Case& one : result().cases) EXPECT_EQ(one.total.samples.size(), 6);
  EXPECT_EQ(result().machine.name, "old");
  EXPECT_EQ(run("--variant z-right --samples 2 --launches 3 --resume --label new").status, 0);
  EXPECT_EQ(result().machine.name, "new");
  EXPECT_THAT(result().command, ::testing::Not(::testing::Contains("old")));
}

TEST_F(LongRuns, AStoppedRunIsFinishedOnlyByMeasuringWhatItAskedFor) {
  const std::string line = "--variant waits-at-gate --variant z-right --samples 1";
  ASSERT_EQ(run(line).status, 0);
  const std::string first = read_text_file(file("result.json"));
  const pid_t harness =
      start({"REPRISE_TEST_GATE=gate", built("reprise-faulty"), "run", "toy", "--variant", "waits-at-gate",
             "--variant", "z-right", "--samples", "1", "--sustain", "0.1"});
  EXPECT_TRUE(comes_true([&] { return std::filesystem::exists(file("gate")); }));
  kill(harness, SIGKILL);
  EXPECT_EQ(finish(harness).status, -SIGKILL);
  EXPECT_EQ(read_text_file(file("earlier/result-1.json")), first);
  EXPECT_THAT(result().cases, ::testing::IsEmpty());

  EXPECT_THAT(run("--variant z-right --resume").err, HasSubstr("still unfinished"));
  EXPECT_EQ(result().finished, false);
  EXPECT_EQ(run("--variant waits-at-gate --resume").status, 0);
  EXPECT_EQ(result().finished, true);
  for (const Case& one : result().cases) EXPECT_TRUE(one.sustained) << "--sustain is taken from the file";
}

TEST_F(LongRuns, AFailureIsNotForgotten) {
  const Arguments wrong{"REPRISE_TEST_HEALTH=wrong",
                        built("reprise-faulty"),
                        "run",
                        "toy",
                        "--variant",
                        "health",
                        "--samples",
                        "1"};
  ASSERT_EQ(finish(start(wrong)).status, 1);
  EXPECT_EQ(run("--variant health --redo-failed --timeout 0.001").status, 1);
  EXPECT_EQ(run("--variant health --resume").status, 0);
  EXPECT_THAT(result().cases.at(0).notes, ::testing::Contains(HasSubstr("an earlier try was wrong")));
  ASSERT_EQ(finish(start(wrong)).status, 1);
  EXPECT_EQ(run("--variant health --samples 1").status, 0);
  EXPECT_EQ(read_result(file("earlier/result-2.json")).cases.at(0).status, Status::Wrong);
}

TEST_F(LongRuns, AnUnfinishedOrCutNodeFailsAlone) {
  make_folder(file("nodes"));
  for (const std::string node : {"good", "stopped", "cut"})
    save("nodes/" + node + ".json", {timed_case("w", "v", 1)}, node);
  Result stopped = read_result(file("nodes/stopped.json"));
  stopped.finished = false;
  write_result(file("nodes/stopped.json"), stopped);
  std::filesystem::resize_file(file("nodes/cut.json"), 300);
  write_text_file(file("nodes/limits.json"), R"({"limits": [{"workload": "w", "variant": "v"}]})");
  const Outcome accepted = reprise("accept nodes/limits.json nodes");
  EXPECT_EQ(accepted.status, 1);
  for (const char* line : {"stopped: trust in its result: its run did not finish",
                           "cut: a result: its file cannot be read", "Nodes that miss: 2 of 3"})
    EXPECT_THAT(accepted.out, HasSubstr(line));
  const std::string report = reprise("report nodes --cluster --format markdown").out;
  EXPECT_THAT(report, ::testing::ContainsRegex("cut +. incomplete +. its file cannot be read"));
  EXPECT_THAT(report, ::testing::ContainsRegex("stopped +. incomplete +. its run did not finish"));
  const Outcome side_by_side = reprise("report nodes --format markdown");
  EXPECT_EQ(side_by_side.status, 0);
  EXPECT_THAT(side_by_side.err, HasSubstr("left out: nodes/cut.json"));
  EXPECT_THAT(side_by_side.out, HasSubstr("cut.json: not valid JSON"));
  EXPECT_EQ(reprise("report nodes/good.json nodes/cut.json nodes/stopped.json").status, 0);
  expect_refusal(reprise("accept nodes/limits.json nodes/cut.json"), "cut.json");
  expect_refusal(reprise("report nodes/good.json nodes/cut.json"), "cut.json");
}

TEST_F(LongRuns, ALargeResultIsWrittenInStepsAndWholeInTheEnd) {
  const RunOptions options{.out = file("result.json")};
  const Progress progress;
  ResultStore store(options, progress);
  Result large = store.begin({}, {});
  large.cases.assign(2000, timed_case("w", "v", 1));
  store.update(large);
  store.flush(large);
  std::filesystem::remove(options.out);
  large.cases.push_back(large.cases[0]);
  store.update(large);
  EXPECT_FALSE(std::filesystem::exists(options.out));
  store.flush(large);
  EXPECT_EQ(result().cases.size(), 2001);
}

TEST_F(LongRuns, EachCaseOfTheLargestSweepMeetsItsOwnPartnerAndLimit) {
  std::vector<Case> cases(10000, timed_case("w", "v", 1));
  for (std::size_t k = 0; k < cases.size(); ++k) {
    cases[k].key.parameters.values["n"] = static_cast<double>(k);
    cases[k].input_digest = std::to_string(k);
  }
  save("a.json", cases);
  cases[7001].total = timed_case("w", "v", 2).total;
  cases.pop_back();
  save("b.json", cases);
  EXPECT_EQ(compared("a.json b.json")["cases"].size(), 9999);
  ASSERT_EQ(reprise("accept spec.json a.json --write").status, 0);
  const std::string misses = reprise("accept spec.json b.json").out;
  for (const char* line : {"n=7001: 2 s against", "n=9999: the result has no such case",
                           "n=9999, stage part: the result", "Misses: 3."})
    EXPECT_THAT(misses, HasSubstr(line));
}

// Reading all of this sparse file for its digest would take hours.
TEST_F(LongRuns, AnInputPastALimitIsRefusedByItsHeader) {
  ASSERT_EQ(reprise("generate pulsar-search --out .").status, 0);
  std::filesystem::resize_file(file("pulsar.fil"), std::uintmax_t{1} << 42U);
  expect_refusal(reprise("run pulsar-search --input observation=pulsar.fil"), "a search takes from");
  expect_refusal(reprise("profile pulsar-search --variant serial --input observation=pulsar.fil"),
                 "a search takes from");
}

}  // namespace
}  // namespace reprise::test
