#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, AsPublished<Rung::GlobalMemory>> registration{{
    .name = "cuda-naive",
    .description = "the paper's design with global memory only",
    .needs = Needs::Gpu,
    .parameters = block_parameters(),
}};

}  // namespace
}  // namespace reprise::pcasift
