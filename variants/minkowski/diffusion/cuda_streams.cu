#include "variants/minkowski/diffusion/poster.hpp"

namespace reprise::minkowski {
namespace {

using Implementation = PosterDiffusion<Level::Streams>;

const RegisterVariant<Diffusion, Implementation> registration{{
    .name = "cuda-streams",
    .description = "cuda-cfht with the analysis on a second stream, and no wait on the host",
    .needs = Needs::Gpu,
    .follows = "Future Work",
    .parameters = {inner_stages_parameter()},
}};

}  // namespace
}  // namespace reprise::minkowski
