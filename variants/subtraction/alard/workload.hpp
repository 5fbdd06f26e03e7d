// The whole Alard-Lupton subtraction, from two FITS files to one.
#pragma once

#include "harness/digest.hpp"
#include "harness/program_files.hpp"
#include "harness/variant.hpp"
#include "harness/workload_info.hpp"
#include "variants/subtraction/model/decoding.hpp"
#include "variants/subtraction/model/job.hpp"

namespace reprise::subtraction {

/// Variants see only the Pair. The names of the files serve the stages `read` and `write`.
struct PairOnDisk : Pair {
  std::array<Path, 2> files;
  std::array<Decoding, 2> decodings;
  Path out;
  bool half_turned = false;
  std::vector<std::string> notes;
};

struct SubtractionWorkload : Subtraction {
  using Input = PairOnDisk;

  static WorkloadInfo info();
  static ProgramFiles<SubtractionWorkload> program_files();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);
  static void read(Input& input);
  static void write(const Input& input, const Output& output);
  static void tuned_read(Input& input);
  static void tuned_write(const Input& input, const Output& output);
  static void remove_written(const Input& input);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::subtraction
