#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, AsPublished<Rung::FourPixels>> registration{{
    .name = "cuda-four-pixels",
    .description = "cuda with four pixels a thread in the search for extrema",
    .needs = Needs::Gpu,
    .follows = "Section 4.1",
    .parameters = block_parameters(),
}};

}  // namespace
}  // namespace reprise::pcasift
