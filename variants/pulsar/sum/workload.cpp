#include "variants/pulsar/sum/workload.hpp"

#include "harness/workload.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/common/preview.hpp"
#include "variants/pulsar/sum/program_files.hpp"
#include "variants/pulsar/sum/sensitivity.hpp"
#include "variants/pulsar/sum/spectra.hpp"

namespace reprise::pulsar {
namespace {

const RegisterWorkload<HarmonicSum> sum_workload{{.metrics = HarmonicSum::metrics,
                                                  .series = HarmonicSum::series,
                                                  .previews = HarmonicSum::previews,
                                                  .program_files = sum_files<HarmonicSum>}};

Parameters batch(double bins, double series) { return {{{"bins", bins}, {"series", series}}}; }

}  // namespace

WorkloadInfo HarmonicSum::info() {
  const auto parameters = concatenate({generator_only({{.name = "bins",
                                                        .description = "in each power spectrum",
                                                        .default_value = 1048576.0,
                                                        .numbers = Numbers::Whole,
                                                        .low = 16,
                                                        .high = 1 << 29},
                                                       {.name = "series",
                                                        .description = "the number of spectra",
                                                        .default_value = 64.0,
                                                        .numbers = Numbers::Whole,
                                                        .low = 1,
                                                        .high = 1 << 20}}),
                                       {algorithm_parameter()},
                                       shared_parameters(),
                                       signal_parameters(),
                                       {sweep_parameter()}});
  return {.field = "pulsar",
          .description = "sums the harmonics of each frequency in a batch of power spectra",
          .stages = {"upload", "transpose", "sum", "download", "sum_on_cpu"},
          .parameters = parameters,
          .sizes = {{"quick", {batch(1 << 16, 16)}},
                    {"paper", {batch(1 << 20, 64)}},
                    {"large", {batch(1 << 22, 256)}}},
          .inputs = {{"powers", "a .npy array of spectra, scaled so that noise has a mean of 1"}}};
}

HarmonicSum::Input HarmonicSum::load(const InputRequest& request) {
  return load_input(request, algorithm_named(request.parameters.text("algorithm")),
                    [](const Parameters& parameters) {
                      return Shape{parameters.integer("series"), 1, parameters.integer("bins")};
                    });
}

Metrics HarmonicSum::metrics(const Input& input, const Output& output) {
  Metrics metrics = SumProblem::metrics(input, output);
  metrics.merge(sensitivity_metrics(input, output));
  return metrics;
}

std::vector<Series> HarmonicSum::series(const Input& input, const Output& output) {
  return sensitivity_curves(input, output);
}

std::vector<Preview> HarmonicSum::previews(const Input& input, const Output& /*output*/) {
  const double shown =
      input.injections.empty() ? input.plan.shape.columns : 20 * input.injections.front().bin;
  return {preview_spectrum(
      std::span(input.powers).first(std::min(static_cast<int>(shown), input.plan.shape.columns)))};
}

}  // namespace reprise::pulsar
