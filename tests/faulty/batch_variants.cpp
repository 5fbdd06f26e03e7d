// Variants of a workload that has a batch command. They are right when they are sampled, and fail only among
// the jobs of a batch.
#include <omp.h>

#include <csignal>
#include <filesystem>

#include "harness/machine/placement.hpp"
#include "harness/variant.hpp"
#include "support/page_cache.hpp"
#include "variants/pcasift/model/job.hpp"

namespace reprise::test {
namespace {

using pcasift::PcaSift;

// `InBatch` is given the right output, and the number of the process's run.
template <void (*InBatch)(PcaSift::Output&, int run)>
class FaultyInBatch : public Variant<PcaSift> {
 public:
  explicit FaultyInBatch(const Setup<PcaSift>& setup)
      : right_(PcaSift::cpu_steps(setup.input, setup.output)) {}

  void run(const Input& input, Output& output, Stages& stages) override {
    static int runs = 0;
    right_.run(input, output, stages);
    if (PageCache::is_on()) InBatch(output, ++runs);
  }

 private:
  Pipeline<PcaSift> right_;
};

void wrong_after_first_job(PcaSift::Output& output, int run) {
  if (run > 1) output.features.at(output.features.size() / 2).descriptor[7] += 1e5F;
}

void needs_the_node_to_itself(PcaSift::Output& /*output*/, int /*run*/) {
  if (omp_get_max_threads() < usable_threads()) throw Unavailable("too little memory");
}

// Only the first process to get here makes the folder.
void crashes_once(PcaSift::Output& /*output*/, int /*run*/) {
  if (std::filesystem::create_directory("crashed")) static_cast<void>(std::raise(SIGSEGV));
}

template <void (*InBatch)(PcaSift::Output&, int)>
void add(const char* name) {
  RegisterVariant<PcaSift, FaultyInBatch<InBatch>>(
      {.name = name, .description = "fails in a batch", .needs = Needs::Threads});
}

const bool registered = [] {
  add<wrong_after_first_job>("wrong-after-first-job");
  add<needs_the_node_to_itself>("needs-the-node-to-itself");
  add<crashes_once>("crashes-once");
  return true;
}();

}  // namespace
}  // namespace reprise::test
