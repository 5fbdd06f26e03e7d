#include "variants/pcasift/sift/as_published.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, AsPublished<Rung::Together>> registration{{
    .name = "cuda-together",
    .description = "cuda-four-pixels with independent pyramid images made and searched in one launch",
    .needs = Needs::Gpu,
    .follows = "Section 5",
    .parameters = block_parameters(),
}};

}  // namespace
}  // namespace reprise::pcasift
