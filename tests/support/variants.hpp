// Running variants in the test's own process.
#pragma once

#include <hwy/targets.h>

#include <random>

#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "tests/support/program.hpp"

namespace reprise::test {

inline int draw(std::mt19937& random, int low, int high) {
  return low + static_cast<int>(random() % (high - low + 1));
}

inline bool needs_gpu(const std::string& workload, const std::string& variant) {
  return uses_gpu(registry().variant(workload, variant).info.needs);
}

/// Runs a variant in this process, on poisoned memory. A hybrid gives the GPU `split` of the work.
template <class Job>
typename Job::Output solve(const std::string& name, const typename Job::Input& input, double split = 0.6) {
  const VariantEntry& entry = registry().variant(Job::name, name);
  if (uses_gpu(entry.info.needs)) gpu::select(0);
  Parameters parameters = default_values(entry.info.parameters);
  parameters.values["split"] = split;
  typename Job::Output output = Job::allocate(input);
  const auto variant = make_variant<Job>(entry, {input, output, parameters});
  poison(output);
  // compute-sanitizer's initcheck can see a read of unwritten memory only if nothing has written it.
  if (uses_gpu(entry.info.needs) && std::getenv("REPRISE_TEST_NO_POISON") == nullptr) gpu::poison_buffers();
  Stages stages;
  variant->run(input, output, stages);
  stages.collect();
  return output;
}

/// `Job` is the type for which the variants are registered, as in RegisterWorkload.
template <class Workload, class Job = Workload>
class EachVariant : public ::testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    if (needs_gpu(Workload::name, GetParam())) SKIP_WITHOUT_GPU();
  }

  static void expect_like_serial(const typename Workload::Input& input, double split = 0.6) {
    const auto reference = solve<Job>("serial", input);
    if (GetParam() == "serial") {
      EXPECT_EQ(first_failure(Workload::check_alone(input, reference)), "");
      return;
    }
    // The tuned CPU code is tried with every instruction set that this CPU has.
    for (const auto target :
         GetParam() == "cpu-tuned" ? hwy::SupportedAndGeneratedTargets() : std::vector<std::int64_t>{0}) {
      hwy::SetSupportedTargetsForTest(target);
      EXPECT_EQ(first_failure(Workload::check(input, reference, solve<Job>(GetParam(), input, split))), "")
          << hwy::TargetName(target);
    }
    hwy::SetSupportedTargetsForTest(0);
  }
};

}  // namespace reprise::test
