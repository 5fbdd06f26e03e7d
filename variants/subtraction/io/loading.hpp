// From FITS files to a Pair.
#pragma once

#include <optional>
#include <string>

#include "datasets/formats/fits.hpp"
#include "support/parameters.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// One image's files, and what the user says of its detector. What is left empty comes from the header, or
/// else from the pixels, as docs/subtraction.md sets out.
struct ExposureRequest {
  Path image;
  Path noise;
  Path mask;
  std::optional<double> lower;
  std::optional<double> upper;
  std::optional<double> search_upper;
  std::optional<double> gain;
  std::optional<double> read_noise;
  double pedestal = 0;
};

/// The parameters that describe each image's detector, such as `science_gain` and `template_upper`.
std::vector<ParameterSpec> detector_parameters();
ExposureRequest exposure_request(const Parameters& parameters, Side side, const Path& image);

struct LoadedPair {
  Pair pair;
  FitsHeader science_header;
  std::vector<std::string> notes;  ///< What was assumed, for the user to see.
};

/// `requests` is indexed by Side. Throws InputError.
LoadedPair load_pair(const std::array<ExposureRequest, 2>& requests, const Options& options);

}  // namespace reprise::subtraction
