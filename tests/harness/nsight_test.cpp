// The two CSV files beside this one are what Nsight Compute 2026.1 printed for two variants of `convolution`,
// which were profiled on an H200.
#include "harness/profile/ncu_table.hpp"
#include "harness/results/result_file.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {
namespace {

using ::testing::ContainsRegex;
using ::testing::ElementsAre;

class Nsight : public InFolder {
 protected:
  static Path table(const std::string& variant) {
    return source_folder() / ("tests/harness/ncu-" + variant + ".csv");
  }

  void put_script(const std::string& name, const std::string& body) {
    make_folder(file(name).parent_path());
    write_text_file(file(name), "#!/bin/sh\n" + body + "\n");
    std::filesystem::permissions(file(name), std::filesystem::perms::owner_all);
  }

  Outcome with_only_our_tools(const std::string& line) {
    Arguments command{"PATH=" + file("bin").string(), "CUDA_HOME=none", built("reprise"), "profile"};
    std::ranges::move(split(line, " "), std::back_inserter(command));
    return finish(start(command));
  }
};

class RecordedCounters : public Nsight {
 protected:
  void SetUp() override {
    if (!std::filesystem::exists(table("cuda-shared")))
      SKIP_BECAUSE("needs the checkout that it was built from");
  }
};

TEST_F(RecordedCounters, GiveEachKernelItsStageAndItsBound) {
  const CaseCounters counters = parse_ncu_table(read_text_file(table("cuda-shared")));
  ASSERT_EQ(counters.kernels.size(), 3);
  const KernelCounters& kernel = counters.kernels[1];
  EXPECT_EQ(kernel.name, "convolve_cells");
  EXPECT_THAT(kernel.ranges, ElementsAre("convolve", "pixels"));
  EXPECT_NEAR(kernel.seconds, 1.75e-3, 1e-5);
  EXPECT_EQ(kernel.bound(), "shared memory, 99% busy");
  // Counted from the tile's layout, as in docs/profiling.md: 20 for each block and tap.
  EXPECT_NEAR(kernel.find("bank_conflicts").value_or(0), 20.0 * 145 * 145 * 441, 1e6);
  for (const Counter& counter : all_counters()) EXPECT_TRUE(kernel.find(counter.key)) << counter.key;
}

// The stand-in's report is the table itself.
TEST_F(RecordedCounters, OfTwoVariantsStandSideBySide) {
  put_script("bin/ncu", R"sh([ "$1" = --import ] && exec /bin/cat "$2"
echo "$@" >>commands
for word; do case $word in --export=*) report=${word#*=};; --variant=*) variant=${word#*=};; esac; done
/bin/cp ')sh" + table("").parent_path().string() +
                            R"sh('/ncu-$variant.csv "$report")sh");
  const Outcome outcome =
      with_only_our_tools("convolution --variant cuda-shared --variant cuda-thread-swap --tool ncu");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_THAT(outcome.out,
              ContainsRegex(R"(bound by [^x]*bank conflicts +\| 186 million +\| 121 million +\| 0.650x)"));
  EXPECT_TRUE(std::filesystem::exists(file("convolution-cuda-thread-swap.ncu-rep")));
  EXPECT_THAT(with_only_our_tools("--import convolution-cuda-shared.ncu-rep").out,
              HasSubstr("shared memory, 99% busy"));
  expect_refusal(with_only_our_tools("--import commands"), "commands: ncu printed no table");

  EXPECT_THAT(
      with_only_our_tools("convolution --variant cuda-shared --set pitch=42,53 --tool ncu --out p").out,
      HasSubstr("| cuda-shared pitch=42 "));
  EXPECT_THAT(read_text_file(file("commands")),
              ContainsRegex("p-cuda-shared-pitch-53.ncu-rep .* --set=pitch=53\n$"));
  expect_refusal(with_only_our_tools("convolution --variant cuda-shared,hybrid --tool nsys"),
                 "with --tool ncu of two");
  expect_refusal(with_only_our_tools("convolution --variant hybrid,hybrid --tool ncu"), "are the same");
}

TEST(Counters, AddUpLaunchesByTheirKind) {
  const CaseCounters counters = parse_ncu_table(
      "==WARNING== first\n"
      R"("ID","Kernel Name","gpu__time_duration.sum","smsp__inst_executed.sum","gpu__dram_throughput.avg.pct_of_peak_sustained_elapsed")"
      "\n"
      R"("","","ns","inst","%"
"0","copy","1,000","1,500","50"
"1","copy","3,000","500","90"
"2","idle","10","n/a","1")");
  ASSERT_EQ(counters.kernels.size(), 2);
  EXPECT_EQ(counters.kernels[0].launches, 2);
  EXPECT_EQ(counters.kernels[0].find("instructions"), 2000);
  EXPECT_EQ(counters.kernels[0].find("memory_busy"), 80);
  EXPECT_EQ(counters.kernels[0].bound(), "") << "another unit may be busier";
  EXPECT_EQ(counters.kernels[0].find("coalescing"), std::nullopt);

  EXPECT_EQ(counters.total().find("instructions"), std::nullopt);
  EXPECT_THROW(parse_ncu_table("\"ID\",\"Kernel Name\"\n\"0\",\"copy\""), InputError);
}

TEST(Counters, NameTheBusiestUnitOrElseTheLongestWait) {
  const auto bound_with = [](std::map<std::string, double> values) {
    values.insert(
        {{"memory_busy", 10}, {"l2_busy", 10}, {"l1_busy", 10}, {"shared_busy", 0}, {"compute_busy", 10}});
    return KernelCounters{.values = values}.bound();
  };
  EXPECT_EQ(bound_with({{"memory_busy", 85}, {"l2_busy", 70}}), "memory, 85% busy");
  EXPECT_EQ(bound_with({{"l1_busy", 90}, {"shared_busy", 20}}), "L1 cache, 90% busy");
  EXPECT_EQ(bound_with({{"compute_busy", 90}, {"fp64_busy", 90}}), "fp64 arithmetic, 90% busy");
  EXPECT_EQ(bound_with({{"compute_busy", 90}, {"fp32_busy", 40}}), "instructions, 90% busy");
  EXPECT_EQ(bound_with({{"global_stalls", 9}, {"barrier_stalls", 2}}), "latency: waits for global memory");
  EXPECT_EQ(bound_with({{"waves", 0.1}, {"occupancy", 10}, {"occupancy_limit", 100}}),
            "latency: too few blocks");
}

TEST_F(Nsight, SystemsIsFoundInsideCompute) {
  put_script("bin/ncu", "exit 1");
  for (const std::string release : {"2024.1", "2025.3"})
    put_script("nsight-compute-" + release + "/host/target-linux-x64/nsys",
               "echo \"$@\" >reprise-list.nsys-rep; echo " + release);
  const Outcome outcome = with_only_our_tools("--tool nsys -- list --json");
  EXPECT_EQ(outcome.status, 0) << outcome.err;
  EXPECT_EQ(outcome.out, "2025.3\n");
  EXPECT_THAT(read_text_file(file("reprise-list.nsys-rep")), ::testing::EndsWith("reprise list --json\n"));
  expect_refusal(with_only_our_tools("--tool nsys --stage sum -- list"), "--stage does not go with");
}

TEST_F(Nsight, SystemsNamesTheLibrariesThatItsImporterLacks) {
  put_script("bin/nsys", ": >convolution-serial.qdstrm");
  const Outcome outcome = with_only_our_tools("convolution --variant serial --tool nsys");
  EXPECT_EQ(outcome.status, 1);
  EXPECT_THAT(outcome.err, HasSubstr("libdw.so.1"));
}

TEST_F(Nsight, KeepsCountersOnlyForAGpusCases) {
  ASSERT_EQ(reprise("run convolution --variant serial --samples 1 --out r.json").status, 0);
  const std::string before = read_text_file(file("r.json"));
  expect_refusal(reprise("profile convolution --result r.json"), "no passed case of a built-in GPU variant");
  expect_refusal(reprise("profile --result r.json --size large"), "--size does not go with --result");
  EXPECT_EQ(read_text_file(file("r.json")), before);
}

TEST_F(Nsight, ComputeKeepsItsCountersInAResult) {
  SKIP_WITHOUT_GPU();
  ASSERT_EQ(
      reprise(
          "run convolution --variant cuda-shared --set width=300 --set height=200 --samples 2 --out r.json")
          .status,
      0);
  const Outcome outcome = reprise("profile convolution --result r.json");
  if (outcome.err.find("ncu is not installed") != std::string::npos ||
      outcome.out.find("ERR_NVGPUCTRPERM") != std::string::npos)
    SKIP_BECAUSE("needs Nsight Compute, and the right to read the GPU's counters");
  ASSERT_EQ(outcome.status, 0) << outcome.out << outcome.err;
  const CaseCounters counters = read_result(file("r.json")).cases.back().counters.value_or(CaseCounters{});
  ASSERT_EQ(counters.kernels.size(), 3);
  EXPECT_THAT(counters.kernels[1].ranges, ElementsAre("convolve", "pixels"));
  for (const Counter& counter : all_counters())
    EXPECT_TRUE(counters.kernels[1].find(counter.key)) << counter.key;
}

}  // namespace
}  // namespace reprise::test
