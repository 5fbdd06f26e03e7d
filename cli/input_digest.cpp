#include "cli/input_digest.hpp"

#include <set>

#include "datasets/formats/volume_file.hpp"
#include "harness/digest.hpp"
#include "support/text.hpp"

namespace reprise::cli {

std::string digest_of_input(const Path& path) {
  Digest digest;
  std::error_code unreachable;
  if (!std::filesystem::is_directory(path, unreachable)) {
    digest.add_file(path);
    if (const auto other = other_file_of_volume(path);
        other && std::filesystem::is_regular_file(*other, unreachable))
      digest.add_file(*other);
    return digest.hex();
  }
  for (const Path& file : std::set<Path>(std::filesystem::directory_iterator(path), {})) {
    const std::string name = lower_case(file.filename());
    if (std::filesystem::is_regular_file(file) && !name.starts_with('.') && name != "thumbs.db" &&
        name != "desktop.ini")
      digest.add(file.filename().string()).add_file(file);
  }
  return digest.hex();
}

}  // namespace reprise::cli
