// Running the built programs as a user would, and other things that many tests need.
#pragma once

#include <gmock/gmock.h>
#include <sys/types.h>

#include <iostream>
#include <string>
#include <vector>

#include "harness/device/gpu.hpp"
#include "harness/registry.hpp"
#include "reprise/errors.hpp"
#include "support/files.hpp"
#include "support/scratch.hpp"

/// Skips with a line that scripts/test gathers into its summary.
#define SKIP_BECAUSE(reason)                      \
  do {                                            \
    std::cout << "skipped: " << (reason) << '\n'; \
    GTEST_SKIP();                                 \
  } while (false)

#define SKIP_WITHOUT_GPU()                        \
  if (!::reprise::gpu::why_unavailable().empty()) \
  SKIP_BECAUSE("needs a GPU, and " + ::reprise::gpu::why_unavailable())

#define SKIP_WITHOUT_REFERENCE()                   \
  if (::reprise::test::reference_folder().empty()) \
  SKIP_BECAUSE("needs the reference data, and REPRISE_REFERENCE_DIR is not set")

#define EXPECT_INPUT_ERROR(statement, text) \
  EXPECT_THAT([&] { statement; }, ::testing::ThrowsMessage<::reprise::InputError>(::testing::HasSubstr(text)))

namespace reprise::test {

using ::testing::HasSubstr;
using Arguments = std::vector<std::string>;

struct Outcome {
  int status = 0;  ///< Negative for a signal.
  std::string out;
  std::string err;
};

/// A program that was built beside the tests.
Path built(const std::string& name);

/// The checkout that the tests were built from, or a bundle's copy of the files that they read from it.
Path source_folder();

/// Empty if REPRISE_REFERENCE_DIR is not set.
Path reference_folder();

/// A fresh folder for each test, which is also where programs run.
class InFolder : public ::testing::Test {
 protected:
  [[nodiscard]] Path file(const std::string& name) const { return folder_.path() / name; }
  [[nodiscard]] std::vector<std::string> files() const;

  /// `command` starts with the program.
  [[nodiscard]] pid_t start(Arguments command) const;
  [[nodiscard]] Outcome finish(pid_t id) const;
  /// Runs `reprise` with the words of `line`, then `more`, which may hold spaces.
  // NOLINTNEXTLINE(modernize-use-nodiscard)
  Outcome reprise(const std::string& line, const Arguments& more = {},
                  const std::string& program = "reprise") const;

  /// Exit status 2, with one line that has `text`, and nothing on standard output.
  static void expect_refusal(const Outcome& outcome, const std::string& text);

 private:
  ScratchFolder folder_;
  ScratchFolder logs_;
};

/// Waits for up to a minute.
bool comes_true(const std::function<bool()>& condition);

std::vector<std::string> variant_names(const std::string& workload);

/// How many seeded trials a test of a rate takes: REPRISE_TRIALS, with which the manual's rates are measured,
/// or else `usual`.
unsigned trial_count(unsigned usual);

/// GoogleTest allows no hyphen in a name.
std::string test_name(std::string name);

}  // namespace reprise::test
