#include "variants/pcasift/sift/on_cpu.hpp"

namespace reprise::pcasift {
namespace {

const RegisterVariant<PcaSift, PlainOnCpu<false>> registration{{
    .name = "serial",
    .description = "one image, octave and keypoint after another, by the definition",
    .needs = Needs::OneThread,
    .follows = "Table 1, CPU",
}};

}  // namespace
}  // namespace reprise::pcasift
