// How a workload describes itself, and how it is asked for an input.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

#include "support/files.hpp"
#include "support/parameters.hpp"

namespace reprise {

struct InputSpec {
  std::string name;
  std::string description;
  bool required = true;  ///< It must be given whenever any of the files is.
};

struct WorkloadInfo {
  std::string field;
  std::string description;
  int version = 1;  ///< Raised when the work changes, so that old times are not compared with new.
  std::vector<std::string> stages;
  std::vector<ParameterSpec> parameters;
  /// For "quick", "paper" and "large": the problems of that size. Each lists the parameters that differ from
  /// the defaults.
  std::map<std::string, std::vector<Parameters>> sizes;
  std::vector<InputSpec> inputs;
};

/// Which input a workload is to make.
struct InputRequest {
  Parameters parameters;
  std::uint64_t seed = 0;
  std::map<std::string, Path> files;  ///< If empty, the input is generated.
  Path folder;                        ///< For files that the workload makes. Cases of one problem share it.
};

}  // namespace reprise
