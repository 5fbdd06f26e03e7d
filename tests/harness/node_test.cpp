// Tests the cache flush and the energy counters.
#include <omp.h>
#include <unistd.h>

#include <set>

#include "harness/machine/energy.hpp"
#include "harness/machine/host_ceilings.hpp"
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

}  // namespace
}  // namespace reprise::test
