#include "variants/pulsar/sum_2d/workload.hpp"

#include "harness/workload.hpp"
#include "variants/pulsar/common/parameters.hpp"
#include "variants/pulsar/sum/program_files.hpp"
#include "variants/pulsar/sum/spectra.hpp"

namespace reprise::pulsar {
namespace {

const RegisterWorkload<HarmonicSum2d> sum_2d_workload{
    {.metrics = HarmonicSum2d::metrics, .program_files = sum_files<HarmonicSum2d>}};

Parameters plane(double bins, double zmax) { return {{{"bins", bins}, {"zmax", zmax}}}; }

}  // namespace

WorkloadInfo HarmonicSum2d::info() {
  const auto parameters =
      concatenate({generator_only({{.name = "bins",
                                    .description = "of the spectrum; a row has two columns for each",
                                    .default_value = 262144.0,
                                    .numbers = Numbers::Whole,
                                    .low = 8,
                                    .high = 1 << 28},
                                   zmax_parameter(128),
                                   {.name = "series",
                                    .description = "the number of planes",
                                    .default_value = 1.0,
                                    .numbers = Numbers::Whole,
                                    .low = 1,
                                    .high = 1 << 13}}),
                   shared_parameters(), signal_parameters()});
  return {.field = "pulsar",
          .description = "sums harmonics over planes of frequency and acceleration",
          .stages = {"upload", "sum", "download"},
          .parameters = parameters,
          .sizes = {{"quick", {plane(1 << 14, 32)}},
                    {"paper", {plane(1 << 18, 128)}},
                    {"large", {plane(1 << 21, 200)}}},
          .inputs = {{"powers", "a .npy array of planes, with rows of z and columns of half bins"}}};
}

HarmonicSum2d::Input HarmonicSum2d::load(const InputRequest& request) {
  return load_input(request, Algorithm::Plane, [](const Parameters& parameters) {
    return Shape{parameters.integer("series"), rows_for(parameters.integer("zmax")),
                 2 * parameters.integer("bins")};
  });
}

}  // namespace reprise::pulsar
