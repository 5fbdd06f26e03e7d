// --sustain watches and checks each fit of the command's jobs. This lets it do so when the images lie on a
// GPU.
#pragma once

#include "harness/observed_backend.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// It is null if the images lie on the host.
std::unique_ptr<ObservedSolve<Subtraction>> solve_on_gpu(const Pair& pair, Difference& output);

}  // namespace reprise::subtraction
