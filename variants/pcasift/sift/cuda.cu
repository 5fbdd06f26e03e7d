#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, AsPublished<Rung::Paper>> registration{{
    .name = "cuda",
    .description =
        "blurs in shared memory, one pyramid image at a time, keypoints gathered on the CPU, cuBLAS",
    .needs = Needs::Gpu,
    .follows = "Section 3.2",
    .parameters = block_parameters(),
}};

}  // namespace
}  // namespace reprise::pcasift
