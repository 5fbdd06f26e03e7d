#include "variants/pcasift/sift/on_cpu.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, PlainOnCpu<true>> registration{{
    .name = "openmp",
    .description = "serial with each image's rows and keypoints shared between threads",
    .needs = Needs::Threads,
}};

}  // namespace
}  // namespace reprise::pcasift
