// A workload's batch command, as --sustain sees it. A command does much that is the same for every variant,
// and *solves* with the variant once or several times in each job. Those solutions are what can be wrong, and
// what the workload knows how to check, so the command shows each of them to an observer.
#pragma once

#include <exception>
#include <functional>
#include <span>
#include <string>
#include <vector>

#include "harness/variant.hpp"
#include "support/files.hpp"

namespace reprise {

/// The variant's answer to one input, with the types hidden. It is valid only during SolveObserver::solved().
struct Solution {
  std::vector<std::span<std::byte>> output_bytes;
  std::function<std::string()> input_digest;
  std::function<void(const Path&)> save;
  /// Holds the output to one that was saved for the same input.
  std::function<Checks(const Path& reference)> check_against;
};

/// It must not throw, because a command may take an exception as a reason to try another way.
class SolveObserver {
 public:
  SolveObserver() = default;
  SolveObserver(const SolveObserver&) = delete;
  SolveObserver& operator=(const SolveObserver&) = delete;
  virtual ~SolveObserver() = default;

  virtual void solving(const std::vector<std::span<std::byte>>& output_bytes) = 0;
  virtual void solved(const Solution& solution) = 0;
  /// The variant threw, in its constructor or its run.
  virtual void failed(std::exception_ptr failure) = 0;
};

struct CommandJob {
  std::vector<Path> inputs;  ///< Copies of the files of one part.
  Path out_folder;           ///< It is empty, and the job has it to itself.
  const VariantEntry& variant;
  const Parameters& parameters;
  int device = 0;
  SolveObserver& observer;
};

/// A command that has been given the files and the settings of one problem. A generated input is written into
/// the request's folder, unless it is there already.
class BatchCommand {
 public:
  BatchCommand() = default;
  BatchCommand(const BatchCommand&) = delete;
  BatchCommand& operator=(const BatchCommand&) = delete;
  virtual ~BatchCommand() = default;

  /// The files that are new in each job, unlike a template. Most problems are one part. One that the command
  /// would share between workers, such as many images, has several of about equal size.
  [[nodiscard]] virtual std::vector<std::vector<Path>> parts() const = 0;

  /// Does one part, from its files to its files. Several threads may call it at once. Throws InputError.
  virtual void run(const CommandJob& job) = 0;
};

}  // namespace reprise
