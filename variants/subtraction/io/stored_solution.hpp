// The solution of an earlier subtraction, in the table that HOTPANTS writes for -oki or -hki.
#pragma once

#include "datasets/formats/positions.hpp"
#include "support/files.hpp"
#include "variants/subtraction/model/clipping.hpp"

namespace reprise::subtraction {

struct StoredRegion {
  Box box;
  Side convolved = Template;
  std::vector<double> solution;
  Clipped scores;  ///< These two are the stored fit's, for the new header.
  Clipped final_scores;
};

/// Returns the regions, and gives `options` the model and the units for which they were fitted. Throws
/// InputError.
std::vector<StoredRegion> read_solution(const Path& file, Options& options);

}  // namespace reprise::subtraction
