#include <cmath>
#include <reprise/minkowski.hpp>

#include "harness/device/processor_choice.hpp"
#include "variants/minkowski/engine/settings.hpp"
#include "variants/minkowski/engine/whole_volume.hpp"
#include "variants/minkowski/library/array_analysis.hpp"

namespace reprise {

using namespace minkowski;

namespace {

void require_finite(double threshold) {
  if (!std::isfinite(threshold)) throw InputError("the threshold must be a finite number");
}

// Rounding to double precision cannot carry an integer across a threshold that is smaller than this.
void require_exact_comparison(ElementType type, double threshold) {
  if ((type == ElementType::Int64 || type == ElementType::UInt64) && std::abs(threshold) >= 0x1p53)
    throw InputError(
        "integers cannot be compared exactly with a threshold of 2^53 or more; pass the "
        "comparison's result, as truth values");
}

VolumeAnalyser::Result result_of(const Functionals& found) {
  return {found.volume, found.surface, found.mean_curvature, found.euler_6, found.euler_26};
}

}  // namespace

struct VolumeAnalyser::State {
  State(std::optional<Processor> named, const Parameters& parameters)
      : processor(named),
        op(op_named(parameters.text("op"))),
        border(border_named(parameters.text("border"))),
        spacing(spacing_of(parameters)),
        measures(spacing) {}

  std::optional<Processor> processor;
  Op op;
  Border border;
  Spacing spacing;
  Measures measures;
  ArrayAnalysis arrays;
  Minkowski::Input own;
  std::optional<Engine<Minkowski>> engine;  // For `own`.
};

VolumeAnalyser::VolumeAnalyser(std::optional<Processor> processor, const Settings& settings)
    : state_(std::make_unique<State>(
          processor, parse_settings(concatenate({spacing_parameters(), {op_parameter(), border_parameter()}}),
                                    settings))) {}

VolumeAnalyser::VolumeAnalyser(int nx, int ny, int nz, Processor processor, const Settings& settings)
    : VolumeAnalyser(processor, settings) {
  Minkowski::Input& input = state_->own = {.type = VoxelType::F32,
                                           .extent = checked_extent(nx, ny, nz, "the volume"),
                                           .thresholds = {{state_->op, 0}},
                                           .bounds = {state_->border},
                                           .spacing = state_->spacing};
  require_memory(static_cast<double>(input.bytes()), "`reprise minkowski` takes a file in slabs");
  input.voxels.resize(input.bytes(), {});
  state_->engine.emplace(input, processor);
}

VolumeAnalyser::VolumeAnalyser(VolumeAnalyser&&) noexcept = default;
VolumeAnalyser& VolumeAnalyser::operator=(VolumeAnalyser&&) noexcept = default;
VolumeAnalyser::~VolumeAnalyser() = default;

std::span<float> VolumeAnalyser::voxels() {
  return {reinterpret_cast<float*>(state_->own.voxels.data()), state_->own.bytes() / sizeof(float)};
}

VolumeAnalyser::Result VolumeAnalyser::run(double threshold) {
  std::optional<Engine<Minkowski>>& engine = state_->engine;
  if (!engine) throw InputError("this VolumeAnalyser has no voxels of its own, so run() needs an array");
  require_finite(threshold);
  state_->own.thresholds[0].level = threshold;
  return result_of(engine->run().functionals[0]);
}

VolumeAnalyser::Curve VolumeAnalyser::run(const ArrayView& volume, const std::vector<double>& thresholds) {
  const ArrayView view = checked_view(volume, "the volume", 3, 3, "(z, y, x)");
  const auto side = [&](int axis) { return static_cast<double>(view.shape[axis]); };
  const Extent extent = checked_extent(side(2), side(1), side(0), "the array");
  if (thresholds.empty()) throw InputError("there must be at least one threshold");
  std::vector<Threshold> levels;
  for (const double threshold : thresholds) {
    require_finite(threshold);
    require_exact_comparison(view.type, threshold);
    levels.push_back({state_->op, threshold});
  }

  Curve curve;
  note_if_thin(extent, state_->border, curve.notes);
  const std::vector<Counts> counts =
      ProcessorChoice<Minkowski>(state_->processor, view.gpu)
          .run(one_core_seconds(extent, levels), gpu_start_s, curve, [&](Processor processor) {
            return state_->arrays.count(view, levels, state_->border, processor, curve);
          });
  for (const Counts& one : counts) curve.results.push_back(result_of(state_->measures.of(one)));
  curve.nan_voxels = static_cast<std::int64_t>(counts.front().nans);
  note_nans(counts.front(), curve.notes);
  return curve;
}

}  // namespace reprise
