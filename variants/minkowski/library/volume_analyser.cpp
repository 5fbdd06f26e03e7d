#include <cmath>
#include <reprise/minkowski.hpp>

#include "harness/device/engine.hpp"
#include "variants/minkowski/engine/settings.hpp"
#include "variants/minkowski/model/job.hpp"

namespace reprise {

using namespace minkowski;

struct VolumeAnalyser::State {
  State(Minkowski::Input blank, Processor processor) : input(std::move(blank)), engine(input, processor) {}

  Minkowski::Input input;
  Engine<Minkowski> engine;
};

VolumeAnalyser::VolumeAnalyser(int nx, int ny, int nz, Processor processor, const Settings& settings) {
  std::vector<ParameterSpec> specs = spacing_parameters();
  specs.insert(specs.end(), {op_parameter(), border_parameter()});
  const Parameters parameters = parse_settings(specs, settings);
  Minkowski::Input input{.type = VoxelType::F32,
                         .extent = checked_extent(nx, ny, nz, "the volume"),
                         .thresholds = {{op_named(parameters.text("op")), 0}},
                         .bounds = {border_named(parameters.text("border"))},
                         .spacing = spacing_of(parameters)};
  require_memory(static_cast<double>(input.bytes()), "`reprise minkowski` takes a file in slabs");
  input.voxels.resize(input.bytes(), {});
  state_ = std::make_unique<State>(std::move(input), processor);
}

VolumeAnalyser::VolumeAnalyser(VolumeAnalyser&&) noexcept = default;
VolumeAnalyser& VolumeAnalyser::operator=(VolumeAnalyser&&) noexcept = default;
VolumeAnalyser::~VolumeAnalyser() = default;

std::span<float> VolumeAnalyser::voxels() {
  return {reinterpret_cast<float*>(state_->input.voxels.data()), state_->input.bytes() / sizeof(float)};
}

VolumeAnalyser::Result VolumeAnalyser::run(double threshold) {
  if (!std::isfinite(threshold)) throw InputError("the threshold must be a finite number");
  state_->input.thresholds[0].level = threshold;
  const Functionals found = state_->engine.run().functionals[0];
  return {found.volume, found.surface, found.mean_curvature, found.euler_6, found.euler_26};
}

}  // namespace reprise
