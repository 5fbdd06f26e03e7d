#include "cli/nsight.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <glob.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>

#include "harness/machine/placement.hpp"

#include "harness/run/signals.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise::cli {
namespace {

std::string variable_or(const char* name, const char* otherwise) {
  const char* const value = std::getenv(name);  // NOLINT(concurrency-mt-unsafe): one thread runs.
  return value != nullptr ? value : otherwise;
}

bool is_program_file(const Path& file) {
  std::error_code error;
  return std::filesystem::is_regular_file(file, error) && access(file.c_str(), X_OK) == 0;
}

// Releases are named by year, so the last in order is the newest.
Path last_match(const Path& pattern) {
  glob_t matches{};
  const std::unique_ptr<glob_t, void (*)(glob_t*)> owner(&matches, globfree);
  // NOLINTNEXTLINE(concurrency-mt-unsafe): one thread runs.
  return glob(pattern.c_str(), 0, nullptr, &matches) == 0 ? matches.gl_pathv[matches.gl_pathc - 1] : "";
}

// `ncu` may be the real program, or a script of the toolkit or of conda that starts it from another folder.
Path nsys_beside(const Path& ncu) {
  const Path folder = std::filesystem::canonical(ncu).parent_path();
  for (const Path& home :
       {folder, folder.parent_path() / "nsight-compute*", Path("/opt/nvidia/nsight-compute/*")}) {
    if (Path found = last_match(home / "host/target-linux-*/nsys"); is_program_file(found)) return found;
  }
  return {};
}

// The importer of nsys needs libdw and libelf, which a bundle carries for a host that lacks them. ncu prints
// numbers in the user's locale.
Arguments environment_for(const std::string& tool, bool prints_table) {
  Arguments changes;
  if (prints_table) changes.emplace_back("LC_ALL=C");
  const Path carried =
      std::filesystem::read_symlink("/proc/self/exe").parent_path() / "../lib/reprise/nsight";
  if (std::error_code error; tool == "nsys" && std::filesystem::is_directory(carried, error)) {
    const std::string given = variable_or("LD_LIBRARY_PATH", "");
    changes.push_back(
        fmt::format("LD_LIBRARY_PATH={}{}{}", given, given.empty() ? "" : ":", carried.string()));
  }
  Arguments variables = changes;
  for (const char* variable : unbind_for_children()) {
    const auto is_same = [&](const std::string& change) {
      return std::string_view(variable).starts_with(change.substr(0, change.find('=') + 1));
    };
    if (variable != nullptr && std::ranges::none_of(changes, is_same)) variables.emplace_back(variable);
  }
  return variables;
}

std::vector<char*> pointers_to(Arguments& words) {
  std::vector<char*> pointers;
  for (std::string& word : words) pointers.push_back(word.data());
  pointers.push_back(nullptr);
  return pointers;
}

}  // namespace

Path find_nsight(const std::string& tool) {
  Arguments folders = split(variable_or("PATH", ""), ":");
  folders.push_back(variable_or("CUDA_HOME", "/usr/local/cuda") + "/bin");
  for (const Path folder : folders) {
    if (is_program_file(folder / tool)) return folder / tool;
  }
  const Path ncu = tool == "nsys" ? find_nsight("ncu") : Path();
  return ncu.empty() ? Path() : nsys_beside(ncu);
}

int run_nsight(Arguments command, const Path& output) {
  static_cast<void>(std::fflush(stdout));
  const Path program = find_nsight(command[0]);
  if (program.empty()) {
    fmt::print("{}\n", shell_line(command));
    static_cast<void>(std::fflush(stdout));
    throw InputError(command[0] +
                     " is not installed, or not on the PATH; run the command above on a host that has it");
  }
  Arguments variables = environment_for(command[0], !output.empty());
  command[0] = program;
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  const std::unique_ptr<posix_spawn_file_actions_t, int (*)(posix_spawn_file_actions_t*)> owner(
      &actions, posix_spawn_file_actions_destroy);
  if (!output.empty())
    posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                     0600);
  const BlockedSignals signals;
  pid_t id = 0;
  if (const int error = posix_spawn(&id, program.c_str(), &actions, unblocked_signals(),
                                    pointers_to(command).data(), pointers_to(variables).data());
      error != 0)
    throw_file_error(program, "started", {error, std::generic_category()});
  int status = 0;
  int stop = 0;
  while (waitpid(id, &status, WNOHANG) == 0) {
    const int signal = signals.wait(1);
    if (signal == SIGTERM || signal == SIGHUP) kill(id, signal);
    if (signal == SIGTERM || signal == SIGHUP || signal == SIGINT) stop = signal;
  }
  if (stop != 0) return exit_signalled + stop;
  return WIFEXITED(status) ? WEXITSTATUS(status) : exit_failed_case;
}

}  // namespace reprise::cli
