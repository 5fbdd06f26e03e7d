// The variants of `matching`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pcasift/model/matching.hpp"

namespace reprise::pcasift {
namespace {

class PlainMatching final : public MatchingSteps {
 public:
  PlainMatching(const Setup<Matching>& setup, bool parallel)
      : input_(setup.input), output_(setup.output), parallel_(parallel) {}

  void search() override {
#pragma omp parallel for if (parallel_)
    for (std::size_t k = 0; k < input_.queries.size(); ++k) {
      Nearest nearest;
      for (int place = 0; const Descriptor& candidate : input_.candidates) {
        float sum = 0;
        for (int d = 0; d < descriptor_length; ++d) {
          const float gap = candidate[d] - input_.queries[k][d];
          sum += gap * gap;
        }
        nearest.consider(sum, place++);
      }
      output_.nearest[k] = nearest;
    }
  }

 private:
  const Matching::Input& input_;
  Matching::Output& output_;
  bool parallel_;
};

void add_matching_variants(Ladder<Matching>& ladder) {
  ladder.add({.name = "serial", .description = "every pair in turn", .needs = Needs::OneThread},
             [](const auto& setup) { return std::make_unique<PlainMatching>(setup, /*parallel=*/false); });
  ladder.add({.name = "openmp", .description = "the queries shared between threads", .needs = Needs::Threads},
             [](const auto& setup) { return std::make_unique<PlainMatching>(setup, /*parallel=*/true); });
  ladder.add({.name = "cpu-tuned",
              .description = "a vector of candidates at a time, given up once all are too far",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return Matching::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "dot products screen the pairs, and the few that pass are measured exactly",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return Matching::gpu_steps(setup.input, setup.output); });
}

const Ladder<Matching> matching_ladder(add_matching_variants);

}  // namespace
}  // namespace reprise::pcasift
