#include "variants/pulsar/sum/on_gpu.hpp"
#include "variants/pulsar/sum/workload.hpp"

namespace reprise::pulsar {
namespace {

class TwoDimensionalBlocks : public OnGpu<HarmonicSum> {
 public:
  using OnGpu::OnGpu;

 private:
  void sum(const SumJob& job) override { sum_by_cell(job, {32, 8}); }
};

const RegisterVariant<HarmonicSum, TwoDimensionalBlocks> registration{{
    .name = "cuda-naive-2d",
    .description = "cuda-naive in blocks of 32 cells by 8 series",
    .needs = Needs::Gpu,
}};

}  // namespace
}  // namespace reprise::pulsar
