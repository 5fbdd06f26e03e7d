#pragma once

#include "harness/registry.hpp"

namespace reprise {

/// What a launch is run on: the problem's input, the altered one that shows a remembered answer, or both.
enum class Inputs : char { Both, Given, Altered };

/// One launch of one case.
struct Launch {
  CaseKey key;
  Path folder;      ///< Shared by all cases of the problem. It holds the baseline's answer once there is one.
  int samples = 0;  ///< 0 leaves the number to the sampler.
  int index = 0;
  int of = 1;                    ///< How many launches the case gets. They share its time budget.
  bool may_stand_alone = false;  ///< The others may never come.
  Inputs inputs = Inputs::Both;
  bool previews = false;
  bool energy = false;
  bool answer_only = false;  ///< The baseline is run for its answer, and is not timed.
  double sustain_s = 0;      ///< Above 0, it is stream `index` of a sustained run, and takes no samples.
  bool operator==(const Launch&) const = default;
};

InputRequest input_request(const CaseKey& key, const Path& folder);

/// Of the case's range on a timeline, as in "convolution:cuda-shared".
std::string range_name(const CaseKey& key);

Path reference_file(const Path& folder);

/// Verifies and times a case in this process. Every outcome but bad input, which throws InputError, is a
/// status.
Case measure(const Launch& launch);

}  // namespace reprise
