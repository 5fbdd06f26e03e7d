#include <fmt/format.h>
#include <omp.h>

#include <CLI/CLI.hpp>
#include <charconv>
#include <cstdio>
#include <list>

#include "cli/command.hpp"
#include "harness/device/timeline.hpp"
#include "harness/machine/placement.hpp"
#include "harness/registry_checks.hpp"
#include "harness/run/build_info.hpp"
#include "harness/run/child_process.hpp"
#include "harness/run/signals.hpp"
#include "harness/run/worker.hpp"
#include "reprise/errors.hpp"
#include "support/suggestion.hpp"

namespace reprise::cli {
namespace {

CLI::Option* add_option(CLI::App& app, const Option& option, bool* flag) {
  return app.add_flag(option.name, *flag, option.help);
}

CLI::Option* add_option(CLI::App& app, const Option& option, std::string* text) {
  return app.add_option(option.name, *text, option.help)->capture_default_str();
}

CLI::Option* add_option(CLI::App& app, const Option& option, std::optional<std::string>* text) {
  return app.add_option_function<std::string>(
      option.name, [text](const std::string& typed) { *text = typed; }, option.help);
}

CLI::Option* add_option(CLI::App& app, const Option& option, Arguments* list) {
  // Each use of a repeated option takes one value, which may hold brackets and commas.
  return app.add_option(option.name, *list, option.help)->allow_extra_args(!option.name.starts_with('-'));
}

template <class Number>
CLI::Option* add_option(CLI::App& app, const Option& option, Bounded<Number> bounded) {
  const auto store = [bounded, name = option.name](const std::string& text) {
    Number value{};
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), value);
    if (error != std::errc{} || end != text.data() + text.size() ||
        !(value >= bounded.low && value <= bounded.high)) {
      throw InputError(fmt::format("{} is '{}', but must be a {}number from {} to {}", name, text,
                                   std::is_integral_v<Number> ? "whole " : "", bounded.low, bounded.high));
    }
    *bounded.value = value;
  };
  return app.add_option_function<std::string>(option.name, store, option.help)->type_name("N");
}

// A word that nothing took is the likeliest cause of any error, even of one about a missing option.
std::string explain(const CLI::App& app, const CLI::ParseError& error) {
  const std::vector<CLI::App*> parsed = app.get_subcommands();
  std::vector<std::string> names;
  for (const CLI::App* command : app.get_subcommands({})) {
    if (parsed.empty()) names.push_back(command->get_name());
  }
  for (const CLI::Option* option : (parsed.empty() ? app : *parsed[0]).get_options()) {
    if (option->nonpositional()) names.push_back(option->get_name());
  }
  for (const std::string& word : app.remaining(/*recurse=*/true)) {
    const std::string nearest = suggestion(word.substr(0, word.find('=')), names);
    if (!nearest.empty())
      return fmt::format("there is no {} '{}'{}", word.starts_with('-') ? "option" : "command", word,
                         nearest);
  }
  return std::string(error.what()) + " (see --help)";
}

int dispatch(const Arguments& line) {
  omp_set_num_threads(default_threads());
  if (std::getenv(unroll_graphs_variable) != nullptr)
    timeline::unroll_graphs();  // NOLINT(concurrency-mt-unsafe): one thread runs.
  if (line.size() == 3 && line[1] == worker_flag) {
    serve_as_worker(line[2]);
    return exit_ok;
  }
  clean_up_on_signals();
  check_registrations(registry());
  if (Path(line[0]).filename() == "hotpants") return hotpants_main({line.begin() + 1, line.end()}, line);
  if (line.size() > 1 && line[1] == "hotpants") return hotpants_main({line.begin() + 2, line.end()}, line);

  CLI::App app("Reruns published GPU speedups, verifies every answer, and says which claims still hold.",
               "reprise");
  const Revision source = revision();
  app.set_version_flag("--version", fmt::format("reprise {} {}{}", source.version, source.commit,
                                                source.dirty ? " (modified)" : ""));
  app.require_subcommand(0, 1);
  std::list<std::pair<CLI::App*, std::unique_ptr<Command>>> commands;
  for (const auto make :
       {list_command, run_command, profile_command, reproduce_command, report_command, compare_command,
        tender_command, accept_command, generate_command, machine_command, subtract_command,
        minkowski_command, search_command, features_command, match_command, train_command}) {
    auto command = make();
    const Command::Description description = command->describe();
    CLI::App* parser =
        app.add_subcommand(description.name, description.summary)->footer("Example: " + description.example);
    for (const Option& option : description.options) {
      std::visit([&](auto target) { add_option(*parser, option, target)->required(option.required); },
                 option.target);
    }
    if (description.writes_files)
      parser->add_flag("--overwrite", command->outputs.overwrite,
                       "Replace an existing file even if it is not this command's own output");
    commands.emplace_back(parser, std::move(command));
  }
  app.add_subcommand("hotpants", "Subtract with HOTPANTS's own flags and outputs");

  try {
    app.parse(Arguments(line.rbegin(), line.rend() - 1));
  } catch (const CLI::Success& request) {
    return app.exit(request);
  } catch (const CLI::ParseError& error) {
    throw InputError(explain(app, error));
  }
  for (const auto& [parser, command] : commands) {
    if (!parser->parsed()) continue;
    for (const CLI::Option* option : parser->get_options()) {
      if (option->nonpositional() && option->count() > 0)
        command->given_options[option->get_name()] =
            option->get_items_expected_max() > 0 ? option->results() : Arguments();
    }
    return command->execute(line);
  }
  throw InputError("name a command (see --help)");
}

int fail(const char* message, int status) noexcept {
  static_cast<void>(std::fprintf(stderr, "reprise: %s\n", message));
  return status;
}

}  // namespace
}  // namespace reprise::cli

int main(int argc, char** argv) {
  using namespace reprise;
  try {
    const int status = cli::dispatch({argv, argv + argc});
    return std::fflush(stdout) == 0 && std::ferror(stdout) == 0
               ? status
               : cli::fail("standard output cannot be written", cli::exit_bad_input);
  } catch (const InputError& error) {
    return cli::fail(error.what(), cli::exit_bad_input);
  } catch (const Unavailable& error) {
    return cli::fail(error.what(), cli::exit_bad_input);
  } catch (const std::bad_alloc&) {
    return cli::fail("too little memory for this input", cli::exit_bad_input);
  } catch (const Interrupted& stop) {
    return cli::fail("interrupted; --resume finishes the run", 128 + stop.signal());
  } catch (const std::exception& error) {
    return cli::fail(error.what(), cli::exit_failed_case);
  }
}
