// Tests the parameter that confines a variant to a part of the GPU.
#include "harness/results/floor.hpp"
#include "harness/run/plan.hpp"
#include "tests/reports/helpers.hpp"

namespace reprise::test {
namespace {

using Multiprocessors = WithResults;

TEST_F(Multiprocessors, AreInTheKeyOnlyOfAConfinedCase) {
  const std::vector<CaseKey> keys = plan_cases({.workloads = {"image-difference"},
                                                .variants = {"serial", "cuda-naive"},
                                                .settings = {{multiprocessors_parameter, {"all", "4"}}}});
  ASSERT_EQ(keys.size(), 3);
  EXPECT_EQ(keys[1], plan_cases({.workloads = {"image-difference"}, .variants = {"cuda-naive"}}).at(0));
  EXPECT_EQ(keys[2].multiprocessors(), 4);
  EXPECT_EQ(baseline_of(keys[2]), keys[0]);
}

TEST_F(Multiprocessors, CutOnlyTheArithmeticOfTheFloor) {
  const MachineRecord machine{.gpus = {{.multiprocessors = 100}},
                              .ceilings = {.gpu = GpuCeilings{.read_bytes_per_s = 7, .fp32_flops = 50}}};
  const GpuCeilings cut = ceilings_for({.parameters = {{{multiprocessors_parameter, 10.0}}}}, machine)
                              .gpu.value_or(GpuCeilings{});
  EXPECT_EQ(std::pair(cut.read_bytes_per_s, cut.fp32_flops), std::pair(7.0, 5.0));
}

TEST_F(Multiprocessors, DoNotFailALimitThatIsForTheWholeGpu) {
  const Case whole = timed_case("image-difference", "cuda-naive", 1);
  Case confined = timed_case("image-difference", "cuda-naive", 30);
  confined.key.parameters.values[multiprocessors_parameter] = 4.0;
  save("r.json", {whole, confined});
  write_text_file(
      file("spec.json"),
      R"({"limits": [{"workload": "image-difference", "variant": "cuda-naive", "max_seconds": 2}]})");
  const Outcome outcome = reprise("accept spec.json r.json");
  EXPECT_EQ(outcome.status, 0) << outcome.out << outcome.err;
}

TEST_F(Multiprocessors, AreAllThatAConfinedKernelRunsOn) {
  SKIP_WITHOUT_GPU();
  const Outcome outcome = reprise(
      "run toy --variant gpu-z-census --samples 2 --set gpu_multiprocessors=4,12,4000", {}, "reprise-faulty");
  const std::vector<Case> cases = read_result(file("result.json")).cases;
  ASSERT_EQ(cases.size(), 3) << outcome.err;
  if (cases[0].reason.find("CUDA 12.6") != std::string::npos) SKIP_BECAUSE(cases[0].reason);
  for (const Case& one : {cases[0], cases[1]}) {
    ASSERT_EQ(one.status, Status::Passed) << one.reason;
    for (const char* count : {"used", "told"})
      EXPECT_EQ(one.metrics.at(count).value, one.key.multiprocessors());
  }
  EXPECT_THAT(cases[2].reason, HasSubstr("this GPU has only"));
}

}  // namespace
}  // namespace reprise::test
