#include "variants/minkowski/diffusion/poster.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PosterDiffusion<Level::Fused>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "cuda-fused",
    .description = "cuda-streams with the bitmap made by the step",
    .needs = Needs::Gpu,
    .follows = "Future Work",
    .parameters = {inner_stages_parameter()},
}};

}  // namespace
}  // namespace reprise::minkowski
