// What the subtraction that a user gets needs around subtract_adaptively(), whether of files or of arrays.
#pragma once

#include "harness/device/engine.hpp"
#include "variants/subtraction/engine/adaptive.hpp"
#include "variants/subtraction/engine/exposure.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// The parameters of `reprise subtract`. Their defaults are only where the planning starts.
std::vector<ParameterSpec> subtract_parameters();

/// A parameter that `was_given` stands, and the others suit themselves to the images.
GivenSettings given_settings(const Parameters& parameters,
                             const std::function<bool(const std::string&)>& was_given, bool has_noise_image);

/// It makes an engine for each fit.
RunPipeline pipeline_of(const Backend<Subtraction>& backend);

/// These two decide between the CPU and the GPU.
double one_core_seconds(const Geometry& geometry);
constexpr double gpu_start_s = 0.5;

/// Takes the outputs back from the range in which they were computed to the scale of the inputs, and warns if
/// the noise image misleads. `decodings` is indexed by Side.
void finish_for_user(JudgedDifference& result, const Options& options,
                     const std::array<Decoding, 2>& decodings);

}  // namespace reprise::subtraction
