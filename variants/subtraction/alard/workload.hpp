// The whole Alard-Lupton subtraction, from two FITS files to one.
#pragma once

#include "harness/digest.hpp"
#include "harness/variant.hpp"
#include "variants/subtraction/alard/problem.hpp"

namespace reprise::subtraction {

/// Variants use only the Pair. The names serve the stages `read` and `write`.
struct PairOnDisk : Pair {
  std::array<Path, 2> files;
  Path out;
  bool half_turned = false;
  std::vector<std::string> notes;
};

struct Subtraction {
  static constexpr const char* name = "subtraction";
  using Input = PairOnDisk;
  using Output = Difference;

  static WorkloadInfo info();
  static Input load(const InputRequest& request);
  static std::vector<Path> generate(const InputRequest& request);
  static Output allocate(const Pair& input);
  static void digest(const Input& input, Digest& digest);
  static void alter(Input& input);
  static Work work(const Input& input);
  static void read(Input& input);
  static void write(const Input& input, const Output& output);
  static void remove_written(const Input& input);
  static Metrics metrics(const Input& input, const Output& output);
  static std::vector<Preview> previews(const Input& input, const Output& output);

  static Checks check(const Input& input, const Output& reference, const Output& output);
  static Checks check_alone(const Input& input, const Output& output);
};

}  // namespace reprise::subtraction
