// From an image's pixels, and whatever is said about them, to the limits and the noise of its detector.
#pragma once

#include "support/parameters.hpp"
#include "variants/subtraction/engine/header_keys.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// What the user says of a detector. What is left empty comes from the header, or else from the pixels, as
/// docs/subtraction.md sets out.
struct GivenDetector {
  std::optional<double> lower;
  std::optional<double> upper;
  std::optional<double> gain;
  std::optional<double> read_noise;
};

/// The parameters that describe each image's detector, such as `science_gain` and `template_upper`.
std::vector<ParameterSpec> detector_parameters();
GivenDetector given_detector(const Parameters& parameters, Side side);

struct ExposureSource {
  std::string name;  ///< Each note and error starts with it.
  GivenDetector given;
  HeaderLookup header;
  std::optional<double> largest_storable;  ///< It is set if the pixels were integers.
  bool is_dithered = false;                ///< By lossy compression.
  bool noise_is_relative = false;          ///< The noise image came from weights.
};

/// Decodes the pixels, masks any padding, and sets the detector. It may also set the noise image. Returns
/// what was done to the values. Throws InputError.
Decoding describe_exposure(Exposure& exposure, const ExposureSource& source, std::vector<std::string>& notes);

/// Turns stored values into light. It does not touch them if they are light already, or if `values` is null.
void decode(const Workspace& workspace, const Decoding& decoding, float* values, std::size_t count);

/// Throws InputError, which starts with `name`, unless `lower` is below `upper`.
void require_ordered_limits(double lower, double upper, const std::string& name);

}  // namespace reprise::subtraction
