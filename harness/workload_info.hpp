// How a workload describes itself, and how it is asked for an input.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <optional>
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
  /// Throws InputError if a generated file of this name could not be delivered to the user.
  std::function<void(const std::string& name)> require_free = [](const std::string& /*name*/) {};
  /// If this is set, it takes the place of `seed` in choosing the sizes of arrays.
  std::optional<std::uint64_t> shape_seed = std::nullopt;

  /// Where to write generated files. Ask before making their contents, so that a name that is taken is
  /// refused at once.
  [[nodiscard]] std::vector<Path> paths_for(const std::vector<std::string>& names) const {
    std::vector<Path> paths;
    paths.reserve(names.size());
    for (const std::string& name : names) {
      require_free(name);
      paths.push_back(folder / name);
    }
    return paths;
  }
};

}  // namespace reprise
