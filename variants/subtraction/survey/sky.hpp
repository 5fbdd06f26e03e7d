// The level and the noise of an image's sky.
#pragma once

#include "variants/subtraction/model/pair.hpp"
#include "variants/subtraction/passes/sky.hpp"

namespace reprise::subtraction {

/// Samples the pixels that are numbers and are not masked. It does not use the detector, so it can serve to
/// describe one.
SkyStatistics measure_sky_statistics(const Exposure& exposure);

/// The sky's level over the image, from the medians of a coarse mesh.
class SkyMap {
 public:
  SkyMap() = default;
  explicit SkyMap(const Exposure& exposure);

  /// Makes view() serve the rules in that workspace. At first it serves those where the exposure lay.
  void send_to(const Workspace& workspace) { on_gpu_ = workspace.is_gpu() ? workspace.send(mesh_) : nullptr; }
  [[nodiscard]] SkyView view() const { return view_of(data_in(mesh_, on_gpu_)); }

  [[nodiscard]] float level(Point at) const { return view_of(mesh_.data()).level(at); }
  /// The unit in which a pixel stands out: the sky's scatter, or one photon if that is more. It is never 0.
  [[nodiscard]] float noise() const { return sky_.noise(); }
  /// The standard deviation of a pixel, which gives that of a sum of many. It is never 0.
  [[nodiscard]] float scatter() const { return sky_.scatter; }
  /// The value of one photon, if the sky consists of single photons, and otherwise 0.
  [[nodiscard]] float grain() const { return sky_.grain; }
  /// Whether the sky consists of single photons.
  [[nodiscard]] bool is_counted() const { return sky_.grain > 0; }
  [[nodiscard]] bool has_noise() const { return has_noise_; }

 private:
  [[nodiscard]] SkyView view_of(const float* mesh) const {
    SkyView view = sky_;
    view.mesh = mesh;
    return view;
  }

  SkyView sky_;  // All but its mesh.
  std::vector<float> mesh_;
  std::shared_ptr<const float> on_gpu_;
  bool has_noise_ = false;
};

}  // namespace reprise::subtraction
