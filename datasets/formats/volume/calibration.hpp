#pragma once

#include <functional>

#include "datasets/formats/volume_file.hpp"

namespace reprise {

/// How a file's stored values become the values that they stand for, such as Hounsfield units.
struct Calibration {
  std::function<double(double)> apply;  ///< Empty if the stored values are meant as they are.
  std::string formula;                  ///< In words and numbers, for the user.

  static Calibration linear(double offset, double slope);
};

/// A reader of the calibrated values, with a note that gives the formula.
std::unique_ptr<VolumeReader> calibrated(std::unique_ptr<VolumeReader> stored, Calibration calibration,
                                         const Path& source);

}  // namespace reprise
