#include "variants/minkowski/diffusion/workload.hpp"

#include <algorithm>
#include <numeric>

#include "datasets/formats/volume_file.hpp"
#include "harness/checks.hpp"
#include "harness/workload.hpp"
#include "variants/minkowski/common/parameters.hpp"
#include "variants/minkowski/common/preview.hpp"

namespace reprise::minkowski {
namespace {

const RegisterWorkload<Diffusion> diffusion_workload{{.metrics = Diffusion::metrics,
                                                      .series = Diffusion::series,
                                                      .previews = Diffusion::previews,
                                                      .program_files = Diffusion::program_files}};

constexpr double most_steps = 100000;
constexpr double sum_tolerance = 1e-10;

double mass_of(const HostArray<double>& state) {
  return static_cast<double>(std::accumulate(state.begin(), state.end(), 0.0L));
}

Check check_mass(const Diffusion::Input& input, const Diffusion::Output& output) {
  const double mass = mass_of(input.state);
  ErrorTally errors(1);
  errors.add(0, mass, mass_of(output.state), mass);
  for (std::size_t k = 0; k < output.moments.size(); ++k)
    errors.add(k + 1, mass, output.moments[k].sums[0], mass);
  return errors.worst("mass_lost", sum_tolerance,
                      "relative: no mass flows out, and a step's rounding is 1e-16");
}

// A longer run is thinned, and keeps its last point.
template <class ValueOf>
Series evolution(const Diffusion::Input& input, std::string name, ValueOf value_of) {
  Series series{.name = std::move(name), .x_label = "step"};
  const int stride = pieces<int>(input.analyses(), Series::most_points);
  for (int k = (input.analyses() - 1) % stride; k < input.analyses(); k += stride) {
    series.x.push_back((k + 1) * input.interval);
    series.y.push_back(value_of(k));
  }
  return series;
}

Reaction reaction_of(const Parameters& parameters) {
  return parameters.text("model") == "diffusion" ? Reaction::Diffusion : Reaction::GrayScott;
}

}  // namespace

ParameterSpec inner_stages_parameter() {
  return choice("inner_stages", "whether the parts of each step are timed too, which slows them",
                {"no", "yes"});
}

WorkloadInfo Diffusion::info() {
  std::vector<ParameterSpec> parameters = extent_parameters(4096);
  parameters.insert(
      parameters.end(),
      {choice("model", "a point source that spreads, or a reaction whose blobs grow and join",
              {"diffusion", "gray-scott"}),
       {.name = "steps",
        .description = "of the simulation",
        .default_value = 150.0,
        .numbers = Numbers::Whole,
        .low = 1,
        .high = most_steps},
       {.name = "interval",
        .description = "steps from one analysis to the next",
        .default_value = 1.0,
        .numbers = Numbers::Whole,
        .low = 1,
        .high = most_steps,
        .words = {"never"}},
       choice("moments", "whether each analysis also sums the field's first four powers", {"no", "yes"}),
       threshold_parameter(),
       border_parameter()});
  Parameters quick = cube(48);
  quick.values["steps"] = 25.0;
  return {.field = "minkowski",
          .description = "a simulation in fp64, whose shape is measured as it runs",
          .stages = {"upload", "steps", "simulate", "binmap", "patterns", "moments", "transfer", "download",
                     "functionals"},
          .parameters = parameters,
          .sizes = {{"quick", {quick}}, {"paper", {cube(256)}}, {"large", {cube(256)}}}};
}

Diffusion::Input Diffusion::load(const InputRequest& request) {
  const Parameters& parameters = request.parameters;
  const Reaction reaction = reaction_of(parameters);
  const Extent extent = extent_of(parameters);
  constexpr int copies = 4;  // The input, the output, the reference and a variant's spare.
  require_memory(static_cast<double>(copies * extent.voxels() * species_of(reaction) * sizeof(double)),
                 "choose a smaller nx, ny or nz");
  const int steps = parameters.integer("steps");
  const double level = reaction == Reaction::Diffusion ? diffusion_threshold(steps) : 0.2;
  return {.reaction = reaction,
          .extent = extent,
          .state = initial_state(reaction, extent, request.seed),
          .steps = steps,
          .interval = static_cast<int>(parameters.number("interval").value_or(0)),
          .with_moments = parameters.text("moments") == "yes",
          .threshold = {Op::Gt, parameters.number("threshold").value_or(level)},
          .bounds = {border_named(parameters.text("border"))}};
}

std::vector<Path> Diffusion::generate(const InputRequest& request) {
  std::vector<std::string> names{"start.npy", "start-food.npy"};
  names.resize(species_of(reaction_of(request.parameters)));
  std::vector<Path> files = request.paths_for(names);
  const Input input = load(request);
  for (int species = 0; species < species_of(input.reaction); ++species) {
    Volume volume(input.extent, VoxelType::F64);
    std::copy_n(&input.state[species * input.extent.voxels()], input.extent.voxels(), volume.as<double>());
    write_npy(files[species], volume);
  }
  return files;
}

Diffusion::Output Diffusion::allocate(const Input& input) {
  return {Analyses(input.analyses()), HostArray<double>(input.state.size()),
          HostArray<Moments>(input.with_moments ? input.analyses() : 0)};
}

void Diffusion::digest(const Input& input, Digest& digest) {
  digest.add(input.state)
      .add(input.threshold.level)
      .add(std::array{input.extent.x, input.extent.y, input.extent.z, input.steps, input.interval,
                      static_cast<int>(input.with_moments), static_cast<int>(input.bounds.border)});
}

// Each voxel is mixed with one further on, so a point source becomes two.
void Diffusion::alter(Input& input) {
  const std::int64_t voxels = input.extent.voxels();
  const std::int64_t shift = input.extent.index(input.extent.x / 3, input.extent.y / 5, input.extent.z / 7);
  for (std::int64_t start = 0; start < std::ssize(input.state); start += voxels) {
    for (std::int64_t i = start; i + shift < start + voxels; ++i)
      input.state[i] = 0.75 * input.state[i] + 0.125 * input.state[i + shift];
  }
}

// The floor has every step go through memory. A small lattice stays in the cache, and so can pass it.
Work Diffusion::work(const Input& input) {
  const double updates = static_cast<double>(input.state.size()) * input.steps;
  return {.bytes = 2 * sizeof(double) * updates,
          .operations = (input.reaction == Reaction::Diffusion ? 8 : 13) * updates,
          .fp64 = true,
          .stages = {"steps"},
          .cacheable_bytes = 2 * sizeof(double) * (updates - static_cast<double>(input.state.size()))};
}

Checks Diffusion::check(const Input& input, const Output& reference, const Output& output) {
  Checks checks = compare(reference, output);
  ErrorTally state(input.extent.x);
  state.add_all(reference.state, output.state);
  checks.push_back(
      state.unequal("state_unequal", 0, "every variant adds in one order, with no fused multiply-add"));
  if (!input.with_moments) return checks;
  ErrorTally moments(Moments::count);
  for (std::size_t i = 0; i < reference.moments.size() * Moments::count; ++i) {
    const double expected = reference.moments[i / Moments::count].sums[i % Moments::count];
    moments.add(i, expected, output.moments[i / Moments::count].sums[i % Moments::count], std::abs(expected));
  }
  checks.push_back(
      moments.worst("moment_worst", sum_tolerance,
                    "relative: sums of terms of one sign in another order; fp32 would give 1e-7"));
  return checks;
}

Checks Diffusion::check_alone(const Input& input, const Output& output) {
  const auto stray = std::ranges::count_if(
      output.state, [](double value) { return std::isnan(value) || value < 0 || value > 1 + sum_tolerance; });
  Checks checks{
      {"values_out_of_range", static_cast<double>(stray), 0, "both models stay between 0 and 1", ""},
      check_totals(output.counts, Cells(input.extent, input.bounds))};
  if (input.reaction == Reaction::Diffusion) checks.push_back(check_mass(input, output));
  if (input.analysis_after(input.steps) >= 0)
    checks.push_back(
        check_corners(input.field(output.state.data()), input.threshold, input.bounds, output.counts.back()));
  return checks;
}

Metrics Diffusion::metrics(const Input& input, const Output& output) {
  Metrics metrics{{"analyses", input.analyses()}};
  if (input.analyses() == 0) return metrics;
  for (const auto& [label, member] : functional_names) metrics[label] = output.functionals.back().*member;
  return metrics;
}

std::vector<Series> Diffusion::series(const Input& input, const Output& output) {
  std::vector<Series> all;
  if (input.analyses() == 0) return all;
  for (const auto& named : functional_names)
    all.push_back(evolution(input, named.first, [&](int k) { return output.functionals[k].*named.second; }));
  for (int power = 0; power < Moments::count && input.with_moments; ++power) {
    all.push_back(evolution(input, "moment_" + std::to_string(power + 1), [&](int k) {
      return output.moments[k].sums[power] / static_cast<double>(input.extent.voxels());
    }));
  }
  return all;
}

std::vector<Preview> Diffusion::previews(const Input& input, const Output& output) {
  return {preview_object(input.field(output.state.data()), input.threshold)};
}

}  // namespace reprise::minkowski
