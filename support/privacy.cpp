#include "support/privacy.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>

namespace reprise {
namespace {

Path without_last_slash(const Path& path) {
  const Path normal = path.lexically_normal();
  return normal.has_filename() ? normal : normal.parent_path();
}

Path home_folder() {
  const char* const home = std::getenv("HOME");
  return without_last_slash(home != nullptr ? home : "");
}

void replace_all(std::string& text, const std::string& from, const std::string& to) {
  for (auto at = text.find(from); at != std::string::npos; at = text.find(from, at + to.size()))
    text.replace(at, from.size(), to);
}

// A slash starts an absolute name at the start of a word or of a value, and after a flag such as -I.
bool starts_absolute_name(std::string_view before) {
  const auto start = before.find_last_of(" \t\n'\"(=:,") + 1;
  const std::string_view word = before.substr(start);
  return word.empty() || (word[0] == '-' && std::ranges::all_of(word.substr(1), [](unsigned char c) {
                            return std::isalpha(c) != 0;
                          }));
}

}  // namespace

std::string base_name(const Path& path) {
  const Path name = without_last_slash(path);
  if (!name.has_filename()) return name;
  return name == home_folder() || name.parent_path() == "/home" ? "~" : name.filename().string();
}

std::vector<std::string> without_folders(std::vector<std::string> command) {
  for (std::size_t k = 0; k < command.size(); ++k) {
    std::string& word = command[k];
    const auto slash = word.find('/');
    if (slash == std::string::npos || word.starts_with("--label=") || (k > 0 && command[k - 1] == "--label"))
      continue;
    const auto start = word.rfind('=', slash) + 1;
    word = word.substr(0, start) + base_name(word.substr(start));
  }
  return command;
}

std::string without_folders(std::string text, const std::vector<Path>& files) {
  // These may be relative, or hold spaces.
  for (const Path& file : files) {
    if (file.has_parent_path()) replace_all(text, file, base_name(file) + (file.has_filename() ? "" : "/"));
  }
  if (const Path home = home_folder(); home.has_filename()) replace_all(text, home.string() + '/', "/");
  for (auto at = text.find('/'); at != std::string::npos; at = text.find('/', at + 1)) {
    if (!starts_absolute_name(std::string_view(text).substr(0, at))) continue;
    const std::string name = text.substr(at, text.find_first_of(" \t\n'\"):,", at) - at);
    text.replace(at, name.size(), base_name(name));
  }
  return text;
}

}  // namespace reprise
