#include "datasets/formats/photograph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

Image<float> checked_image(const Path& source, double columns, double rows) {
  require_photograph_limits(source, columns, rows);
  require_memory(sizeof(float) * columns * rows, "scale " + source.string() + " down");
  return {static_cast<int>(columns), static_cast<int>(rows)};
}

// Formats that are not read are among these, so that such a file is named and not passed over.
bool is_named_as_a_picture(const Path& path) {
  static const auto endings = split(
      ".png .jpg .jpeg .jpe .jfif .tif .tiff .pgm .ppm .pnm .pbm .bmp .gif .webp .heic .avif .jp2 .jxl", " ");
  return std::ranges::count(endings, lower_case(path.extension())) > 0 &&
         !path.filename().string().starts_with('.');
}

Photograph decode(const Path& path) {
  require_readable(path);
  const std::string start = read_start(path, 4);
  if (start.empty()) throw InputError(path.string() + ": the file is empty");
  if (start == "\x89PNG") return read_png(path);
  if (start.starts_with("\xFF\xD8")) return read_jpeg(path);
  if (start.starts_with("II") || start.starts_with("MM")) return read_tiff_photograph(path);
  if (start[0] == 'P' && std::string_view("2356").find(start[1]) != std::string_view::npos)
    return read_netpbm(path);
  throw InputError(path.string() + ": is not PNG, JPEG, TIFF, PGM or PPM");
}

// The darkest and brightest of a sample of the pixels, less the extreme 0.05% at each end, which may be
// faults.
std::pair<float, float> usual_shades(const Image<float>& image) {
  const std::size_t step = (image.pixels.size() >> 17U) | 1U;
  std::vector<float> shades;
  for (std::size_t k = 0; k < image.pixels.size(); k += step) shades.push_back(image.pixels[k]);
  const auto ranked = [&](std::ptrdiff_t rank) {
    std::ranges::nth_element(shades, shades.begin() + rank);
    return shades[rank];
  };
  const auto extreme = std::ssize(shades) / 2000;
  return {ranked(extreme), ranked(std::ssize(shades) - 1 - extreme)};
}

}  // namespace

Photograph::Photograph(const Path& source, double columns, double rows)
    : Image(checked_image(source, columns, rows)) {}

Photograph read_photograph(const Path& path, bool stretch) {
  Photograph photograph = decode(path);
  const auto [dark, bright] = usual_shades(photograph);
  if (bright == dark) return photograph;
  if (stretch) {
    for (float& grey : photograph.pixels) grey = std::clamp((grey - dark) / (bright - dark), 0.0F, 1.0F);
  } else if (bright - dark < 0.26F) {
    photograph.notes.push_back(
        fmt::format("{}: its shades span {:.2g}% of the range from black to white, so it has few keypoints; "
                    "see --stretch",
                    path.string(), 100 * (bright - dark)));
  }
  return photograph;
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
      if (is_named_as_a_picture(entry.path()) && !std::filesystem::is_directory(entry.status()))
        files.push_back(entry.path());
    }
    if (std::ssize(files) == before)
      throw InputError(name.string() + ": " +
                       (error ? error.message() : "the folder has no PNG, JPEG, TIFF or PGM files"));
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

}  // namespace reprise
