// What `reprise subtract` and `reprise hotpants` ask for, and what they get back.
#pragma once

#include <string>
#include <vector>

#include "datasets/formats/positions.hpp"
#include "harness/device/backend_choice.hpp"
#include "support/outputs.hpp"
#include "variants/subtraction/engine/planning.hpp"
#include "variants/subtraction/io/loading.hpp"
#include "variants/subtraction/io/stored_solution.hpp"
#include "variants/subtraction/model/job.hpp"
#include "variants/subtraction/tool/prepared_templates.hpp"

namespace reprise::subtraction {

/// Parts of the image that are each fitted on their own.
struct RegionRequest {
  int across = 1;
  int down = 1;
  std::vector<Box> boxes;                      ///< If there are any, they replace the grid.
  Box area{0, largest_side, 0, largest_side};  ///< Nothing outside this is used.
  std::string key;  ///< If not empty, the headers give the regions, in keys of this name and a number from 0.
  int keys = 0;
  bool one_direction = false;  ///< The first region chooses for all.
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
  /// Which files that exist may be replaced, unless the user says to overwrite.
  enum class Replaces : char { OwnImages, AnyFits, Nothing };
  Replaces replaces = Replaces::OwnImages;
};

struct SubtractRequest {
  std::array<ExposureRequest, 2> exposures;  ///< By Side.
  /// If this is set, it stands for the template's file.
  std::shared_ptr<const PreparedTemplate> prepared_template;
  Options options;
  RegionRequest regions;
  std::vector<StoredRegion>
      stored;  ///< If there are any, their solutions are applied, and nothing is fitted.
  Products products;
  std::vector<Path> other_inputs;  ///< Further files that no output may overwrite.
  /// If this is given, the images are repaired, and the rest of the model is chosen to suit them.
  std::optional<GivenSettings> adapts;
  bool masks_cosmic_rays = true;
  bool rescale_flagged_noise = false;  ///< Raise the noise of flagged pixels to match their scatter.
  BackendChoice<Subtraction> backend;
  // These go into the header.
  std::string version;
  std::vector<std::string> command;
  std::function<std::string(const Path& input)> digest_of;
};

struct RegionFit {
  Box box;
  Summary summary;
  std::vector<double> solution;
  int substamps = 0;
  /// The factor by which flagged pixels scatter more than their noise says, relative to clean ones.
  double noise_factor = 1;
};

struct SubtractReport {
  std::string variant;
  KernelModel kernel;
  int background_order = 0;
  std::array<double, 2> seeing{};  ///< By Side, in pixels.
  std::vector<RegionFit> regions;
  std::vector<std::string> notes;     ///< What was assumed.
  std::vector<std::string> warnings;  ///< Why the result may mislead.
  bool poor_fit = false;
};

/// Reads, subtracts and writes. On any failure, which is an InputError or Unavailable, nothing is written.
SubtractReport subtract_files(const SubtractRequest& request, Outputs& outputs);

}  // namespace reprise::subtraction
