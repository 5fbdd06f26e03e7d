// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/published/paper_choices.hpp"

namespace reprise::subtraction {

std::unique_ptr<Steps> paper_steps(const Setup<Subtraction>& setup, const PaperChoices& choices);
/// The paper's final design, which shares the convolution between the GPU and the CPU.
std::unique_ptr<Steps> p_hotpants(const Setup<Subtraction>& setup);

}  // namespace reprise::subtraction
