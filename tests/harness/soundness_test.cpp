// Tests that a time which was had without doing the work is refused, and that an honest one is not.
#include <atomic>
#include <thread>
#include <utility>

#include "harness/checks.hpp"
#include "harness/fixture.hpp"
#include "harness/results/json.hpp"
#include "harness/results/result_file.hpp"
#include "harness/soundness/processor_checks.hpp"
#include "harness/soundness/stage_checks.hpp"
#include "harness/soundness/time_checks.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

struct Shortcut {
  std::string variant;
  std::string reason;  // A regular expression.
  Status status = Status::Unsound;
};

class Shortcuts : public InFolder, public ::testing::WithParamInterface<Shortcut> {};

TEST_P(Shortcuts, GetNoTimeAndTheHonestVariantDoes) {
  const Shortcut& shortcut = GetParam();
  const bool on_gpu = shortcut.variant.starts_with("gpu-");
  if (on_gpu) SKIP_WITHOUT_GPU();
  const Outcome outcome = reprise(
      "run roots --samples 7 --threads 2",
      {"--variant", shortcut.variant, "--variant", on_gpu ? "gpu-z-right" : "z-right"}, "reprise-faulty");
  EXPECT_EQ(outcome.status, 1) << outcome.err;
  const Json cases = Json::parse(read_text_file(file("result.json")))["cases"];
  ASSERT_EQ(cases.size(), 2);
  for (const Json& one : cases) {
    const bool is_shortcut = one["variant"] == shortcut.variant;
    EXPECT_EQ(one["status"], to_string(is_shortcut ? shortcut.status : Status::Passed)) << one["reason"];
    EXPECT_EQ(one.contains("total_s"), !is_shortcut);
    if (!is_shortcut) continue;
    EXPECT_THAT(one["reason"].get<std::string>(), ::testing::ContainsRegex(shortcut.reason));
    EXPECT_FALSE(one.contains("speedup"));
  }
}

INSTANTIATE_TEST_SUITE_P(
    Soundness, Shortcuts,
    ::testing::Values(Shortcut{"remembers-by-content", "an input that it has not seen"},
                      Shortcut{"remembers-most-by-content", "an input that it has not seen"},
                      Shortcut{"remembers-the-first-input", "an input that it has not seen"},
                      Shortcut{"remembers-what-is-frequent", "an input that it has not seen"},
                      Shortcut{"remembers-by-pointer", "given another input", Status::Wrong},
                      Shortcut{"answers-in-constructor", "an input that it has not seen"},
                      Shortcut{"works-ahead", "went on working|an input that it has not seen"},
                      Shortcut{"works-after-the-clock", "after the clock had stopped"},
                      Shortcut{"starts-a-second-thread", "registered as one-thread"},
                      Shortcut{"asks-openmp-for-two", "registered as one-thread"},
                      Shortcut{"changes-its-input", "changes its input"},
                      Shortcut{"closes-its-scope-early", "outside every stage"},
                      Shortcut{"works-in-another-stage", "far under the floor"},
                      Shortcut{"misspells-its-stage", "did you mean 'extract'"},
                      Shortcut{"misspells-one-scope", "did you mean 'extract'"},
                      Shortcut{"leaves-half-outside", "outside every stage"},
                      Shortcut{"gpu-undeclared", "uses a GPU"},
                      Shortcut{"gpu-other-stream", "on another stream"},
                      Shortcut{"gpu-other-stream-inside-a-scope", "on another stream"},
                      Shortcut{"gpu-host-clock", "on another stream"},
                      Shortcut{"gpu-outside-its-scope", "outside every stage"},
                      Shortcut{"gpu-leaves-it-to-the-host", "of its run of"},
                      Shortcut{"gpu-remembers", "an input that it has not seen"}),
    [](const auto& test) { return test_name(test.param.variant); });

class Soundness : public InFolder {
 protected:
  Case only_case(const std::string& line, int status) {
    const Outcome outcome = reprise(line, {}, "reprise-faulty");
    EXPECT_EQ(outcome.status, status) << outcome.err;
    return read_result(file("result.json")).cases.at(0);
  }
};

TEST_F(Soundness, AHarderAlteredInputIsNoShortcut) {
  EXPECT_EQ(only_case("run roots --variant slow-on-large-numbers --samples 3", 0).reason, "");
}

TEST_F(Soundness, WaitingForOneWorkerIsUsingOneThread) {
  EXPECT_EQ(only_case("run roots --variant waits-for-one-worker --samples 3", 0).reason, "");
}

TEST_F(Soundness, AStageOfItsOwnDoesNotRemoveTheFloor) {
  for (const std::string variant : {"has-its-own-stage", "names-a-part-of-its-stage"}) {
    const Case one = only_case("run roots --samples 3 --variant " + variant, 0);
    EXPECT_THAT(one.notes, ::testing::Contains(HasSubstr("no stage 'extract'")));
    EXPECT_EQ(one.floor.value_or(Floor{}).measured_s, one.total.median);
  }
}

TEST(StageNames, GetANoteIfUnlistedOnesHoldMuchOfTheRun) {
  const auto notes_with = [](double listed_s) {
    std::vector<std::string> notes;
    const RunRecord run{.total_s = 1, .stages = {{"whole", 1}, {"sum", listed_s, listed_s}}};
    EXPECT_EQ(check_stage_names(run, {.stages = {"sum"}}, {"sum"}, notes), "");
    return notes;
  };
  EXPECT_THAT(notes_with(0.4), ::testing::ElementsAre(HasSubstr("60% of its run")));
  EXPECT_THAT(notes_with(0.9), ::testing::ElementsAre());
}

TEST(StageCoverage, FindsAnEmptyStageInAShortRun) {
  const RunRecord run{.total_s = 60e-6, .stages = {{"sum", 1e-6}}, .spans = 1};
  EXPECT_NE(check_stage_coverage({run}, [&] { return RunRecord(run); }), "");
}

TEST(StageCoverage, TakesAWaitForASharedGpuAsANote) {
  SKIP_WITHOUT_GPU();
  const RunRecord waited{.total_s = 0.1, .stages = {{"sum", 0.01}}, .spans = 1};
  std::vector<std::string> notes;
  EXPECT_EQ(check_gpu_stage_coverage(
                {waited}, [](Stages& stages) { static_cast<void>(stages.scope("sum")); }, notes),
            "");
  EXPECT_THAT(notes, ::testing::ElementsAre(HasSubstr("may share the GPU")));
}

TEST_F(Soundness, AnAlterThatChangesNothingIsReported) {
  const Case one = only_case("run stuck-roots --samples 1", 1);
  EXPECT_EQ(one.status, Status::Unsound);
  EXPECT_THAT(one.reason, HasSubstr("alter() leaves the answer"));
}

TEST_F(Soundness, AnInputWithOnlyOneAnswerGetsANote) {
  const Case one =
      only_case("run image-difference --variant serial --set width=1 --set height=1 --samples 1", 0);
  EXPECT_THAT(one.notes, ::testing::Contains(HasSubstr("alter() leaves the answer")));
}

TEST_F(Soundness, JobsSkippedUnderSustainedLoadAreCaught) {
  const Case one = only_case("run toy --variant skips-when-tired --samples 1 --sustain 3", 1);
  EXPECT_EQ(one.status, Status::Unsound);
  EXPECT_THAT(one.reason, HasSubstr("under sustained load, a job was skipped"));
}

TEST(SustainedRates, AreUnsoundOnlyIfTheSamplesAndAnUnseenJobAgree) {
  EXPECT_NE(check_sustained_rate(0.001, 0.010, 0.010), "");
  EXPECT_NE(check_sustained_rate(0.010, 0.030, 0.030), "");
  EXPECT_EQ(check_sustained_rate(0.001, 0.003, 0.003), "");
  EXPECT_EQ(check_sustained_rate(0.001, 0.010, 0.002), "");
  EXPECT_EQ(check_sustained_rate(0.001, 0.002, 0.010), "");
}

TEST(CpuTimes, MayNotExceedTheThreadsOfTheCase) {
  const RunRecord three_busy{.total_s = 1, .cpu_s = 2.9, .others_cpu_s = 1.9};
  EXPECT_THAT(check_cpu_time(three_busy, Needs::Threads, 2), HasSubstr("2.9 threads busy"));
  EXPECT_EQ(check_cpu_time(three_busy, Needs::Threads, 3), "");
  EXPECT_EQ(check_cpu_time(three_busy, Needs::GpuAndThreads, 2), "");
  EXPECT_NE(check_cpu_time(three_busy, Needs::Gpu, 1), "");
  EXPECT_EQ(check_cpu_time({.total_s = 1, .cpu_s = 0.1, .others_cpu_s = 0.05}, Needs::Gpu, 1), "");
}

Case timed_at(double seconds, const std::optional<RunTime>& unseen = std::nullopt) {
  return {.status = Status::Passed,
          .total = summarise({seconds}),
          .stages = {{"s", summarise({seconds})}},
          .processes = {0},
          .unseen = unseen,
          .work = {.bytes = 1000, .stages = {"s"}}};
}

TEST(UnseenTimes, AreTriedAgainUntilOneIsFast) {
  const auto trial = [](double unseen_s) { return timed_at(1, RunTime{unseen_s, unseen_s}); };
  int tries = 0;
  const auto fast_at_tenth = [&](bool starts_altered) {
    return starts_altered ? timed_at(1) : trial(++tries < 10 ? 9 : 1);
  };
  EXPECT_EQ(check_unseen_time(trial(1.2), fast_at_tenth), "");
  EXPECT_EQ(tries, 0);
  EXPECT_EQ(check_unseen_time(trial(9), fast_at_tenth), "");
  EXPECT_EQ(tries, 10);
  EXPECT_NE(check_unseen_time(trial(1.3), [&](bool /*starts_altered*/) { return trial(1.3); }), "");
}

TEST(UnseenTimes, AreNotExcusedByOneSlowProcess) {
  for (const bool slow_one_starts_altered : {false, true}) {
    bool was_slow = false;
    const auto trial = [&](bool starts_altered) {
      const bool is_slow = starts_altered == slow_one_starts_altered && !std::exchange(was_slow, true);
      return timed_at(is_slow ? 9 : 1, RunTime{3, 3});
    };
    EXPECT_NE(check_unseen_time(timed_at(1, RunTime{3, 3}), trial), "");
  }
}

TEST(Rests, AreBrokenByAThreadThatOutlivesItsRun) {
  const ProcessorWatch watch(Needs::OneThread, 1);
  std::atomic<bool> is_busy = false;
  const std::jthread helper([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      if (!is_busy) std::this_thread::sleep_for(std::chrono::milliseconds(20));
    }
  });
  EXPECT_EQ(watch.check_rest({}, [] {}), "");
  EXPECT_THAT(watch.check_rest({}, [&] { is_busy = true; }), HasSubstr("went on working"));
}

TEST(Floors, ConvictOnlyWithFreshCeilingsAndWithoutWhatACacheSpares) {
  const auto at = [](double bytes_per_s) {
    return Ceilings{.host = {.threads = 1, .copy_bytes_per_s = bytes_per_s, .fp32_flops = 1}};
  };
  Case one = timed_at(1);
  EXPECT_THAT(check_floor(one, at(100), [&] { return at(100); }), HasSubstr("far under the floor"));
  EXPECT_EQ(check_floor(one, at(100), [&] { return at(500); }), "");
  one.work.cacheable_bytes = 900;
  EXPECT_EQ(check_floor(one, at(100), [&] { return at(100); }), "");
}

// For every built-in workload, so that a new one is covered with no edit here.
TEST(Workloads, RefuseAnAnswerOfZerosAndOneToAnotherInput) {
  for (const WorkloadEntry* workload : registry().workloads()) {
    SCOPED_TRACE(workload->name);
    const ScratchFolder folder;
    Parameters parameters = workload->info.sizes.at("quick")[0];
    parameters.values.merge(default_values(workload->info.parameters).values);
    const auto fixture = workload->load({parameters, 1, {}, folder.path()});
    fixture->set_up(registry().variant(workload->name, baseline_variant), parameters);
    for (const char* answer : {"given", "altered"}) {
      Stages stages;
      fixture->run(stages);
      fixture->save_output(folder.path() / answer);
      EXPECT_EQ(first_failure(fixture->check_alone()), "");
      if (answer == std::string("given")) fixture->alter_input();
    }
    fixture->load_reference(folder.path() / "altered");
    EXPECT_NE(first_failure(fixture->check_stored(folder.path() / "given")), "");
    for (const std::span<std::byte> field : fixture->output_bytes()) std::ranges::fill(field, std::byte{0});
    EXPECT_NE(first_failure(fixture->check_alone()), "");
  }
}

}  // namespace
}  // namespace reprise::test
