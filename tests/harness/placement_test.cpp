// Tests that a case gets the CPUs of the job and no more, and that its result says where and when it ran.
#include "harness/machine/placement.hpp"

#include <sys/mman.h>

#include <cmath>

#include "harness/device/backend_choice.hpp"
#include "harness/results/result_file.hpp"
#include "support/job_limits.hpp"
#include "support/text.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::ElementsAre;

class Placement : public InFolder {
 protected:
  // `prefix` holds variables of the environment, or a program such as taskset.
  Outcome run_under(Arguments prefix, const Arguments& options = {}) {
    prefix.insert(prefix.end(),
                  {built("reprise-faulty"), "run", "toy", "--variant", "counts-cpus", "--samples", "1"});
    prefix.insert(prefix.end(), options.begin(), options.end());
    Outcome outcome = finish(start(prefix));
    EXPECT_EQ(outcome.status, 0) << outcome.err;
    result = read_result(file("result.json"));
    return outcome;
  }
  void save(const std::string& name, const std::string& text) {
    make_folder(file(name).parent_path());
    write_text_file(file(name), text);
  }

  Result result;
};

TEST_F(Placement, ChildrenGetEveryCpuUnderAnyBinding) {
  if (usable_threads() < 2) SKIP_BECAUSE("needs two CPUs");
  for (const std::string setting : {"OMP_PROC_BIND=true", "OMP_PLACES=cores", "GOMP_CPU_AFFINITY=0"}) {
    run_under({setting});
    const Case& one = result.cases.at(0);
    EXPECT_EQ(one.metrics.at("cpus").value, job_cpus().size()) << setting;
    EXPECT_EQ(one.metrics.at("team").value, default_threads()) << setting;
    EXPECT_EQ(result.machine.ceilings.host.threads, usable_threads());
    const Binding binding = result.machine.binding.value_or(Binding{});
    EXPECT_EQ(binding.cpus, describe_binding().cpus);
    EXPECT_TRUE(binding.openmp_environment.contains(setting.substr(0, setting.find('='))));
  }
}

// conda-forge can put LLVM's OpenMP in the place of GCC's, and Clang always uses it.
TEST_F(Placement, AnHonestVariantPassesUnderLlvmsOpenMp) {
  const Path runtime = "/usr/lib/llvm-22/lib/libomp.so.5";
  if (usable_threads() < 2) SKIP_BECAUSE("needs two CPUs");
  if (!std::filesystem::exists(runtime)) SKIP_BECAUSE("needs libomp-22-dev, which scripts/lint installs");
  std::filesystem::create_symlink(runtime, file("libgomp.so.1"));
  const Outcome outcome = finish(start({"env", "LD_LIBRARY_PATH=" + file("").string(), built("reprise"),
                                        "run", "minkowski", "--variant", "serial"}));
  EXPECT_EQ(outcome.status, 0) << outcome.err;
}

TEST_F(Placement, ChildrenStayWithinTheJob) {
  const std::string cpu = std::to_string(job_cpus().back());
  run_under({"OMP_PROC_BIND=true", "taskset", "--cpu-list", cpu});
  EXPECT_EQ(result.cases.at(0).metrics.at("cpus").value, 1);
  EXPECT_EQ(result.machine.cpu.hardware_threads, 1);
  EXPECT_EQ(result.machine.binding.value_or(Binding{}).cpus, cpu);
  run_under({"SLURM_CPUS_ON_NODE=1"});
  EXPECT_EQ(result.cases.at(0).metrics.at("team").value, 1);
}

TEST_F(Placement, ThreadsThatAVariableHasCutAreNoted) {
  if (usable_threads() < 2) SKIP_BECAUSE("needs two CPUs");
  EXPECT_THAT(run_under({"OMP_NUM_THREADS=1"}).err, HasSubstr("OMP_NUM_THREADS has cut the threads to 1"));
  EXPECT_THAT(result.cases.at(0).notes, ::testing::Contains(HasSubstr("OMP_NUM_THREADS")));
  EXPECT_EQ(result.machine.ceilings.host.threads, usable_threads());
  EXPECT_THAT(run_under({"OMP_THREAD_LIMIT=1"}, {"--threads", "2"}).err,
              ::testing::Not(HasSubstr("has cut")));
  EXPECT_EQ(result.cases.at(0).metrics.at("team").value, 2);
}

TEST_F(Placement, AListOfThreadsIsASweep) {
  const Outcome outcome = run_under({}, {"--variant", "serial", "--threads", "1, 3", "--threads", "2,3"});
  std::vector<double> teams;
  teams.reserve(result.cases.size());
  for (const Case& one : result.cases)
    teams.push_back(one.metrics.contains("team") ? one.metrics.at("team").value : 0);
  EXPECT_THAT(teams, ElementsAre(0, 1, 3, 2));
  EXPECT_THAT(outcome.out, HasSubstr("counts-cpus threads=3"));
  for (const char* bad : {"0", "1,x", "1.5", ","})
    expect_refusal(reprise("run", {"--threads", bad}), "--threads");
  expect_refusal(reprise("reproduce --quick --threads 1,2"), "one number");
}

TEST_F(Placement, TheTightestCpuQuotaCounts) {
  if (std::getenv("SLURM_CPUS_ON_NODE") != nullptr) SKIP_BECAUSE("needs to run outside Slurm");
  save("v2/proc/self/cgroup", "0::/pod/box\n");
  save("v2/sys/fs/cgroup/pod/cpu.max", "250000 100000\n");
  save("v2/sys/fs/cgroup/pod/box/cpu.max", "max 100000\n");
  EXPECT_EQ(cpu_limit(file("v2")), 2.5);
  save("v1/proc/self/cgroup", "6:cpuset:/\n5:cpu,cpuacct:/box\n");
  for (const auto& [folder, quota] : {std::pair{"", "-1"}, {"box/", "100000"}}) {
    save(std::string("v1/sys/fs/cgroup/cpu,cpuacct/") + folder + "cpu.cfs_quota_us", quota);
    save(std::string("v1/sys/fs/cgroup/cpu,cpuacct/") + folder + "cpu.cfs_period_us", "50000");
  }
  EXPECT_EQ(cpu_limit(file("v1")), 2);
  EXPECT_TRUE(std::isinf(cpu_limit(file("none"))));
}

TEST(BackendChoices, FollowTheQuotaAndTheMemoryLimit) {
  EXPECT_FALSE(gpu_would_pay(10, 0.5, 64, 8e9));
  EXPECT_TRUE(gpu_would_pay(10, 0.5, 2, 8e9));
  EXPECT_FALSE(gpu_would_pay(10, 0.5, 2, 5e8));
}

TEST(FirstTouches, ReachEveryPageOfAnArrayMadeInTheirScope) {
  constexpr std::size_t bytes = 64 << 20;
  const auto resident_share = [](HostArray<char> array) {
    std::vector<unsigned char> pages(bytes / sysconf(_SC_PAGESIZE));
    EXPECT_EQ(mincore(array.data(), bytes, pages.data()), 0);
    return static_cast<double>(
               std::ranges::count_if(pages, [](unsigned char page) { return (page & 1U) != 0; })) /
           std::ssize(pages);
  };
  const FirstTouch placement(parallel_touch(2));
  EXPECT_EQ(resident_share(HostArray<char>(bytes)), 1);
}

TEST_F(Placement, TheFileSystemIsThatOfTheLongestMountPoint) {
  save("mounts",
       "a / ext4 rw 0 0\nb /no/such lustre rw 0 0\nc /no/such/fast\\040disk xfs rw 0 0\n"
       "d /no/such/fast\\040disk tmpfs rw 0 0\n");
  EXPECT_EQ(file_system_of("/no/such/file", file("mounts")), "lustre");
  EXPECT_EQ(file_system_of("/no/such/fast disk", file("mounts")), "tmpfs");
  EXPECT_EQ(file_system_of("/no/suchlike", file("mounts")), "ext4");
}

TEST_F(Placement, AResultSaysWhenAndWhereItWasMade) {
  run_under({});
  EXPECT_THAT(result.started.value_or(""), ::testing::MatchesRegex("20[0-9-]{8}T[0-9:]{8}Z"));
  EXPECT_EQ(result.finished, true);
  EXPECT_EQ(result.file_systems.value_or(std::map<std::string, std::string>())["scratch"],
            file_system_of(file("")));
  for (const GpuRecord& gpu : result.machine.gpus)
    EXPECT_THAT(gpu.uuid.value_or(""),
                ::testing::MatchesRegex("GPU-[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}"));
}

TEST_F(Placement, CasesTakeTurnsWithTheirLaunches) {
  const Outcome outcome = run_under({}, {"--variant", "serial", "--launches", "3"});
  std::vector<std::string> order;
  for (const std::string& word : split(outcome.err, " :\n")) {
    if (word == "serial" || word == "counts-cpus") order.push_back(word);
  }
  EXPECT_THAT(order, ElementsAre("serial", "counts-cpus", "counts-cpus", "serial", "serial", "counts-cpus"));
  const Case& one = result.cases.at(1);
  EXPECT_THAT(one.processes, ElementsAre(0, 1, 2));
  const Timing cold = one.cold.value_or(Timing{});
  ASSERT_EQ(cold.samples.size(), 3);
  EXPECT_GT(cold.samples[0], one.setup_s);
  EXPECT_EQ(one.speedup.value_or(Speedup{}).cold_over_serial,
            result.cases[0].cold.value_or(Timing{}).median / cold.median);
}

}  // namespace
}  // namespace reprise::test
