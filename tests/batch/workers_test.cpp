// The workers of a batch, and what bounds their memory.
#include "harness/batch/workers.hpp"

#include <omp.h>

#include <atomic>
#include <numeric>
#include <thread>

#include "support/host_array.hpp"
#include "support/page_cache.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

// `work` takes the job's number.
void run_numbered(const Crew& crew, int jobs, const std::function<JobReport(int)>& work) {
  run_jobs(crew, [&, next = 0]() mutable -> BatchJob {
    if (next == jobs) return {};
    return [&, number = next++](int /*worker*/) { return work(number); };
  });
}

TEST(BatchWorkers, OverlapJobsAndReportThemInOrder) {
  std::atomic<int> ended = 0;
  std::vector<int> reported;
  run_numbered({.workers = 3}, 50, [&](int number) -> JobReport {
    // The first job ends last, which it can only do if the others go on beside it.
    EXPECT_TRUE(number > 0 || comes_true([&] { return ended == 49; }));
    ++ended;
    return [&, number] { reported.push_back(number); };
  });
  std::vector<int> expected(50);
  std::iota(expected.begin(), expected.end(), 0);
  EXPECT_EQ(reported, expected);
}

TEST(BatchWorkers, KeepWithinTheMemoryButStillDoAJobThatExceedsIt) {
  std::atomic<int> held = 0;
  std::atomic<int> excess = 0;
  std::atomic<int> done = 0;
  run_numbered({.workers = 8, .memory_bytes = 100}, 60, [&](int number) -> JobReport {
    const int bytes = number == 0 ? 150 : 40;
    require_memory(bytes / 2.0, "reading");
    require_memory(bytes / 2.0, "computing");
    // The oldest job may go beyond the budget.
    const int at_once = held += number > 0 ? bytes : 0;
    if (at_once > 100 + 40) ++excess;
    std::this_thread::sleep_for(std::chrono::milliseconds(2));
    if (number > 0) held -= bytes;
    return [&] { ++done; };
  });
  EXPECT_EQ(excess, 0);
  EXPECT_EQ(done, 60);
}

// Code that keeps scratch space for each of its threads also uses it between its parallel regions.
TEST(BatchWorkers, AreEachThreadZeroToTheirJobs) {
  std::atomic<int> started = 0;
  run_numbered({.workers = 3}, 3, [&](int /*number*/) -> JobReport {
    ++started;
    EXPECT_TRUE(comes_true([&] { return started == 3; }));
    EXPECT_EQ(omp_get_thread_num(), 0);
    return [] {};
  });
}

TEST(BatchWorkers, StopAtAnExceptionAndPassItOn) {
  int started = 0;
  EXPECT_INPUT_ERROR(run_numbered({}, 1000,
                                  [&](int number) -> JobReport {
                                    ++started;
                                    if (number == 5) throw InputError("the sixth");
                                    return [] {};
                                  }),
                     "the sixth");
  EXPECT_EQ(started, 6);
}

TEST(PageCaches, PinPagesOnceAndLetThemGoWhenTheyAreNoLongerWanted) {
  int pins = 0;
  int pinned = 0;
  const auto pin = [&](const HostArray<char>& array) {
    return PageCache::keep_pinned(array.data(), [&](void* /*pages*/, std::size_t /*bytes*/) {
      ++pins;
      ++pinned;
      return [&] { --pinned; };
    });
  };
  const HostArray<char> earlier(1 << 20);
  HostArray<char> survivor;
  {
    const PageCache cache;
    EXPECT_FALSE(pin(earlier));
    for (int k = 0; k < 10; ++k) EXPECT_TRUE(pin(HostArray<char>(1000000 + k)));
    EXPECT_EQ(pins, 1);
    for (std::size_t bytes = 2 << 20; bytes < 40 << 20; bytes += bytes / 4) pin(HostArray<char>(bytes));
    EXPECT_EQ(pinned, 1);
    survivor.resize(5000);
    pin(survivor);
  }
  EXPECT_EQ(pinned, 1);
  survivor = HostArray<char>();
  EXPECT_EQ(pinned, 0);
}

}  // namespace
}  // namespace reprise::test
