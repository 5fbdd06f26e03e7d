// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/pcasift/gradient/workload.hpp"

namespace reprise::pcasift {

std::unique_ptr<Variant<ImageGradient>> differentiate_in_square_blocks(const Setup<ImageGradient>& setup);
std::unique_ptr<Variant<ImageGradient>> differentiate_in_line_blocks(const Setup<ImageGradient>& setup);
std::unique_ptr<Variant<ImageGradient>> differentiate_down_columns(const Setup<ImageGradient>& setup);
std::unique_ptr<Variant<ImageGradient>> differentiate_in_shared_memory(const Setup<ImageGradient>& setup);

}  // namespace reprise::pcasift
