// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/pcasift/difference/workload.hpp"

namespace reprise::pcasift {

std::unique_ptr<Variant<ImageDifference>> subtract_in_square_blocks(const Setup<ImageDifference>& setup);
std::unique_ptr<Variant<ImageDifference>> subtract_in_line_blocks(const Setup<ImageDifference>& setup);
std::unique_ptr<Variant<ImageDifference>> subtract_down_columns(const Setup<ImageDifference>& setup);
std::unique_ptr<Variant<ImageDifference>> subtract_in_shared_memory(const Setup<ImageDifference>& setup);

}  // namespace reprise::pcasift
