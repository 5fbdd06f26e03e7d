#include <cmath>
#include <numeric>
#include <random>

#include "harness/checks.hpp"
#include "harness/device/stages.hpp"
#include "harness/results/floor.hpp"
#include "harness/results/result_file.hpp"
#include "harness/run/worker.hpp"
#include "harness/split.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

std::vector<double> one_to(int count) {
  std::vector<double> values(count);
  std::iota(values.rbegin(), values.rend(), 1);
  return values;
}

Case passed(const std::string& variant, Needs needs, double seconds) {
  return {.key = {"w", variant},
          .needs = needs,
          .input_digest = "d",
          .status = Status::Passed,
          .total = summarise({seconds}),
          .stages = {{"s", summarise({seconds / 2})}},
          .processes = {0}};
}

TEST(ProcessTasks, ReachTheChildWhole) {
  const FirstProcess first{
      .may_be_the_only = true, .checks_altered_input = true, .previews = true, .energy = true};
  for (const auto& mode : std::vector<decltype(ProcessTask::mode)>{
           TimedSampling{.samples = 4, .processes = 3, .first = first},
           TimedSampling{.first = FirstProcess{}}, TimedSampling{},
           BaselineAnswer{.inputs = BaselineAnswer::Inputs::Altered}, CommandAnswer{},
           SustainedStream{
               .index = 2, .plan = {true, 2, 3, 4, 5, 6, 7, 0.5, 0.25, 0.1}, .shared_folder = "/shared"},
           UnseenTrial{.starts_altered = true, .warm_ups = 5, .samples = 3}}) {
    const ProcessTask task{
        .key = {.workload = "w", .variant = "v"}, .folder = "/not UTF-8 \xe9", .mode = mode};
    EXPECT_EQ(decode_task(encode_task(task)), task);
  }
}

TEST(Statistics, IntervalsAreThoseOfTheSignTest) {
  for (const auto& [count, rank] : {std::pair{6, 1}, {9, 2}, {20, 6}, {100, 40}}) {
    const Timing timing = summarise(one_to(count));
    EXPECT_EQ(timing.median, (count + 1) / 2.0);
    EXPECT_EQ(timing.low, rank);
    EXPECT_EQ(timing.high, count + 1 - rank);
    EXPECT_FALSE(timing.extremes);
  }
  EXPECT_TRUE(summarise(one_to(5)).extremes);
}

TEST(Statistics, PooledIntervalsCoverTheNoiseBetweenLaunches) {
  std::mt19937 random(1);
  std::normal_distribution<double> normal;
  int pooled_hits = 0;
  int naive_hits = 0;
  for (int trial = 0; trial < 1000; ++trial) {
    std::vector<double> samples;
    std::vector<int> launches;
    for (int launch = 0; launch < 3; ++launch) {
      const double offset = 0.05 * normal(random);
      for (int k = 0; k < 20; ++k) samples.push_back(std::exp(offset + 0.01 * normal(random)));
      launches.resize(samples.size(), launch);
    }
    const auto covers = [](const Timing& timing) { return timing.low <= 1 && timing.high >= 1 ? 1 : 0; };
    pooled_hits += covers(summarise(samples, launches));
    naive_hits += covers(summarise(samples));
  }
  EXPECT_GE(pooled_hits, 930);
  EXPECT_LT(naive_hits, 500);
}

TEST(Speedups, AreOverSerialAndTheBestPassedCpuCase) {
  std::vector cases{passed("serial", Needs::OneThread, 8), passed("openmp", Needs::Threads, 4),
                    passed("broken", Needs::Threads, 0.1), passed("cuda", Needs::Gpu, 1),
                    passed("cuda", Needs::Gpu, 1)};
  cases[2].status = Status::Wrong;
  cases[4].input_digest = "another";
  assign_speedups(cases);
  EXPECT_EQ(cases[3].speedup->over_serial, 8);
  EXPECT_EQ(cases[3].speedup->over_best_cpu, 4);
  EXPECT_FALSE(cases[2].speedup);
  EXPECT_FALSE(cases[4].speedup);
}

TEST(Floors, AreTheSlowestResource) {
  const MachineRecord machine{.ceilings = {.host = {.threads = 4,
                                                    .copy_bytes_per_s = 100,
                                                    .read_bytes_per_s = 90,
                                                    .fp32_flops = 8,
                                                    .fp64_flops = 4},
                                           .gpu = GpuCeilings{.copy_bytes_per_s = 100,
                                                              .read_bytes_per_s = 90,
                                                              .fp32_flops = 40,
                                                              .fp64_flops = 20,
                                                              .upload_bytes_per_s = 2,
                                                              .download_bytes_per_s = 2,
                                                              .kernel_launch_s = 0.01}}};
  Case one = passed("cuda", Needs::Gpu, 10);
  one.work = {.bytes = 100, .operations = 40, .fp64 = true, .stages = {"s"}};
  EXPECT_EQ(floor_of(one, machine.ceilings)->seconds, 2);
  EXPECT_EQ(floor_of(one, machine.ceilings)->measured_s, 5);
  one.work.transfer_bytes = 6;
  EXPECT_EQ(floor_of(one, machine.ceilings)->bound, "transfers");
  one.needs = Needs::OneThread;
  EXPECT_EQ(floor_of(one, machine.ceilings)->seconds, 40);
}

TEST(Checks, FailOnNanAndWhenThereAreNone) {
  ErrorTally errors(10);
  errors.add(23, 1, NAN, 1);
  errors.add(24, 1, 5, 1);
  EXPECT_THAT(first_failure({errors.worst("a", 1e30, "")}), HasSubstr("at (x, y) = (3, 2)"));
  EXPECT_FALSE(errors.rms("a", 1e30, "").passed());
  EXPECT_NE(first_failure({}), "");
}

TEST(Stages, AddUpScopesOfOneName) {
  struct Ticks : StageClock {
    int mark() override { return marks++; }
    double seconds_between(int first, int last) override { return last - first; }
    void forget_marks() override { marks = 0; }
    int marks = 0;
  } clock;
  Stages stages;
  {
    const auto outer = stages.scope("outer", clock);
    for (int k = 0; k < 2; ++k) const auto inner = stages.scope("inner", clock);
  }
  const auto times = stages.collect();
  ASSERT_EQ(times.size(), 2);
  EXPECT_EQ(times[0].seconds, 5);
  EXPECT_EQ(times[1].seconds, 2);
  EXPECT_TRUE(stages.collect().empty());
}

TEST(Split, FollowsThePapersFormulaOrFindsTheBest) {
  // The CPU takes three times as long as the GPU, and twice that when they share.
  const auto seconds = [](int gpu) { return gpu == 0 ? 300.0 : std::max(gpu * 1.0, (100 - gpu) * 6.0); };
  const auto split = [&](const Value& setting) {
    return choose_split({{{"split", setting}}}, 100, seconds).gpu_units;
  };
  EXPECT_EQ(split("estimate"), 75);
  EXPECT_NEAR(split("best"), 86, 2);
  EXPECT_EQ(split(0.3), 30);
}

using ResultFiles = InFolder;

TEST_F(ResultFiles, KeepEveryFieldAndStayStrictJson) {
  Case one = passed("v", Needs::GpuAndThreads, 2);
  one.key = {"w", "v", {{{"n", 3.0}, {"x", 0.5}, {"word", "a"}}}, 9, {{"image", {"a.fits", "ab"}}}, 4, 1};
  one.checks = {{"c", NAN, 1, "why", "where"}};
  one.metrics = {{"m", 1.5}};
  one.energy = Energy{.gpu_j = 2, .window_s = 1};
  one.floor = Floor{1, "memory", 2};
  one.previews = {{"p", 2, 1, {0, 255}}};
  write_result(file("a.json"), {.command = {"reprise", "\xff"}, .cases = {one}});
  const Result read = read_result(file("a.json"));
  EXPECT_EQ(read.cases.at(0).key, one.key);
  EXPECT_EQ(read.cases[0].previews.at(0).pixels, one.previews[0].pixels);
  EXPECT_FALSE(read.cases[0].checks.at(0).passed());
  write_result(file("b.json"), read);
  EXPECT_EQ(read_text_file(file("a.json")), read_text_file(file("b.json")));
}

TEST_F(ResultFiles, AreRefusedByNameWhenNewerOrDamaged) {
  for (const auto& [text, cause] :
       std::vector<std::pair<std::string, std::string>>{{R"({"schema": 2})", "newer reprise"},
                                                        {R"({"schema": 1, "bui)", "not valid JSON"},
                                                        {"[1]", "not a reprise result"},
                                                        {std::string(100000, '['), "nested"}}) {
    write_text_file(file("r.json"), text);
    EXPECT_INPUT_ERROR(read_result(file("r.json")), cause);
  }
}

}  // namespace
}  // namespace reprise::test
