// One case in this process, with nothing but its runs for a profiler to capture.
#pragma once

#include "harness/results/result_file.hpp"
#include "harness/stages.hpp"

namespace reprise {

struct ProfileRequest {
  CaseKey key;
  int runs = 1;
  std::string stage;  ///< To isolate; may be empty.
  bool traced = false;
};

struct Profile {
  double total_s = 0;  ///< Of the last run, as are the stages.
  std::vector<StageTime> stages;
  std::vector<timeline::Slice> slices;
  std::string failure;  ///< Empty if the variant is right.
};

/// Generates, sets up and warms up before the capture, and runs the baseline after it. Throws InputError
/// and Unavailable.
Profile profile(const ProfileRequest& request);

/// In the Trace Event Format, which Perfetto opens.
Json to_trace(std::vector<timeline::Slice> slices, const std::string& title);

}  // namespace reprise
