#pragma once

#include "datasets/formats/raster/raster.hpp"
#include "datasets/formats/volume/calibration.hpp"
#include "datasets/formats/volume/text_header.hpp"

namespace reprise {

/// The curve that ImageJ's description gives by its number `cf` and its coefficients `c0` to `c4`. Like
/// ImageJ, this calibrates only integers of up to 16 bits. Throws InputError if a coefficient is missing.
Calibration imagej_calibration(const TextHeader& description, const Raster& page);

}  // namespace reprise
