// From FITS files to a Pair.
#pragma once

#include <optional>
#include <string>

#include "datasets/formats/fits.hpp"
#include "support/parameters.hpp"
#include "variants/subtraction/engine/exposure.hpp"
#include "variants/subtraction/io/conventions.hpp"
#include "variants/subtraction/model/pair.hpp"

namespace reprise::subtraction {

/// One image's files, and what the user says of its detector.
struct ExposureRequest {
  Path image;
  Path noise;
  Path mask;
  GivenDetector given;
  /// If this is given, the file is taken as HOTPANTS takes it: nothing comes from its header, its other
  /// extensions or its pixels, and `given` is not used.
  std::optional<Detector> whole_detector;
  float pedestal = 0;  ///< Taken off the pixels and the levels of `whole_detector`.
};

/// `parameters` has those of detector_parameters().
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
