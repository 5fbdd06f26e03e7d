#include "variants/pcasift/tool/extractor.hpp"

#include <omp.h>

#include "harness/gpu.hpp"
#include "support/errors.hpp"

namespace reprise::pcasift {
namespace {

bool gpu_would_finish_first(double pixels) {
  constexpr double gpu_start_s = 0.8;
  constexpr double cpu_s_per_pixel = 2e-7;  // cpu-tuned's, on one core.
  return pixels * cpu_s_per_pixel / omp_get_max_threads() > gpu_start_s && gpu::why_unavailable().empty();
}

}  // namespace

Extractor::Extractor(const ExtractorSettings& settings)
    : chosen_by_user_(!settings.variant.empty()),
      device_(settings.device),
      stretch_(settings.stretch),
      projection_(settings.projection.empty() ? trained_projection() : read_projection(settings.projection)) {
  if (!chosen_by_user_) return;
  const VariantInfo& info = registry().variant(PcaSift::name, settings.variant).info;
  variant_ = info.name;
  if (uses_gpu(info.needs) && !gpu::why_unavailable().empty())
    throw InputError(variant_ + " cannot run here: " + gpu::why_unavailable());
}

PcaSift::Output Extractor::run(const PcaSift::Input& input) const {
  const VariantEntry& entry = registry().variant(PcaSift::name, variant_);
  if (uses_gpu(entry.info.needs)) gpu::select(device_);
  PcaSift::Output output = PcaSift::allocate(input);
  Stages unreported;
  make_variant<PcaSift>(entry, {input, output, standard_values(entry.info.parameters)})
      ->run(input, output, unreported);
  for (Feature& feature : output.features) {
    for (float& component : feature.descriptor) component = std::trunc(component);
  }
  return output;
}

PcaSift::Output Extractor::extract(std::span<const Photograph> photographs, double batches) {
  PcaSift::Input input{.projection = projection_};
  std::size_t pixels = 0;
  for (const Photograph& photograph : photographs) pixels += photograph.pixels.size();
  input.pixels.reserve(pixels);
  for (const Photograph& photograph : photographs) input.add(photograph);
  if (variant_.empty())
    variant_ = gpu_would_finish_first(batches * static_cast<double>(pixels)) ? "cuda-tuned" : "cpu-tuned";
  try {
    return run(input);
  } catch (const Unavailable& cause) {
    if (chosen_by_user_) throw InputError(variant_ + " cannot run here: " + cause.what());
    notes.push_back(std::string("the GPU was given up: ") + cause.what());
    variant_ = "cpu-tuned";
    return run(input);
  }
}

}  // namespace reprise::pcasift
