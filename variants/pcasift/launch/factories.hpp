// What variants.cpp registers, declared without CUDA's headers.
#pragma once

#include "variants/pcasift/launch/workload.hpp"

namespace reprise::pcasift {

std::unique_ptr<Variant<LaunchOverhead>> blocks_of_one_row(const Setup<LaunchOverhead>& setup);
std::unique_ptr<Variant<LaunchOverhead>> blocks_of_two_rows(const Setup<LaunchOverhead>& setup);

}  // namespace reprise::pcasift
