#include "support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <memory>
#include <regex>
#include <sstream>

#include "reprise/errors.hpp"

namespace reprise {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const Path& path, std::string_view action,
                       std::error_code cause = {errno, std::generic_category()}) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, cause.message()));
}

// The absolute name with links followed, so that writing through a link replaces its target.
Path resolve(const Path& path) {
  if (path.empty()) throw InputError("a file name is empty");
  std::error_code error;
  Path resolved = fs::weakly_canonical(fs::absolute(path), error);
  if (error) fail(path, "be reached", error);
  return resolved;
}

Path writable_destination(const Path& path) {
  Path resolved = resolve(path);
  if (fs::exists(resolved)) {
    if (!fs::is_regular_file(resolved))
      throw InputError(path.string() + ": exists and is not a regular file");
    if (access(resolved.c_str(), W_OK) != 0) fail(path, "be written");
  }
  if (access((resolved.parent_path() / ".").c_str(), W_OK | X_OK) != 0) fail(path, "be written");
  return resolved;
}

}  // namespace

FilePart split_file_part(const Path& name) {
  const std::string& text = name.native();
  const auto open = text.rfind('[');
  std::error_code unreachable;
  if (!text.ends_with(']') || open == std::string::npos || fs::exists(name, unreachable)) return {name, ""};
  return {text.substr(0, open), text.substr(open + 1, text.size() - open - 2)};
}

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) fail(path, "be read");
  if (!fs::is_regular_file(path)) throw InputError(path.string() + ": not a regular file");
}

void require_writable(const Path& path) {
  // Only a write finds a full disk or a spent quota. The trial is too large for a file system to keep in an
  // inode.
  const StagedFile trial(path);
  if (!(std::ofstream(trial.path()) << std::string(4096, ' ')).flush()) fail(path, "be written");
}

void require_replaceable(const Path& path, const std::string& kind,
                         const std::function<bool(const Path&)>& is_ours) {
  require_writable(path);
  if (std::filesystem::is_regular_file(path) && !std::filesystem::is_empty(path) && !is_ours(path))
    throw InputError(path.string() + ": is not " + kind + ", so it is left as it is; choose another name");
}

std::string read_start(const Path& path, std::size_t bytes) {
  std::string start(bytes, '\0');
  start.resize(std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount());
  return start;
}

bool starts_like(const Path& path, const std::string& pattern) {
  return std::regex_search(read_start(path, 512), std::regex(pattern));
}

void make_folder(const Path& path) {
  std::error_code error;
  fs::create_directories(path, error);
  if (error) fail(path, "be made a folder", error);
}

bool same_file(const Path& first, const Path& second) {
  std::error_code missing;
  return fs::equivalent(first, second, missing) || resolve(first) == resolve(second);
}

std::string read_text_file(const Path& path) {
  constexpr std::uintmax_t limit = std::uintmax_t{256} << 20U;
  require_readable(path);
  if (fs::file_size(path) > limit)
    throw InputError(path.string() + ": over the 256 MiB limit for a text file");
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

void write_text_file(const Path& path, std::string_view text) {
  const StagedFile file(path);
  file.write(text);
  file.commit();
}

ScratchFolder::ScratchFolder(const Path& parent) {
  std::string name = fs::absolute(parent) / ".reprise-XXXXXX";
  if (mkdtemp(name.data()) == nullptr) fail(parent, "be written");
  path_ = name;
}

ScratchFolder::~ScratchFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

StagedFile::StagedFile(const Path& destination)
    : destination_(destination),
      resolved_(writable_destination(destination)),
      folder_(resolved_.parent_path()) {}

void StagedFile::write(std::string_view text) const {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> file(std::fopen(path().c_str(), "wb"), std::fclose);
  if (!file || std::fwrite(text.data(), 1, text.size(), file.get()) != text.size() ||
      std::fflush(file.get()) != 0 || fsync(fileno(file.get())) != 0) {
    fail(destination_, "be written");
  }
}

void StagedFile::commit() const {
  if (std::rename(path().c_str(), resolved_.c_str()) != 0) fail(destination_, "be written");
}

}  // namespace reprise
