// A subcommand describes its options here and main.cpp hands them to CLI11, which is slow to compile.
#pragma once

#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <variant>
#include <vector>

#include "support/outputs.hpp"

namespace reprise::cli {

constexpr int exit_ok = 0;
constexpr int exit_failed_case = 1;
constexpr int exit_bad_input = 2;

/// `profile` sets this in the environment of a whole command, whose CUDA graphs then show their stages.
constexpr const char* unroll_graphs_variable = "REPRISE_UNROLL_GRAPHS";

using Arguments = std::vector<std::string>;

/// A number that must lie in a range.
template <class Number>
struct Bounded {
  Number* value;
  Number low;
  Number high;
};

struct Option {
  std::string name;  ///< "--flag", or a bare word for a positional argument.
  std::variant<bool*, std::string*, std::optional<std::string>*, Arguments*, Bounded<int>, Bounded<double>,
               Bounded<std::uint64_t>>
      target;
  std::string help;
  bool required = false;
};

class Command {
 public:
  struct Description {
    std::string name;
    std::string summary;
    std::string example;
    std::vector<Option> options;
    bool writes_files = true;  ///< Such a command gets the option --overwrite.
  };

  Command() = default;
  Command(const Command&) = delete;
  Command& operator=(const Command&) = delete;
  virtual ~Command() = default;

  /// The options point into the command itself.
  virtual Description describe() = 0;
  /// Returns the exit status. `command_line` is the whole of it, for the record.
  virtual int execute(const Arguments& command_line) = 0;

  Outputs outputs;
  /// The options that were typed, such as "--dm", each with its values. A flag has none.
  std::map<std::string, Arguments> given_options;
};

std::unique_ptr<Command> accept_command();
std::unique_ptr<Command> compare_command();
std::unique_ptr<Command> features_command();
std::unique_ptr<Command> generate_command();
std::unique_ptr<Command> list_command();
std::unique_ptr<Command> machine_command();
std::unique_ptr<Command> match_command();
std::unique_ptr<Command> minkowski_command();
std::unique_ptr<Command> profile_command();
std::unique_ptr<Command> report_command();
std::unique_ptr<Command> reproduce_command();
std::unique_ptr<Command> run_command();
std::unique_ptr<Command> search_command();
std::unique_ptr<Command> subtract_command();
std::unique_ptr<Command> tender_command();
std::unique_ptr<Command> train_command();

/// HOTPANTS's flags follow rules of their own, so this one parses them itself.
int hotpants_main(const Arguments& flags, const Arguments& command_line);

}  // namespace reprise::cli
