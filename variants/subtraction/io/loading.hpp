// From FITS files to a Pair.
#pragma once

#include <optional>
#include <string>

#include "datasets/formats/fits.hpp"
#include "support/parameters.hpp"
#include "variants/subtraction/io/conventions.hpp"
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
  std::optional<double> gain;
  std::optional<double> read_noise;
  /// If this is given, the file is taken as HOTPANTS takes it: nothing comes from its header, its other
  /// extensions or its pixels, and the four values above are not used.
  std::optional<Detector> whole_detector;
  float pedestal = 0;  ///< Taken off the pixels and the levels of `whole_detector`.
};

/// The parameters that describe each image's detector, such as `science_gain` and `template_upper`.
std::vector<ParameterSpec> detector_parameters();
ExposureRequest exposure_request(const Parameters& parameters, Side side, const Path& image);

struct LoadedExposure {
  Exposure exposure;
  FitsHeader header;
  Decoding decoding;
  std::vector<std::string> notes;
};

/// Throws InputError.
LoadedExposure load_exposure(const ExposureRequest& request);

struct LoadedPair {
  Pair pair;
  std::array<FitsHeader, 2> headers;  ///< By Side.
  std::array<Decoding, 2> decodings;  ///< What was done to each file's values.
  std::vector<std::string> notes;     ///< What was assumed, for the user to see.
};

/// `requests` is indexed by Side. If `lend_template` is given, it is called in place of reading that file.
/// Throws InputError.
LoadedPair load_pair(const std::array<ExposureRequest, 2>& requests, const Options& options,
                     const std::function<LoadedExposure()>& lend_template = {});

}  // namespace reprise::subtraction
