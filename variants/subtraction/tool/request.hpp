// What `reprise subtract` and `reprise hotpants` ask for, and what they get back.
#pragma once

#include <string>
#include <vector>

#include "datasets/positions.hpp"
#include "variants/subtraction/alard/loading.hpp"

namespace reprise::subtraction {

/// Parts of the image that are each fitted on their own.
struct RegionRequest {
  int across = 1;
  int down = 1;
  std::vector<Box> boxes;                      ///< In place of the grid.
  Box area{0, largest_side, 0, largest_side};  ///< Nothing outside this is used.
  bool one_direction = false;                  ///< The first region chooses for all.
};

/// The files to write. An empty name means none.
struct Products {
  Path difference;
  Path noise;
  Path mask;
  Path convolved;
  Path significance;  ///< The difference over the noise.
  Path solution;
  Path substamps;  ///< DS9 boxes, with two more files whose names add ".all" and ".skipped".
  bool append_convolved = false;
  bool append_significance = false;
  bool append_noise = false;
  bool append_solution = false;
  std::optional<ShortScaling> short_images;
  std::optional<ShortScaling> short_noise;
  bool overwrite = true;
};

struct SubtractRequest {
  std::array<ExposureRequest, 2> exposures;  ///< By Side.
  Options options;
  RegionRequest regions;
  Products products;
  std::vector<Path> other_inputs;       ///< Also kept safe from being overwritten.
  bool may_lower_kernel_order = false;  ///< If there are too few stars for the one in `options`.
  bool rescale_flagged_noise = false;   ///< Raise the noise of flagged pixels to match their scatter.
  std::string variant;                  ///< Empty means the one that will finish first.
  int device = 0;
  std::vector<std::string> command;  ///< For the header.
};

struct RegionFit {
  Box box;
  Summary summary;
  std::vector<double> solution;
  int substamps = 0;
  double noise_factor =
      1;  ///< By which flagged pixels scatter more than their noise says, relative to clean ones.
};

struct SubtractReport {
  std::string variant;
  int kernel_order = 0;
  std::vector<RegionFit> regions;
  std::vector<std::string> notes;     ///< What was assumed.
  std::vector<std::string> warnings;  ///< Why the result may mislead.
  bool poor_fit = false;
};

/// Reads, subtracts and writes. On any failure, which is an InputError or Unavailable, nothing is written.
SubtractReport subtract_files(const SubtractRequest& request);

}  // namespace reprise::subtraction
