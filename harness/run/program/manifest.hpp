// A manifest is the small JSON file that makes an outside program a variant. docs/programs.md gives its
// format.
#pragma once

#include <functional>

#include "harness/registry.hpp"
#include "harness/results/case.hpp"

namespace reprise {

struct Manifest {
  Path file;  ///< As an absolute name. The program starts in its folder.
  std::string workload;
  VariantInfo info;
  std::vector<std::string> command;  ///< Its words may hold placeholders.
  bool is_resident = false;
  bool has_other_algorithm = false;
  std::vector<std::string> outputs;  ///< Those that the program gives.
  std::string version;
  std::vector<std::string> version_command;  ///< If this is not empty, it prints the version.
  std::string digest;                        ///< Of the manifest, and of the files that make up the program.

  /// What is known of the program before it has run.
  [[nodiscard]] ProgramRecord record() const;
};

/// Runs nothing. Throws InputError, naming the file and the key, or if the program is not installed.
Manifest read_manifest(const Path& file);

/// Reads a manifest, and adds its program to the registry as a variant. Call it only for a file that the user
/// has named. Throws InputError.
const VariantEntry& register_program(const Path& file);

/// The program behind a case, or null if its variant is built in.
const Manifest* program_of(const CaseKey& key);

/// Replaces each {name} in `word` by its value. {{name}} gives {name}, and any other brace stays as it is.
std::string fill_placeholders(const std::string& word,
                              const std::function<std::string(const std::string& name)>& value_of);

}  // namespace reprise
