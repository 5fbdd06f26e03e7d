#include "variants/minkowski/diffusion/poster.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PosterDiffusion<Level::FusedMoments>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "cuda-fused-moments",
    .description = "cuda-fused with the moments, if asked for, summed by the step too",
    .needs = Needs::Gpu,
    .follows = "Future Work",
    .parameters = {inner_stages_parameter()},
}};

}  // namespace
}  // namespace reprise::minkowski
