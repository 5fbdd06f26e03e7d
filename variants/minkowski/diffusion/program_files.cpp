// The simulation's input and output as files.
#include <algorithm>

#include "harness/checks.hpp"
#include "variants/minkowski/common/functional_files.hpp"
#include "variants/minkowski/diffusion/workload.hpp"

namespace reprise::minkowski {
namespace {

ArrayShape shape_of_state(const Diffusion::Input& input) {
  const std::array sides{species_of(input.reaction), input.extent.z, input.extent.y, input.extent.x};
  return {sides.begin(), sides.end()};
}

Checks check_simulation_files(const Diffusion::Input& input, const Diffusion::Output& reference,
                              const NamedFiles& given) {
  Checks checks = check_functionals(reference, given);
  Diffusion::Output output = reference;
  if (given.contains("state")) output.state = read_npy<double>(given.at("state"), shape_of_state(input));
  if (given.contains("moment_sums")) {
    const auto sums = read_npy<double>(given.at("moment_sums"), {output.moments.size(), Moments::count});
    for (std::size_t i = 0; i < sums.size(); ++i)
      output.moments[i / Moments::count].sums[i % Moments::count] = sums[i];
  }
  std::ranges::copy_if(Diffusion::check(input, reference, output), std::back_inserter(checks),
                       [&](const Check& check) {
                         return (check.name == "state_unequal" && given.contains("state")) ||
                                (check.name == "moment_worst" && given.contains("moment_sums"));
                       });
  return checks;
}

}  // namespace

ProgramFiles<Diffusion> Diffusion::program_files() {
  ProgramFiles<Diffusion> files{
      .inputs = {{{"start", "float64, species by z by y by x", ".npy", /*is_generated=*/true},
                  [](const Input& input, Path& file) {
                    write_npy(file, shape_of_state(input), input.state);
                  }}},
      .outputs = functional_forms<Diffusion>("one for each analysis"),
      .check = check_simulation_files,
      .resolve = [](const Input& input, Parameters& parameters) {
        parameters.values["threshold"] = input.threshold.level;
      }};
  for (auto& output : files.outputs)
    output.is_wanted = [](const Input& input) { return input.analyses() > 0; };
  files.outputs.push_back({{"state", "the same after the last step"},
                           [](const Input& input, const Output& output, const Path& file) {
                             write_npy(file, shape_of_state(input), output.state);
                           }});
  files.outputs.push_back(
      {{"moment_sums", "with moments=yes: for each analysis, the sums of the first four powers"},
       [](const Input& /*input*/, const Output& output, const Path& file) {
         write_npy(file, "<f8", {output.moments.size(), Moments::count},
                   std::as_bytes(std::span(output.moments)));
       },
       [](const Input& input) { return input.with_moments && input.analyses() > 0; }});
  return files;
}

}  // namespace reprise::minkowski
