// Cosmic rays that one image shows by itself, because they are sharper than its stars.
#pragma once

#include "variants/subtraction/survey/survey.hpp"

namespace reprise::subtraction {

/// Masks the hits in one image of the pair, and returns how many pixels that takes.
std::size_t mask_cosmic_rays(Pair& pair, const Survey& survey, Side side);

}  // namespace reprise::subtraction
