// The kernels that centre, fold and subtract samples which stay on the GPU. Each is a rule of passes/, with a
// thread for each item, and is bound by its loads.
#include "harness/cuda/pass.cuh"
#include "variants/pulsar/passes/samples.hpp"

using namespace reprise::pulsar;

REPRISE_PASS_ON_GPU(ReadAtSteps);
REPRISE_PASS_ON_GPU(SumPartOfChannel);
REPRISE_PASS_ON_GPU(CentreSample);
REPRISE_PASS_ON_GPU(SumDelayedChannels);
REPRISE_PASS_ON_GPU(SumPhaseBin);
REPRISE_PASS_ON_GPU(SubtractPulse);
