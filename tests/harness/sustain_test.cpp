// Tests the sustained load of a whole node: first its parts on made-up figures, and then whole runs.
#include "harness/run/sustain/sustain.hpp"

#include <fmt/format.h>

#include "harness/fixture.hpp"
#include "harness/results/result_file.hpp"
#include "harness/run/sustain/deadline.hpp"
#include "harness/run/sustain/flight_search.hpp"
#include "harness/run/sustain/node_figures.hpp"
#include "harness/run/sustain/node_limit.hpp"
#include "harness/run/sustain/solution_judge.hpp"
#include "harness/run/verified_runs.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

// The numbers of jobs that are tried, and then the one that is chosen.
std::vector<int> course_of(FlightSearch search, const std::map<int, double>& rates) {
  std::vector<int> course;
  while (const auto next = search.next()) search.record(course.emplace_back(*next), rates.at(*next));
  course.push_back(search.best());
  return course;
}

TEST(JobsInFlight, AreTheFewestThatFillTheDevice) {
  const std::map<int, double> full_at_four{{1, 10}, {2, 19}, {4, 30}, {8, 30.5}, {16, 30}};
  EXPECT_EQ(course_of({1, 16}, full_at_four), (std::vector{1, 2, 4, 8, 8, 4}));
  EXPECT_EQ(course_of({16, 16}, full_at_four), (std::vector{16, 8, 4, 2, 8, 4}));
  EXPECT_EQ(course_of({1, 3}, {{1, 10}, {2, 20}, {3, 30}}), (std::vector{1, 2, 3, 3}));
  EXPECT_EQ(course_of({1, 1}, {}), (std::vector{1}));
}

TEST(JobsInFlight, AreNotLoweredByOneDisturbedTrial) {
  FlightSearch search(2, 2);
  search.record(2, 9);
  search.record(1, 10);
  EXPECT_EQ(course_of(search, {{2, 20}}), (std::vector{2, 2}));
}

TEST(JobsInFlight, StayWithinTheMemory) {
  EXPECT_EQ(course_of({1, 16}, {{1, 10}, {2, 20}, {4, 0}}), (std::vector{1, 2, 4, 2}));
  EXPECT_EQ(course_of({12, 12}, {{12, 0}, {6, 0}, {3, 30}, {2, 20}}), (std::vector{12, 6, 3, 2, 3}));
  EXPECT_EQ(course_of({2, 2}, {{2, 0}, {1, 0}}), (std::vector{2, 1, 1}));
}

// Each of two GPUs does 5 jobs a second, and no job takes under 0.3 s.
TEST(JobsInFlight, AreLoweredToMeetADeadline) {
  const auto in_flight_for = [](double deadline_s) {
    const NodePlan plan{.devices = 2, .first_in_flight = 16, .most_in_flight = 16};
    const Case one = sustain_within(deadline_s, plan, [](const NodePlan& own) {
      return Case{.sustained = SustainedRun{.jobs_in_flight = 2 * own.most_in_flight,
                                            .latency_p99_s = std::max(own.most_in_flight / 5.0, 0.3)}};
    });
    return std::pair(one.sustained.value_or(SustainedRun{}).jobs_in_flight.value_or(0), one.notes.size());
  };
  EXPECT_THAT(in_flight_for(4), ::testing::Pair(32, 0));
  EXPECT_THAT(in_flight_for(1.1), ::testing::Pair(8, 1));
  EXPECT_THAT(in_flight_for(0.31), ::testing::Pair(2, 1));
  EXPECT_THAT(in_flight_for(0.2), ::testing::Pair(32, 0)) << "no number meets it";
}

TEST(JobTallies, ShareAJobBetweenTheSlicesThatItSpans) {
  JobTally tally(20);
  tally.add({.since_s = -9, .end_s = -1, .latency_s = 100});
  tally.add({.since_s = -1, .end_s = 3, .latency_s = 4});
  tally.add({.since_s = 3, .end_s = 19, .latency_s = 16, .jobs = 0.5});
  tally.add({.since_s = 19, .end_s = 21, .latency_s = 2});
  tally.add({.since_s = 21, .end_s = 22, .latency_s = 100});
  EXPECT_DOUBLE_EQ(tally.jobs_per_s(), (0.75 + 0.5 + 0.5) / 20);
  EXPECT_DOUBLE_EQ(tally.speed().values.front(), 0.25);
  EXPECT_DOUBLE_EQ(tally.speed().values.back(), 0.5);
  EXPECT_NEAR(tally.latencies().quantile(0.5).value_or(0), 4, 0.02);
  EXPECT_NEAR(tally.latencies().quantile(0.99).value_or(0), 16, 0.08);
}

// A job has eight parts of 1 s, and one starts every 0.5 s. So the last starts 3.5 s after the first.
TEST(JobTallies, GiveTheLatencyOfAWholeJobAndNotOfItsParts) {
  JobTally tally(20);
  for (int second = 0; second < 20; ++second) {
    for (const double start_s : {second - 0.5, second + 0.0})
      tally.add({.since_s = start_s, .end_s = start_s + 1, .latency_s = 1, .jobs = 0.125});
  }
  EXPECT_NEAR(tally.latencies().quantile(0.99).value_or(0), 4.5, 0.1);
}

ActivityTimes spent(double cpu_s, double gpu_s, double reading_s, double writing_s) {
  return {cpu_s, gpu_s, reading_s, writing_s};
}

TEST(NodeLimits, AreWhereTheJobsWaitUnlessTheGpuIsFullOrIdle) {
  EXPECT_EQ(node_limit(spent(5, 0, 2, 2), 10, {}), NodeLimit::Host);
  EXPECT_EQ(node_limit(spent(3, 0, 2, 2), 10, {}), NodeLimit::Files);
  const GpuDemand computing{.link_s = 0.01, .gpu_s = 0.06};
  const GpuDemand copying{.link_s = 0.06, .gpu_s = 0.01};
  EXPECT_EQ(node_limit(spent(2, 5, 2, 2), 10, computing), NodeLimit::Gpu);
  EXPECT_EQ(node_limit(spent(2, 5, 2, 2), 10, copying), NodeLimit::Link);
  EXPECT_EQ(node_limit(spent(2, 3, 2, 2), 10, computing), NodeLimit::Files);
  EXPECT_EQ(node_limit(spent(2, 3, 2, 2), 16, computing), NodeLimit::Gpu);
  EXPECT_EQ(node_limit(spent(2, 5, 2, 2), 2, computing), NodeLimit::Host);
}

TEST(NodeLimits, TakeTheLinksTimeFromStagesOrElseFromBytes) {
  const Ceilings ceilings{.gpu = GpuCeilings{.upload_bytes_per_s = 10, .download_bytes_per_s = 8}};
  Case one{.needs = Needs::Gpu,
           .status = Status::Passed,
           .total = summarise({20}),
           .stages = {{"read", summarise({9})},
                      {"upload", summarise({3})},
                      {"count", summarise({5})},
                      {"download", summarise({1})}}};
  EXPECT_DOUBLE_EQ(gpu_demand(one, ceilings).link_s, 3);
  EXPECT_DOUBLE_EQ(gpu_demand(one, ceilings).gpu_s, 5);
  one.stages = {{"count", summarise({5})}};
  one.work.transfer_bytes = 40;
  EXPECT_DOUBLE_EQ(gpu_demand(one, ceilings).link_s, 4);
  EXPECT_DOUBLE_EQ(gpu_demand(one, ceilings).gpu_s, 1);
  one.needs = Needs::Threads;
  EXPECT_DOUBLE_EQ(gpu_demand(one, ceilings).gpu_s, 0);
}

TEST(NodePlans, GiveEveryGpuItsShareOfTheHost) {
  const MachineRecord machine{.gpus = std::vector(4, GpuRecord{.memory_bytes = 16'000'000'000}),
                              .ceilings = {.host = {.threads = 64}}};
  Case one{.needs = Needs::Gpu, .total = summarise({0.01}), .peak_host_bytes = 1'000'000'000};
  const auto shape = [&](JobKind kind, double memory_bytes) {
    const NodePlan plan = plan_node(one, kind, 10, machine, memory_bytes);
    return std::vector{plan.streams(), plan.threads, plan.first_in_flight, plan.most_in_flight};
  };
  EXPECT_EQ(shape(JobKind::ThreadSafeCommand, 1e12), (std::vector{4, 16, 16, 16}));
  EXPECT_EQ(shape(JobKind::VariantRun, 1e12), (std::vector{64, 16, 1, 16}));
  EXPECT_EQ(shape(JobKind::VariantRun, 32e9), (std::vector{12, 16, 1, 3}));
  one.peak_device_bytes = 5'000'000'000;
  EXPECT_EQ(shape(JobKind::Command, 1e12), (std::vector{8, 16, 1, 2}));
  one.needs = Needs::OneThread;
  EXPECT_EQ(shape(JobKind::VariantRun, 1e12), (std::vector{64, 64, 64, 64}));
  EXPECT_GT(plan_node(one, JobKind::Command, 10, machine, 1e12).search_s, 0);
  one.total = summarise({30});
  EXPECT_EQ(plan_node(one, JobKind::Command, 10, machine, 1e12).search_s, 0);
}

// A stream with two jobs in flight, whose rate changes after ten of its twenty seconds.
Case stream_of(int device, int first_rate, int last_rate, std::optional<double> joules) {
  Case stream{.key = {.device = device}, .status = Status::Passed, .energy = Energy{.gpu_j = joules}};
  JobTally tally(20);
  for (int second = 0; second < 20; ++second) {
    const int rate = second < 10 ? first_rate : last_rate;
    for (int job = 0; job < rate; ++job) {
      tally.add({.since_s = 1.0 * second,
                 .end_s = second + 1.0,
                 .latency_s = 2.0 / rate,
                 .activities = spent(1, 0, 2, 0)});
    }
  }
  store_tally(tally, SustainMethod::Command, 2, stream);
  return stream;
}

TEST(Streams, AddUpAndShowTheWorstFall) {
  Case node{.needs = Needs::Gpu, .status = Status::Passed};
  const Case idle{.status = Status::Passed};
  std::vector streams{stream_of(0, 15, 15, 4), stream_of(1, 12, 8, 6), stream_of(0, 15, 15, std::nullopt),
                      idle};
  add_streams(node, streams, {});
  const SustainedRun run = node.sustained.value_or(SustainedRun{});
  EXPECT_DOUBLE_EQ(run.jobs_per_s, 40);
  EXPECT_EQ(std::tuple(run.method, run.limit, run.jobs_in_flight, run.streams),
            std::tuple(SustainMethod::Command, NodeLimit::Files, 6, 3));
  EXPECT_NEAR(run.latency_median_s.value_or(0), 2.0 / 15, 1e-3);
  EXPECT_NEAR(run.latency_p99_s.value_or(0), 2.0 / 8, 2e-3);
  EXPECT_DOUBLE_EQ(run.gpu_j.value_or(0), 3);
  EXPECT_DOUBLE_EQ(run.speed_fall.value_or(0), 1.0 / 3);
  EXPECT_EQ(run.slowest_gpu, 1);
  EXPECT_FALSE(run.cpu_j);
  EXPECT_THAT(node.notes,
              ::testing::ElementsAre(HasSubstr("GPU 1 ran at 33%"), HasSubstr("speed fell by 33%")));

  streams[0].status = Status::TimedOut;
  streams[1].status = Status::Wrong;
  add_streams(node, streams, {});
  EXPECT_EQ(node.status, Status::Wrong);
  EXPECT_THAT(node.reason, HasSubstr("on GPU 1"));
}

class Sustaining : public InFolder {
 protected:
  [[nodiscard]] Case sustained(const std::string& arguments, int status = 0,
                               const std::string& program = "reprise") const {
    const Outcome outcome =
        reprise("run " + arguments + " --samples 1 --sustain 0.2 --overwrite", {}, program);
    EXPECT_EQ(outcome.status, status) << outcome.out << outcome.err;
    return read_result(file("result.json")).cases.at(0);
  }

  static void expect_figures(const Case& one, SustainMethod method) {
    SCOPED_TRACE(one.key.workload + ' ' + one.key.variant + ' ' + ::testing::PrintToString(one.notes));
    const SustainedRun run = one.sustained.value_or(SustainedRun{});
    EXPECT_EQ(run.method, method);
    EXPECT_GT(run.jobs_per_s, 0);
    EXPECT_GE(run.jobs_in_flight, run.streams.value_or(1));
    EXPECT_GT(run.latency_median_s, 0);
    EXPECT_GE(run.latency_p99_s, run.latency_median_s);
    ASSERT_TRUE(run.limit);
    EXPECT_TRUE(uses_gpu(one.needs) || run.limit == NodeLimit::Files || run.limit == NodeLimit::Host);
  }

  // The volume has three slabs, and the last is thinner.
  void expect_volume_is_read(const std::string& variant) const {
    ASSERT_EQ(reprise("generate minkowski --set nx=256 --set ny=256 --set nz=150 --out scan").status, 0);
    for (const char* problem : {"minkowski --set threshold=0.5", "minkowski-curve --set levels=3"})
      expect_figures(
          sustained(fmt::format("{} --variant {} --input volume=scan/volume.npy", problem, variant)),
          SustainMethod::Command);
  }
};

TEST_F(Sustaining, FillsTheCoresAndVerifiesTheJobsAfterwards) {
  EXPECT_EQ(reprise("run toy --variant z-right --variant wrong-when-tired --samples 1 --sustain 1 --label n7",
                    {}, "reprise-faulty")
                .status,
            1);
  const Result result = read_result(file("result.json"));
  EXPECT_EQ(result.machine.name, "n7");
  EXPECT_THAT(result.cases.at(0).reason, HasSubstr("under sustained load"));
  expect_figures(result.cases.at(1), SustainMethod::Variant);
  const SustainedRun run = result.cases.at(1).sustained.value_or(SustainedRun{});
  EXPECT_EQ(run.streams, run.jobs_in_flight);
  EXPECT_LE(run.streams, result.machine.ceilings.host.threads);
  EXPECT_DOUBLE_EQ(run.seconds.value_or(0), 1);
  expect_refusal(reprise("run toy --variant z-right --sustain 2 --resume", {}, "reprise-faulty"),
                 "another --sustain");
}

TEST_F(Sustaining, RunsEachBatchCommandInOneProcess) {
  for (const std::string workload : {"subtraction", "pulsar-search", "pca-sift"}) {
    const Case one = sustained(workload + " --variant cpu-tuned");
    expect_figures(one, SustainMethod::Command);
    EXPECT_EQ(one.sustained.value_or(SustainedRun{}).streams, 1);
  }
}

TEST_F(Sustaining, RunsTheVariantIfThereIsNoCommandOrItRefuses) {
  expect_figures(sustained("minkowski --variant cpu-tuned"), SustainMethod::Variant);
  const Case refused = sustained("toy --variant z-right", 0, "reprise-faulty");
  expect_figures(refused, SustainMethod::Variant);
  EXPECT_THAT(refused.notes,
              ::testing::Contains(HasSubstr("not the batch command's: the command takes no toys")));
}

TEST_F(Sustaining, RunsEachBatchCommandOnEveryGpu) {
  SKIP_WITHOUT_GPU();
  for (const std::string workload : {"subtraction", "pulsar-search", "pca-sift"}) {
    const Case tuned = sustained(workload + " --variant cuda-tuned");
    expect_figures(tuned, SustainMethod::Command);
    EXPECT_EQ(tuned.sustained.value_or(SustainedRun{}).streams, static_cast<int>(gpu::describe_all().size()));
    expect_figures(sustained(workload + " --variant cuda"), SustainMethod::Command);
  }
}

TEST_F(Sustaining, RunsOtherWorkloadsOnEveryGpu) {
  SKIP_WITHOUT_GPU();
  for (const std::string workload : {"minkowski", "convolution", "harmonic-sum"})
    expect_figures(sustained(workload + " --variant cuda-tuned"), SustainMethod::Variant);
}

TEST_F(Sustaining, TakesAUsersFilesWithWhatDescribesThem) {
  ASSERT_EQ(reprise("generate pulsar-search --set samples=32768 --set channels=1 --out beam").status, 0);
  expect_figures(sustained("pulsar-search --variant cpu-tuned --input observation=beam/pulsar.dat"),
                 SustainMethod::Command);
}

TEST_F(Sustaining, ReadsAUsersVolumeInEachJob) { expect_volume_is_read("cpu-tuned"); }

TEST_F(Sustaining, ReadsAUsersVolumeInEachJobOnAGpu) {
  SKIP_WITHOUT_GPU();
  expect_volume_is_read("cuda-tuned");
}

TEST_F(Sustaining, PrintsTheRateOfASearchOverAllTheDmsThatTheCommandTries) {
  ASSERT_EQ(reprise("generate pulsar-search --set samples=8192 --set channels=4 --out beam").status, 0);
  const Outcome outcome = reprise(
      "run pulsar-search --variant cpu-tuned --input observation=beam/pulsar.fil --samples 1 --sustain 0.2");
  EXPECT_THAT(outcome.out,
              ::testing::ContainsRegex("latency, median.*\\| cpu-tuned +\\|[^|]+\\| [0-9.]+ +\\| [0-9]+ "));
  const Metric trials = read_result(file("result.json")).cases.at(0).metrics.at("trial_dms");
  const Outcome search = reprise("search beam/pulsar.fil");
  EXPECT_THAT(search.out + search.err, HasSubstr(fmt::format(" at {} DMs ", trials.value)));
}

TEST_F(Sustaining, GivesAUsersVariantAProcessForEachJob) {
  const Case one =
      sustained("subtraction --variant two-bands --set width=320 --set height=256", 0, "reprise-extended");
  expect_figures(one, SustainMethod::Command);
  const SustainedRun run = one.sustained.value_or(SustainedRun{});
  EXPECT_EQ(run.streams, run.jobs_in_flight);
}

TEST_F(Sustaining, CatchesAVariantThatIsWrongOnlyInTheCommand) {
  const Case one = sustained("pca-sift --variant wrong-after-first-job", 1, "reprise-faulty");
  EXPECT_EQ(one.status, Status::Wrong);
  EXPECT_THAT(one.reason, HasSubstr("under sustained load, in the command's job, descriptor"));
}

TEST_F(Sustaining, TakesFewerJobsIfMemoryRunsOut) {
  const Case one = sustained("pca-sift --variant needs-the-node-to-itself", 0, "reprise-faulty");
  EXPECT_EQ(one.sustained.value_or(SustainedRun{}).jobs_in_flight, 1);
}

TEST_F(Sustaining, DoesNotWaitForAStreamThatHasCrashed) {
  const Case one = sustained("pca-sift --variant crashes-once", 1, "reprise-faulty");
  EXPECT_EQ(one.status, Status::Crashed);
  EXPECT_THAT(one.reason, HasSubstr("under sustained load, ended by signal"));
}

TEST_F(Sustaining, CopiesTheInputsUntilTheyExceedTheCaches) {
  write_text_file(file("a"), std::string(600, 'a'));
  write_text_file(file("b"), std::string(400, 'b'));
  const CommandFiles::Parts parts{{file("a[2]")}, {file("b")}};
  EXPECT_EQ(CommandFiles::copies_of(parts, 10'000), 20);
  EXPECT_EQ(CommandFiles::copies_of(parts, 10), 2);
  EXPECT_EQ(CommandFiles::copies_of(parts, 1'000'000'000), 2048);
}

TEST_F(Sustaining, SaysHowMuchRoomTheCopiesNeedBeforeItFillsTheDisk) {
  write_text_file(file("sparse"), "");
  const std::uintmax_t available = std::filesystem::space(file("sparse")).available;
  std::error_code error;
  std::filesystem::resize_file(file("sparse"), 2 * available, error);
  if (error || available == 0) SKIP_BECAUSE("needs a sparse file that is larger than the free space");
  EXPECT_THAT([&] { CommandFiles(file("problem")).copy_inputs({{file("sparse")}}); },
              ::testing::ThrowsMessage<FileFailure>(HasSubstr("MB for copies of its inputs")));
}

TEST_F(Sustaining, ChecksAnOutputThatIsUnlikeTheVerifiedOnes) {
  const CommandFiles files(file(""));
  make_folder(files.verdict().parent_path());
  write_text_file(files.input_digest(0, 0), "d");
  VerifiedSolutions verified;
  int checks = 0;
  // The right answer is 1, and a job with no answer leaves the output as it finds it.
  const auto job = [&](Turn::Phase phase, std::optional<double> answer) {
    double output = 1;
    const auto check = [&](const Path& /*reference*/) {
      ++checks;
      return Checks{{.name = "error", .value = std::abs(output - 1), .limit = 0.1}};
    };
    const Solution solution{.output_bytes = {std::as_writable_bytes(std::span(&output, 1))},
                            .check_against = check};
    SolutionJudge judge(files, verified, 0, phase);
    judge.solving(solution.output_bytes);
    if (answer) output = *answer;
    judge.solved(solution);
    judge.require_sound(/*has_failed=*/false);
  };
  job(Turn::Phase::WarmUp, 1);
  verified.earn(1e9);
  job(Turn::Phase::Timed, 1);
  EXPECT_EQ(checks, 1);
  job(Turn::Phase::Timed, 1.01);
  EXPECT_EQ(checks, 2);
  job(Turn::Phase::Timed, 1.02);
  EXPECT_EQ(checks, 2) << "the time for checks is spent";
  job(Turn::Phase::Closing, 1);
  EXPECT_EQ(checks, 3);
  EXPECT_THROW(job(Turn::Phase::Timed, std::nullopt), UnsoundRun);
  verified.earn(1e9);
  EXPECT_THROW(job(Turn::Phase::Timed, 2), WrongAnswer);
}

}  // namespace
}  // namespace reprise::test
