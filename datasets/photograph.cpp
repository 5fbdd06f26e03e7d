#include "datasets/photograph.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <fstream>

#include "support/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

Image<float> checked_image(const Path& source, double columns, double rows) {
  if (columns < 1 || rows < 1) throw InputError(source.string() + ": has no pixels");
  if (std::max(columns, rows) > largest_photograph_side || columns * rows > most_photograph_pixels) {
    throw InputError(
        fmt::format("{}: is {:.0f} by {:.0f}; the limits are {} pixels a side and {:.0f} million in all",
                    source.string(), columns, rows, largest_photograph_side, most_photograph_pixels / 1e6));
  }
  return {static_cast<int>(columns), static_cast<int>(rows)};
}

// Formats that are not read are among these, so that such a file is named and not passed over.
bool is_named_as_a_picture(const Path& path) {
  static const auto endings = split(
      ".png .jpg .jpeg .jpe .jfif .tif .tiff .pgm .ppm .pnm .pbm .bmp .gif .webp .heic .avif .jp2 .jxl", " ");
  return std::ranges::count(endings, lower_case(path.extension())) > 0 &&
         !path.filename().string().starts_with('.');
}

}  // namespace

Photograph::Photograph(const Path& source, double columns, double rows)
    : Image(checked_image(source, columns, rows)) {}

Photograph read_photograph(const Path& path) {
  require_readable(path);
  std::string start(4, ' ');
  if (std::ifstream(path, std::ios::binary).read(start.data(), std::ssize(start)).gcount() == 0)
    throw InputError(path.string() + ": the file is empty");
  if (start == "\x89PNG") return read_png(path);
  if (start.starts_with("\xFF\xD8")) return read_jpeg(path);
  if (start.starts_with("II") || start.starts_with("MM")) return read_tiff_photograph(path);
  if (start[0] == 'P' && std::string_view("2356").find(start[1]) != std::string_view::npos)
    return read_netpbm(path);
  throw InputError(path.string() + ": is not PNG, JPEG, TIFF, PGM or PPM");
}

std::vector<Path> photographs_in(const std::vector<Path>& names) {
  std::vector<Path> files;
  for (const Path& name : names) {
    std::error_code error;
    if (!std::filesystem::is_directory(name, error)) {
      files.push_back(name);
      continue;
    }
    const auto before = std::ssize(files);
    for (const auto& entry : std::filesystem::directory_iterator(name, error)) {
      if (is_named_as_a_picture(entry.path())) files.push_back(entry.path());
    }
    if (std::ssize(files) == before)
      throw InputError(name.string() + ": " +
                       (error ? error.message() : "the folder has no PNG, JPEG, TIFF or PGM files"));
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

}  // namespace reprise
