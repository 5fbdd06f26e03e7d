// The simulation's input and output as files.
#include <cmath>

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
  if (given.contains("state")) {
    const HostArray<double> state = read_npy<double>(given.at("state"), shape_of_state(input));
    // A diffusion only adds positive terms, so even its faintest voxels keep their digits.
    const double least_scale = input.reaction == Reaction::Diffusion ? 1e-290 : 1e-3;
    ErrorTally errors(input.extent.x);
    for (std::size_t i = 0; i < state.size(); ++i)
      errors.add(i, reference.state[i], state[i], std::abs(reference.state[i]) + least_scale);
    checks.push_back(errors.worst("state_worst", 1e-9, "relative: fp64 in any order; fp32 would give 1e-7"));
  }
  if (given.contains("moment_sums")) {
    const auto sums = read_npy<double>(given.at("moment_sums"), {reference.moments.size(), Moments::count});
    ErrorTally errors(Moments::count);
    for (std::size_t i = 0; i < sums.size(); ++i) {
      const double expected = reference.moments[i / Moments::count].sums[i % Moments::count];
      errors.add(i, expected, sums[i], std::abs(expected));
    }
    checks.push_back(errors.worst("moment_worst", 4e-9, "relative: the state's error, in its fourth power"));
  }
  return checks;
}

}  // namespace

ProgramFiles<Diffusion> Diffusion::program_files() {
  ProgramFiles<Diffusion> files{
      .inputs = {{{"initial", "float64, species by z by y by x. Gray-Scott's species are v and then u.",
                   ".npy", /*is_generated=*/true},
                  [](const Input& input, Path& file) {
                    write_npy(file, shape_of_state(input), input.state);
                  }},
                 {pattern_weights_spec(),
                  [](const Input& /*input*/, Path& file) { write_pattern_weights({1, 1, 1}, file); }}},
      .outputs = functional_forms<Diffusion>(
          "one for each analysis, whose object is where the first species is above the threshold"),
      .check = check_simulation_files,
      .perturb =
          [](Input& input, double share) {
            for (double& value : input.state) value *= 1 - 0.1 * share;
          },
      .resolve = [](const Input& input,
                    Parameters& parameters) { parameters.values["threshold"] = input.threshold.level; }};
  for (auto& output : files.outputs)
    output.is_wanted = [](const Input& input) { return input.analyses() > 0; };
  files.outputs.push_back(
      {{"state",
        "like initial, after the last step. Let L be the sum of a voxel's six neighbours less six times its "
        "own value, "
        "where a voxel at a face stands in for its missing neighbour. A step of diffusion adds L / 12. A "
        "step of "
        "Gray-Scott adds 0.06 L + uvv - 0.1 v to v, and 0.12 L - uvv + 0.04 (1 - u) to u."},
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
