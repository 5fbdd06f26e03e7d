#include "tests/support/program.hpp"

#include <fcntl.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <thread>

#include "support/text.hpp"

namespace reprise::test {

Path reference_folder() {
  const char* root = std::getenv("REPRISE_REFERENCE_DIR");
  return root == nullptr ? Path() : std::filesystem::absolute(root);
}

Path source_folder() {
  const Path in_bundle = built("../share/reprise-tests").lexically_normal();
  return std::filesystem::exists(in_bundle) ? in_bundle : REPRISE_SOURCE_FOLDER;
}

Path built(const std::string& name) {
  return std::filesystem::read_symlink("/proc/self/exe").parent_path() / name;
}

std::vector<std::string> InFolder::files() const {
  std::vector<std::string> names;
  for (const auto& entry : std::filesystem::directory_iterator(folder_.path()))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

pid_t InFolder::start(Arguments command) const {
  // What a killed program leaves behind then goes with the test's own folders.
  command.insert(command.begin(), {"env", "TMPDIR=" + logs_.path().string()});
  std::vector<char*> argv;
  for (std::string& word : command) argv.push_back(word.data());
  argv.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder_.path().c_str());
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, (logs_.path() / "out").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, (logs_.path() / "err").c_str(),
                                   O_WRONLY | O_CREAT | O_TRUNC, 0600);
  pid_t id = 0;
  const int error = posix_spawnp(&id, argv[0], &actions, nullptr, argv.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) throw std::system_error(error, std::generic_category(), command[2]);
  return id;
}

Outcome InFolder::finish(pid_t id) const {
  int status = 0;
  waitpid(id, &status, 0);
  return {WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status), read_text_file(logs_.path() / "out"),
          read_text_file(logs_.path() / "err")};
}

Outcome InFolder::reprise(const std::string& line, const Arguments& more, const std::string& program) const {
  Arguments command = split(line, " ");
  command.insert(command.begin(), built(program));
  command.insert(command.end(), more.begin(), more.end());
  return finish(start(command));
}

void InFolder::expect_refusal(const Outcome& outcome, const std::string& text) {
  EXPECT_EQ(outcome.status, 2) << outcome.err;
  EXPECT_THAT(outcome.err, HasSubstr(text));
  EXPECT_EQ(std::ranges::count(outcome.err, '\n'), 1) << outcome.err;
  EXPECT_EQ(outcome.out, "");
}

bool comes_true(const std::function<bool()>& condition) {
  for (int attempt = 0; attempt < 6000; ++attempt) {
    if (condition()) return true;
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  return false;
}

std::vector<std::string> variant_names(const std::string& workload) {
  std::vector<std::string> names;
  for (const VariantEntry* variant : registry().variants(workload)) names.push_back(variant->info.name);
  return names;
}

unsigned trial_count(unsigned usual) {
  const char* wanted = std::getenv("REPRISE_TRIALS");
  return wanted != nullptr ? std::stoul(wanted) : usual;
}

std::string test_name(std::string name) {
  std::ranges::replace(name, '-', '_');
  return name;
}

}  // namespace reprise::test
