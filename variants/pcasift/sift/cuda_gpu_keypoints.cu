#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, AsPublished<Rung::GpuKeypoints>> registration{{
    .name = "cuda-gpu-keypoints",
    .description = "cuda-together with keypoints gathered on the GPU",
    .needs = Needs::Gpu,
    .follows = "Section 5",
    .parameters = block_parameters(),
}};

}  // namespace
}  // namespace reprise::pcasift
