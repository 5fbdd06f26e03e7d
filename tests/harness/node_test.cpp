// Tests the cache flush, the energy counters, and the sustained load of a whole node.
#include <omp.h>
#include <unistd.h>

#include <set>

#include "harness/machine/energy.hpp"
#include "harness/machine/host_ceilings.hpp"
#include "harness/results/result_file.hpp"
#include "harness/run/sustain.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using Node = InFolder;

TEST(CacheFlush, LeavesTheCaseItsThreads) {
  const int usual = omp_get_max_threads();
  omp_set_num_threads(2);
  HostCacheFlusher().flush(4);
  const std::set<Path> ready(std::filesystem::directory_iterator("/proc/self/task"), {});
#pragma omp parallel
  EXPECT_TRUE(ready.contains(Path("/proc/self/task") / std::to_string(gettid())));
  omp_set_num_threads(usual);
}

TEST(PowerGauge, CountsWholeStepsThroughAWrap) {
  PowerGauge gauge(100);
  // 250 W, on a counter that moves every tenth reading.
  for (int reading = 7; reading < 95; ++reading) {
    gauge.add(0.01 * reading, 25 * (reading / 10) % 100);
    EXPECT_EQ(gauge.watts().has_value(), reading >= 40);
  }
  EXPECT_NEAR(gauge.watts().value_or(0), 250, 1e-9);
}

TEST_F(Node, ReadsEachPackageAndNoCounterThatStandsStill) {
  const auto add_zone = [&](const std::string& zone, const char* name) {
    make_folder(file(zone));
    write_text_file(file(zone + "/name"), name);
    write_text_file(file(zone + "/energy_uj"), "0");
  };
  EXPECT_FALSE(EnergyMeter(nullptr, file("")).has_counters());
  add_zone("intel-rapl:0", "psys\n");
  EXPECT_FALSE(EnergyMeter(nullptr, file("")).has_counters());
  add_zone("intel-rapl:1", "package-0\n");
  EXPECT_FALSE(EnergyMeter(nullptr, file("")).finish(1));

  EnergyMeter meter(nullptr, file(""));
  while (meter.seconds() < 1) {
    write_text_file(file("intel-rapl:1/energy_uj"), std::to_string(std::lround(meter.seconds() * 50e6)));
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
  }
  const Energy energy = meter.finish(10).value_or(Energy{});
  EXPECT_NEAR(energy.cpu_j.value_or(0) * 10 / energy.window_s, 50, 20);
  EXPECT_FALSE(energy.gpu_j);
}

Case stream_of(int device, double first_rate, double last_rate, double joules) {
  Case stream{.key = {.device = device}, .status = Status::Passed, .energy = Energy{.gpu_j = joules}};
  TimeSeries speed;
  for (int k = 0; k < 20; ++k) {
    speed.seconds.push_back(k + 1);
    speed.values.push_back(k < 10 ? first_rate : last_rate);
  }
  stream.sustained = {.jobs_per_s = (first_rate + last_rate) / 2, .speed = speed};
  return stream;
}

TEST(Streams, AddUpAndShowTheWorstFall) {
  Case node{.needs = Needs::Gpu, .status = Status::Passed};
  std::vector streams{stream_of(0, 30, 30, 2), stream_of(1, 12, 8, 6)};
  add_streams(node, streams);
  const SustainedRun run = node.sustained.value_or(SustainedRun{});
  EXPECT_DOUBLE_EQ(run.jobs_per_s, 40);
  EXPECT_DOUBLE_EQ(run.gpu_j.value_or(0), 3);
  EXPECT_DOUBLE_EQ(run.speed_fall.value_or(0), 1.0 / 3);
  EXPECT_EQ(run.slowest_gpu, 1);
  EXPECT_FALSE(run.cpu_j);
  EXPECT_THAT(node.notes,
              ::testing::ElementsAre(HasSubstr("GPU 1 ran at 33%"), HasSubstr("speed fell by 33%")));

  streams[0].status = Status::TimedOut;
  streams[1].status = Status::Wrong;
  add_streams(node, streams);
  EXPECT_EQ(node.status, Status::Wrong);
  EXPECT_THAT(node.reason, HasSubstr("on GPU 1"));
}

TEST_F(Node, HoldsAStreamOnEachCoreAndVerifiesItAfterwards) {
  EXPECT_EQ(reprise("run toy --variant z-right --variant wrong-when-tired --samples 1 --sustain 1 --label n7",
                    {}, "reprise-faulty")
                .status,
            1);
  const Result result = read_result(file("result.json"));
  EXPECT_EQ(result.machine.name, "n7");
  EXPECT_THAT(result.cases.at(0).reason, HasSubstr("under sustained load"));
  const SustainedRun run = result.cases.at(1).sustained.value_or(SustainedRun{});
  EXPECT_EQ(run.streams, result.machine.ceilings.host.threads);
  EXPECT_DOUBLE_EQ(run.seconds.value_or(0), 1);
  EXPECT_GT(run.jobs_per_s, 0);
  expect_refusal(reprise("run toy --variant z-right --sustain 2 --resume", {}, "reprise-faulty"),
                 "another --sustain");
}

}  // namespace
}  // namespace reprise::test
