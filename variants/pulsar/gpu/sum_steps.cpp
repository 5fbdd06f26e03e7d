#include "variants/pulsar/gpu/sum_steps.hpp"

namespace reprise::pulsar {

GpuSumSteps::GpuSumSteps(const HarmonicSums::Input& given, HarmonicSums::Output& wanted)
    : input(given),
      output(wanted),
      series(input.plan.shape.series),
      pins_{cuda::Pin(input.powers), cuda::Pin(output.sums), cuda::Pin(output.harmonics)},
      powers_(input.powers.size()),
      sums_(output.sums.size()),
      harmonics_(output.harmonics.size()),
      list_(stream) {}

void GpuSumSteps::upload(Stages& stages) {
  {
    const auto scope = stages.scope("upload", stream);
    stream.copy(powers_.data(), input.powers.data(), own_plan().shape.cells());
  }
  arranged_ = arrange(powers_.data(), stages);
}

Candidates GpuSumSteps::find_candidates(Stages& stages) {
  const auto find = [&](GpuListSink sink) { sum({own_plan(), arranged_, sink, stream}); };
  list_.start(find, stages);
  meanwhile(stages);
  return list_.finish(find, stages);
}

void GpuSumSteps::find_best() {
  sum({own_plan(), arranged_, BestSink{sums_.data(), harmonics_.data()}, stream});
}

void GpuSumSteps::download_best(Stages& stages) {
  {
    const auto scope = stages.scope("download", stream);
    const std::size_t cells = own_plan().shape.cells();
    stream.copy(output.sums.data(), sums_.data(), cells);
    stream.copy(output.harmonics.data(), harmonics_.data(), cells);
  }
  meanwhile(stages);
  stream.wait();
}

}  // namespace reprise::pulsar
