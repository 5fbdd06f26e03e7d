#include "support/files.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <fstream>
#include <regex>
#include <sstream>

#include "reprise/errors.hpp"

namespace reprise {
namespace fs = std::filesystem;

void throw_file_error(const Path& path, std::string_view action, std::error_code cause) {
  throw InputError(fmt::format("{}: cannot {}: {}", path.string(), action, cause.message()));
}

FilePart split_file_part(const Path& name) {
  const std::string& text = name.native();
  const auto open = text.rfind('[');
  std::error_code unreachable;
  if (!text.ends_with(']') || open == std::string::npos || fs::exists(name, unreachable)) return {name, ""};
  return {text.substr(0, open), text.substr(open + 1, text.size() - open - 2)};
}

void require_readable(const Path& path) {
  if (access(path.c_str(), R_OK) != 0) throw_file_error(path, "be read");
  if (!fs::is_regular_file(path)) throw InputError(path.string() + ": not a regular file");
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
  if (path == "-") throw InputError("several files are written, so name a folder and not standard output");
  std::error_code error;
  fs::create_directories(path, error);
  if (error) throw_file_error(path, "be made a folder", error);
}

Path follow_links(const Path& path) {
  constexpr int most_links = 40;
  if (path.empty()) throw InputError("a file name is empty");
  Path next = fs::absolute(path);
  for (int links = 0; links < most_links; ++links) {
    std::error_code error;
    const Path folder = fs::weakly_canonical(next.parent_path(), error);
    if (error) throw_file_error(path, "be reached", error);
    next = folder / next.filename();
    if (is_descriptor_name(next) || !fs::is_symlink(next, error)) return next;
    next = folder / fs::read_symlink(next);
  }
  throw_file_error(path, "be reached", std::make_error_code(std::errc::too_many_symbolic_link_levels));
}

bool is_descriptor_name(const Path& followed) {
  std::error_code missing;
  return followed.parent_path() == fs::canonical("/proc/self/fd", missing);
}

std::string read_text_file(const Path& path, std::uintmax_t limit_mib) {
  require_readable(path);
  if (fs::file_size(path) > limit_mib << 20U)
    throw InputError(fmt::format("{}: over the {} MiB limit for a text file", path.string(), limit_mib));
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return std::move(text).str();
}

}  // namespace reprise
