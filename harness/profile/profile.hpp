// Runs one case in this process, so that a profiler captures the variant's runs and nothing else.
#pragma once

#include "harness/device/stages.hpp"
#include "harness/results/case.hpp"

namespace reprise {

struct ProfileRequest {
  CaseKey key;
  int runs = 1;
  std::string stage;  ///< The stage to isolate, if any.
  bool keeps_graphs =
      false;            ///< Launch a CUDA graph as one even under a profiler, unless a stage is isolated.
  bool traced = false;  ///< Record the timeline in Profile::slices.
};

struct Profile {
  double total_s = 0;  ///< This and the stages are the last run's.
  std::vector<StageTime> stages;
  std::vector<timeline::Slice> slices;
  std::string failure;       ///< Empty if the variant is right.
  std::string marks;         ///< As Case::marks() gives them.
  std::string looser_check;  ///< What the check of an outside program left out, if anything.
};

/// Generates the input, sets up and warms up before the capture, and verifies the variant after it. Throws
/// InputError and Unavailable.
Profile profile(const ProfileRequest& request);

/// Returns JSON text in the Trace Event Format, which Perfetto opens.
std::string to_trace(std::vector<timeline::Slice> slices, const std::string& title);

}  // namespace reprise
