#include "variants/minkowski/diffusion/poster.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PosterDiffusion<Level::Sequential>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "cuda-cfht",
    .description = "the poster's kernels after the step, and only the histogram copied",
    .needs = Needs::Gpu,
    .follows = "CFHT",
    .parameters = {inner_stages_parameter()},
}};

}  // namespace
}  // namespace reprise::minkowski
