#include "variants/minkowski/curve/workload.hpp"

#include <algorithm>

#include "harness/workload.hpp"
#include "variants/minkowski/analysis/program_files.hpp"
#include "variants/minkowski/common/command.hpp"
#include "variants/minkowski/common/parameters.hpp"
#include "variants/minkowski/common/preview.hpp"

namespace reprise::minkowski {
namespace {

ProgramFiles<MinkowskiCurve> curve_files() {
  auto files = analysis_files<MinkowskiCurve>("one for each threshold");
  files.inputs.push_back(
      {{"thresholds", "the levels, in float64"}, [](const Minkowski::Input& input, Path& file) {
         std::vector<double> levels(input.thresholds.size());
         std::ranges::transform(input.thresholds, levels.begin(), &Threshold::level);
         write_npy(file, {levels.size()}, levels);
       }});
  return files;
}

const RegisterWorkload<MinkowskiCurve> curve_workload{{
    .notes = [](const Minkowski::Input& input) { return input.notes; },
    .metrics = MinkowskiCurve::metrics,
    .previews = MinkowskiCurve::previews,
    .command = measure_command<MinkowskiCurve, MinkowskiCurve>(),
    .program_files = curve_files,
}};

// The least and the greatest finite value.
std::pair<double, double> range_of(const Field& field) {
  double least = HUGE_VAL;
  double most = -HUGE_VAL;
#pragma omp parallel for reduction(min : least) reduction(max : most)
  for (std::int64_t n = 0; n < field.extent.rows(); ++n) {
    with_voxel_type(field.type, [&]<class T>(T) {
      const T* row = field.row<T>(static_cast<int>(n % field.extent.y), static_cast<int>(n / field.extent.y));
      for (int x = 0; x < field.extent.x; ++x) {
        const double value = field.value(row, x);
        if (!std::isfinite(value)) continue;
        least = std::min(least, value);
        most = std::max(most, value);
      }
    });
  }
  if (least > most) throw InputError("the volume has no finite value");
  return {least, most};
}

}  // namespace

WorkloadInfo MinkowskiCurve::info() {
  WorkloadInfo info = MinkowskiWorkload::info();
  info.description = "the same functionals at many thresholds";
  info.stages = {"upload", "binmap", "patterns", "download", "functionals"};
  *std::ranges::find(info.parameters, "threshold", &ParameterSpec::name) = {
      .name = "levels",
      .description = "thresholds, evenly spaced from the least value to the greatest",
      .default_value = 256.0,
      .numbers = Numbers::Whole,
      .low = 2,
      .high = 4096};
  std::ranges::find(info.parameters, "type", &ParameterSpec::name)->default_value = "u8";
  info.sizes = {{"quick", {cube(32)}}, {"paper", {cube(128)}}, {"large", {cube(256)}}};
  info.inputs = {{"volume", "a file or folder that `reprise minkowski` reads"}};
  return info;
}

Minkowski::Input MinkowskiCurve::load(const InputRequest& request) {
  InputRequest of_one_level = request;
  of_one_level.parameters.values["threshold"] = 0.0;
  Input input = MinkowskiWorkload::load(of_one_level);
  const auto [least, most] = range_of(input.field());
  const int levels = request.parameters.integer("levels");
  input.thresholds.resize(levels, input.thresholds.front());
  for (int k = 0; k < levels; ++k) input.thresholds[k].level = std::lerp(least, most, k / (levels - 1.0));
  return input;
}

Work MinkowskiCurve::work(const Input& input) {
  return {.bytes = static_cast<double>(input.bytes()), .stages = {"binmap", "patterns"}};
}

// A direct count takes a pass for each level, so it is made at five of them.
Checks MinkowskiCurve::check_alone(const Input& input, const Output& output) {
  Checks checks{check_totals(output.counts, Cells(input.extent, input.bounds))};
  for (std::size_t part = 0; part <= 4; ++part) {
    const std::size_t k = (input.thresholds.size() - 1) * part / 4;
    checks.push_back(check_corners(input.field(), input.thresholds[k], input.bounds, output.counts[k]));
    checks.back().name += "_at_quartile_" + std::to_string(part);
  }
  return checks;
}

Metrics MinkowskiCurve::metrics(const Input& input, const Output& output) {
  const auto& all = output.functionals;
  const auto largest = std::ranges::max_element(all, {}, &Functionals::surface);
  return {{"greatest_surface", largest->surface},
          {"threshold_of_greatest_surface", input.thresholds[largest - all.begin()].level},
          {"least_euler_26", std::ranges::min(all, {}, &Functionals::euler_26).euler_26},
          {"greatest_euler_26", std::ranges::max(all, {}, &Functionals::euler_26).euler_26}};
}

std::vector<Preview> MinkowskiCurve::previews(const Input& input, const Output& /*output*/) {
  return {preview_object(input.field(), input.thresholds[input.thresholds.size() / 2])};
}

}  // namespace reprise::minkowski
