#pragma once

#include <span>
#include <string>
#include <vector>

#include "harness/device/stages.hpp"
#include "harness/registry.hpp"
#include "reprise/errors.hpp"

namespace reprise {

/// The workload's own files could not be read or written, which is no variant's fault.
class FileFailure : public InputError {
 public:
  using InputError::InputError;
};

/// The input, the output and the variant of one case, with their types hidden, so that the runner can drive
/// any workload. TypedFixture in harness/workload.hpp implements it.
class Fixture {
 public:
  Fixture() = default;
  Fixture(const Fixture&) = delete;
  Fixture& operator=(const Fixture&) = delete;
  virtual ~Fixture() = default;

  [[nodiscard]] virtual std::string input_digest() const = 0;
  [[nodiscard]] virtual Work work() const = 0;
  /// What was assumed in reading the input.
  [[nodiscard]] virtual std::vector<std::string> input_notes() const = 0;
  /// Makes the input another one of the same shape and difficulty, with a different answer.
  virtual void alter_input() = 0;

  /// Allocates the output and constructs the variant.
  virtual void set_up(const VariantEntry& variant, const Parameters& parameters) = 0;
  virtual void run(Stages& stages) = 0;

  /// The memory of each of the output's fields, as it lies now.
  [[nodiscard]] virtual std::vector<std::span<std::byte>> output_bytes() = 0;
  virtual void poison_output() = 0;
  [[nodiscard]] virtual std::string output_digest() = 0;
  virtual void save_output(const Path& file) = 0;
  virtual void load_reference(const Path& file) = 0;
  /// Holds the output to the loaded reference.
  [[nodiscard]] virtual Checks check_against_reference() const = 0;
  /// Holds an output that save_output() has stored to the loaded reference.
  [[nodiscard]] virtual Checks check_stored(const Path& file) const = 0;
  /// Holds the output to what is known without a reference. This is how the baseline is checked.
  [[nodiscard]] virtual Checks check_alone() const = 0;

  /// Has the baseline make the reference in memory, with no file of it, and returns what check_alone() says
  /// of that. It takes the place of set_up(). If `perturbation` is given, ProgramFiles::perturb gets it
  /// first.
  virtual Checks solve_reference(const VariantEntry& baseline, const Parameters& parameters,
                                 std::optional<double> perturbation) = 0;
  /// The input and the reference as files. The result is null if the workload takes no programs, and must not
  /// outlive the fixture.
  [[nodiscard]] virtual std::unique_ptr<FileExchange> files() const = 0;

  [[nodiscard]] virtual Metrics metrics() const = 0;
  [[nodiscard]] virtual std::vector<Series> series() const = 0;
  [[nodiscard]] virtual std::vector<Preview> previews() const = 0;
};

}  // namespace reprise
