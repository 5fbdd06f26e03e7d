#include "variants/minkowski/analysis/workload.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/formats/volume_file.hpp"
#include "datasets/generators/volume_fields.hpp"
#include "harness/results/json.hpp"
#include "harness/workload.hpp"
#include "variants/minkowski/analysis/program_files.hpp"
#include "variants/minkowski/common/command.hpp"
#include "variants/minkowski/common/parameters.hpp"
#include "variants/minkowski/common/preview.hpp"
#include "variants/minkowski/io/scale.hpp"

namespace reprise::minkowski {
namespace {

const RegisterWorkload<MinkowskiWorkload, Minkowski> analysis_workload{{
    .notes = [](const Minkowski::Input& input) { return input.notes; },
    .metrics = MinkowskiWorkload::metrics,
    .previews = MinkowskiWorkload::previews,
    .command = measure_command<MinkowskiWorkload, Minkowski>(),
    .program_files = [] { return analysis_files<MinkowskiWorkload>("a single value"); },
}};

// The words of these two are in the order of their enumerations.
ParameterSpec pattern_parameter() {
  return choice("field", "what is generated", {"smooth", "noise", "diffusion", "ball", "shell", "torus"},
                true);
}

ParameterSpec type_parameter() {
  ParameterSpec spec = choice("type", "of a voxel", {"u8", "u16", "f32", "f64"}, true);
  spec.default_value = "f32";
  return spec;
}

VolumeSpec volume_spec(const InputRequest& request, int number) {
  const Parameters& parameters = request.parameters;
  const VolumeSpec spec{
      .pattern = static_cast<VolumePattern>(word_index(pattern_parameter(), parameters.text("field"))),
      .extent = extent_of(parameters),
      .type = static_cast<VoxelType>(word_index(type_parameter(), parameters.text("type"))),
      .scale = parameters.integer("scale"),
      .seed = request.seed,
      .number = number};
  const int fields = parameters.integer("fields");
  const std::size_t per_voxel = size_of(spec.type) * (fields > 1 ? fields + 1 : 1) +
                                (spec.pattern == VolumePattern::Diffusion ? 16 : 0);
  require_memory(static_cast<double>(spec.extent.voxels() * per_voxel), "choose a smaller nx, ny or nz");
  return spec;
}

Minkowski::Input input_of(Volume volume) {
  return {.voxels = std::move(volume.bytes), .type = volume.type, .extent = volume.extent};
}

// A simulated field takes seconds to make, so a problem's launches share it.
Volume volume_of(const VolumeSpec& spec, const Path& folder) {
  if (spec.pattern != VolumePattern::Diffusion || folder.empty()) return make_volume(spec);
  const Path kept = folder / "simulated.npy";
  if (!std::filesystem::exists(kept)) write_npy(kept, make_volume(spec));
  return read_volume(*open_npy_volume(kept));
}

Minkowski::Input generated_input(const InputRequest& request) {
  const int fields = request.parameters.integer("fields");
  const VolumeSpec spec = volume_spec(request, 0);
  if (fields == 1) return input_of(volume_of(spec, request.folder));
  Minkowski::Input input{.type = spec.type,
                         .extent = spec.extent,
                         .fields = fields,
                         .interleaved = request.parameters.text("layout") == "interleaved"};
  input.voxels.resize(input.bytes());
  const Field layout = input.field();
  for (int number = 0; number < fields; ++number) {
    const Volume volume = make_volume(volume_spec(request, number));
    with_voxel_type(spec.type, [&]<class T>(T) {
      T* first = reinterpret_cast<T*>(input.voxels.data()) + number * layout.stride_field;
      for (std::int64_t i = 0; i < spec.extent.voxels(); ++i) first[i * layout.stride_x] = volume.as<T>()[i];
    });
  }
  return input;
}

// The file's own voxel size stands in for the default of 1.
Minkowski::Input input_from_file(const Path& path, const Spacing& spacing) {
  const auto reader = open_volume(path);
  const Scale scale = choose_scale(path, reader->voxel_size,
                                   spacing == Scale{}.spacing ? std::nullopt : std::optional(spacing));
  require_memory(static_cast<double>(reader->extent.voxels() * size_of(reader->type) *
                                     (reader->axes == x_fastest ? 1 : 2)),
                 "`reprise minkowski` streams a file of any size");
  Minkowski::Input input = input_of(read_volume(*reader));
  input.spacing = scale.spacing;
  input.notes = reader->notes;
  if (scale.source == Scale::Source::File) input.notes.push_back("the voxel size is " + scale.in_words());
  input.notes.insert(input.notes.end(), scale.notes.begin(), scale.notes.end());
  return input;
}

Parameters with(Parameters parameters, const char* field, const char* type) {
  parameters.values.insert({{"field", field}, {"type", type}});
  return parameters;
}

}  // namespace

WorkloadInfo MinkowskiWorkload::info() {
  std::vector<ParameterSpec> parameters = extent_parameters(largest_volume_side);
  parameters.insert(parameters.end(),
                    {pattern_parameter(),
                     type_parameter(),
                     {.name = "scale",
                      .description = "voxels between a smooth field's random values",
                      .default_value = 16.0,
                      .numbers = Numbers::Whole,
                      .low = 2,
                      .high = 4096,
                      .generator_only = true},
                     {.name = "fields",
                      .description = "how many are summed before the comparison",
                      .default_value = 1.0,
                      .numbers = Numbers::Whole,
                      .low = 1,
                      .high = most_fields,
                      .generator_only = true},
                     choice("layout", "of several fields in memory", {"planar", "interleaved"}, true),
                     threshold_parameter(),
                     op_parameter(),
                     border_parameter()});
  std::ranges::move(spacing_parameters(), std::back_inserter(parameters));
  return {
      .field = "minkowski",
      .description = "volume, surface, mean curvature and Euler number of a thresholded volume",
      .stages = {"upload", "binmap", "patterns", "download", "functionals", "binmap_on_cpu",
                 "patterns_on_cpu"},
      .parameters = parameters,
      .sizes = {{"quick", {cube(96)}},
                {"paper", {with(cube(256), "diffusion", "f64")}},
                {"large", {cube(1024)}}},
      .inputs = {{"volume", "a file or folder that `reprise minkowski` reads; it needs --set threshold"}}};
}

Minkowski::Input MinkowskiWorkload::load(const InputRequest& request) {
  const Parameters& parameters = request.parameters;
  const std::optional<double> level = parameters.number("threshold");
  if (!level && !request.files.empty()) throw InputError("--input volume needs --set threshold=LEVEL");
  const Spacing spacing = spacing_of(parameters);
  static_cast<void>(Measures(spacing));  // Refuses a bad one before the volume is made.
  Input input =
      request.files.empty() ? generated_input(request) : input_from_file(request.files.at("volume"), spacing);
  input.thresholds = {{op_named(parameters.text("op")),
                       level ? *level : input.fields * natural_threshold(volume_spec(request, 0))}};
  input.bounds.border = border_named(parameters.text("border"));
  if (request.files.empty()) input.spacing = spacing;
  return input;
}

std::vector<Path> MinkowskiWorkload::generate(const InputRequest& request) {
  const int fields = request.parameters.integer("fields");
  std::vector<std::string> names(fields + 1, "truth.json");
  for (int number = 0; number < fields; ++number)
    names[number] = fields == 1 ? "volume.npy" : fmt::format("volume-{}.npy", number + 1);
  std::vector<Path> files = request.paths_for(names);
  for (int number = 0; number < fields; ++number)
    write_npy(files[number], make_volume(volume_spec(request, number)));
  const VolumeSpec spec = volume_spec(request, 0);
  Json truth{{"parameters", request.parameters},
             {"seed", request.seed},
             {"natural_threshold", natural_threshold(spec)}};
  if (const auto shape = exact_shape(spec))
    truth["closed_form_in_voxels"] = {{"volume", shape->volume},
                                      {"surface", shape->surface},
                                      {"mean_curvature", shape->mean_curvature},
                                      {"euler", shape->euler}};

  write_text_file(files.back(), to_text(truth));
  return files;
}

void MinkowskiWorkload::digest(const Input& input, Digest& digest) {
  digest.add(input.voxels)
      .add(input.spacing)
      .add(std::array{input.extent.x, input.extent.y, input.extent.z, input.fields,
                      static_cast<int>(input.type), static_cast<int>(input.interleaved),
                      static_cast<int>(input.bounds.border)});
  for (const Threshold& threshold : input.thresholds)
    digest.add(static_cast<int>(threshold.op)).add(threshold.level);
}

// The voxels move along each axis, so that no part of the volume stays as it was. Half a row cuts through
// whatever is in the middle, and that changes the counts, which a mirror or a small shift could leave as they
// were.
void MinkowskiWorkload::alter(Input& input) {
  const Extent extent = input.extent;
  const std::int64_t voxels = extent.index(extent.x / 2, extent.y / 3, extent.z / 32);
  const std::size_t shift = voxels * size_of(input.type) * (input.interleaved ? input.fields : 1);
  // NOLINTNEXTLINE(modernize-use-ranges): that form is in C++23.
  std::shift_left(input.voxels.begin(), input.voxels.end(), static_cast<std::ptrdiff_t>(shift));
}

Work MinkowskiWorkload::work(const Input& input) {
  return {.bytes = static_cast<double>(input.bytes() * input.thresholds.size()),
          .stages = {"binmap", "patterns"}};
}

Checks MinkowskiWorkload::check_alone(const Input& input, const Output& output) {
  Checks checks{check_totals(output.counts, Cells(input.extent, input.bounds))};
  for (std::size_t k = 0; k < input.thresholds.size(); ++k)
    checks.push_back(check_corners(input.field(), input.thresholds[k], input.bounds, output.counts[k]));
  return checks;
}

Metrics MinkowskiWorkload::metrics(const Input& input, const Output& output) {
  Metrics metrics{{"threshold_used", input.thresholds.front().level},
                  {"nan_voxels", output.counts.front().nans}};
  for (const auto& [label, member] : functional_names) metrics[label] = output.functionals.front().*member;
  return metrics;
}

std::vector<Preview> MinkowskiWorkload::previews(const Input& input, const Output& /*output*/) {
  return {preview_object(input.field(), input.thresholds.front())};
}

}  // namespace reprise::minkowski
