// The variants of `pulsar-search`, in the order in which they build on each other.
#include "harness/ladder.hpp"
#include "variants/pulsar/search/factories.hpp"

namespace reprise::pulsar {
namespace {

void add_search_variants(Ladder<PulsarSearch>& ladder) {
  ladder.add({.name = "serial",
              .description = "every step by its definition, with FFTW",
              .needs = Needs::OneThread,
              .follows = "Where it fits in"},
             [](const auto& setup) { return plain_search(setup.input, /*parallel=*/false); });
  ladder.add({.name = "openmp",
              .description = "serial, with each step shared between threads",
              .needs = Needs::Threads,
              .follows = "Where it fits in"},
             [](const auto& setup) { return plain_search(setup.input, /*parallel=*/true); });
  ladder.add_cuda(
      {.name = "cuda",
       .description = "plain kernels and cuFFT; the data stays on the GPU until there are candidates",
       .needs = Needs::Gpu,
       .follows = "Where it fits in"},
      [](const auto& setup) { return naive_search(setup.input); });
  ladder.add({.name = "cpu-tuned",
              .description = "vector code for every step, and screened sums",
              .needs = Needs::Threads,
              .tuned = true},
             [](const auto& setup) { return PulsarSearch::cpu_steps(setup.input, setup.output); });
  ladder.add_cuda({.name = "cuda-tuned",
                   .description = "cuda with packed dedispersion, folded templates and screened sums",
                   .needs = Needs::Gpu,
                   .tuned = true},
                  [](const auto& setup) { return PulsarSearch::gpu_steps(setup.input, setup.output); });
}

const Ladder<PulsarSearch> search_ladder(add_search_variants);

}  // namespace
}  // namespace reprise::pulsar
