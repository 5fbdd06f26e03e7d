#include "cli/profiler.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>

#include "cli/common.hpp"
#include "harness/machine/placement.hpp"
#include "harness/run/measure.hpp"
#include "harness/run/program/manifest.hpp"
#include "harness/run/signals.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

Arguments systems_options(const ProfileRequest& request, bool on_gpu) {
  Arguments options{on_gpu ? "--trace=cuda,nvtx" : "--trace=nvtx", "--force-overwrite=true"};
  if (on_gpu) options.emplace_back("--cuda-graph-trace=node");
  // An outside program does not say when to start, so all of it is captured.
  if (program_of(request.key) != nullptr) return options;
  options.emplace_back("--capture-range-end=stop");
  if (on_gpu && request.stage.empty()) {
    options.emplace_back("--capture-range=cudaProfilerApi");
  } else {
    const std::string range =
        request.stage.empty() ? range_name(request.key) : timeline::filter_safe(request.stage);
    options.insert(options.end(), {"--capture-range=nvtx", "--nvtx-capture=" + range + "@reprise"});
  }
  return options;
}

// Clocks and caches are left alone, so that kernels run as they do when timed.
Arguments compute_options(const ProfileRequest& request) {
  Arguments options{
      program_of(request.key) != nullptr ? "--target-processes=all" : "--profile-from-start=off",
      "--set=full",
      "--import-source=yes",
      "--clock-control=none",
      "--cache-control=none",
      "--force-overwrite",
      "--nvtx"};
  if (!request.stage.empty())
    options.push_back("--nvtx-include=reprise@" + timeline::filter_safe(request.stage) + "/");
  return options;
}

// Waits for the tool even after Ctrl-C. The signal reaches the tool too, which may then still write its
// report.
int run_to_its_end(Arguments command) {
  const BlockedSignals signals;
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  pid_t id = 0;
  if (const int error =
          posix_spawnp(&id, argv[0], nullptr, unblocked_signals(), argv.data(), unbind_for_children().data());
      error != 0) {
    fmt::print("{}\n", shell_line(command));
    static_cast<void>(std::fflush(stdout));
    throw InputError(fmt::format("{} {}; run the command above on a host that has it", command[0],
                                 error == ENOENT
                                     ? "is not installed, or not on the PATH"
                                     : std::string("cannot be started: ") + std::strerror(error)));
  }
  int status = 0;
  while (waitpid(id, &status, WNOHANG) == 0) {
    if (const int signal = signals.wait(1); signal == SIGTERM || signal == SIGHUP) kill(id, signal);
  }
  return WIFEXITED(status) ? WEXITSTATUS(status) : exit_failed_case;
}

std::filesystem::file_time_type written_at(const Path& file) {
  std::error_code missing;
  return std::filesystem::last_write_time(file, missing);
}

}  // namespace

int Profiler::run(const ProfileRequest& request, const Arguments& program, Outputs& outputs) const {
  const CaseKey& key = request.key;
  const bool on_gpu = uses_gpu(registry().variant(key.workload, key.variant).info.needs);
  const bool is_compute = tool == "ncu";
  if (!is_compute && tool != "nsys") throw InputError("--tool is '" + tool + "', but must be nsys or ncu");
  if (is_compute && !on_gpu)
    throw InputError("--tool ncu is for kernels, and " + key.variant + " has none; try nsys or --trace");
  if (out == "-") throw InputError("--out must be a file, which " + tool + " writes");
  const std::string ending = "." + tool + "-rep";
  std::string report = out.empty() ? timeline::filter_safe(key.workload + "-" + key.variant) : out;
  if (!report.ends_with(ending)) report += ending;
  if (report.find('%') != std::string::npos)
    throw InputError("--out has a %, which " + tool + " would expand");
  // The tools' formats are closed, so only the name that this command chooses shows a report to be its own.
  outputs.claim(report, "known to be this command's report",
                [&](const Path& /*file*/) { return out.empty(); });

  Arguments command = is_compute ? Arguments{tool} : Arguments{tool, "profile"};
  const auto name_of = [](const std::string& option) { return option.substr(0, option.find('=')); };
  for (const char* name : {"-o", is_compute ? "--export" : "--output"}) {
    if (std::ranges::count(options, name, name_of) > 0)
      throw InputError(fmt::format("--tool-option {}: name the report with --out", name));
  }
  for (const std::string& option : is_compute ? compute_options(request) : systems_options(request, on_gpu)) {
    if (std::ranges::count(options, name_of(option), name_of) == 0) command.push_back(option);
  }
  command.push_back((is_compute ? "--export=" : "--output=") + report);
  command.insert(command.end(), options.begin(), options.end());
  command.insert(command.end(), program.begin(), program.end());
  const auto before = written_at(report);
  const int status = run_to_its_end(command);
  if (written_at(report) == before) {
    say(fmt::format("{} wrote no report. --trace needs no profiler. The command was:\n{}", tool,
                    shell_line(command)));
    return status == exit_ok ? exit_failed_case : status;
  }
  say(fmt::format("The report is {}. Open it with {}-ui.", report, tool));
  return status;
}

}  // namespace reprise::cli
