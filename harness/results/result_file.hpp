// Reading and writing result files. docs/results.md and results/schema.json describe the format.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "harness/results/case.hpp"
#include "harness/results/machine_record.hpp"
#include "support/files.hpp"

namespace reprise {

/// Raised only for a change that an older reader would misread. Adding a field does not raise it.
constexpr int result_schema = 1;

/// The options that say how thoroughly a run measures its cases.
struct Sampling {
  int samples = 0;   ///< For each launch; 0 if the number was left to the sampler.
  int launches = 1;  ///< 0 if the number follows the verdicts that are open.
  double sustain_s = 0;
  bool operator==(const Sampling&) const = default;
};

struct Result {
  BuildRecord build;
  MachineRecord machine;
  std::vector<std::string> command;
  std::vector<Case> cases;

  // A file may lack these.
  std::optional<std::string> started;  ///< In UTC, as in "2026-03-01T12:00:00Z".
  std::optional<bool> finished;        ///< Whether all that was asked for has been run.
  /// A digest of the key of each case that was asked for by a run that has not finished.
  std::set<std::string> unfinished_cases;
  std::optional<Sampling> sampling;
  /// The type of file system, such as "ext4", under the scratch folder and under each input file.
  std::optional<std::map<std::string, std::string>> file_systems;
};

/// Leaves only the base name of each file that the result's command, flags and cases mention.
void remove_folders(Result& result);
void remove_folders(Case& one);

/// Throws InputError for a file that is not a result, is cut short, or has a newer schema.
Result read_result(const Path& path);

/// Replaces the file in one step, so it is valid at every moment.
void write_result(const Path& path, const Result& result);

/// Writes the samples of the passed cases in Google Benchmark's JSON format, which its compare.py reads.
void write_google_benchmark(const Path& path, const Result& result);
/// Whether write_google_benchmark() wrote this file.
bool is_benchmark_export(const Path& path);

// A case is also sent in its stored form from the process that measured it.
void to_json(Json& out, const CaseKey& key);
void from_json(const Json& in, CaseKey& key);
void to_json(Json& out, const Case& one);
void from_json(const Json& in, Case& one);

}  // namespace reprise
