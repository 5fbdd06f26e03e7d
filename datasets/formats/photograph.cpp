#include "datasets/formats/photograph.hpp"

#include <algorithm>

#include "datasets/formats/raster/orientation.hpp"
#include "datasets/formats/raster/raster.hpp"
#include "datasets/greys.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

Image<float> upright(Image<float> stored, int orientation) {
  if (orientation == 1) return stored;
  Image<float> shown(stored.width, stored.height);
  if (is_sideways(orientation)) std::swap(shown.width, shown.height);
  turn_upright(stored.pixels.data(), stored.width, stored.height, orientation, shown.pixels.data());
  return shown;
}

Photograph decode(const Path& path, bool as_stored) {
  const auto decoder = open_decoder(path);
  decoder->prefer_grey();
  const Raster& page = decoder->page();
  require_photograph_limits(path, page.width, page.height);
  decoder->require_room_for_page();
  require_memory(static_cast<double>(page.bytes() + 2 * sizeof(float) * page.pixels()),
                 "scale " + path.string() + " down");
  HostArray<std::byte> samples(page.bytes());
  decoder->read(samples.data());

  std::vector<std::string> notes = decoder->notes;
  Image<float> grey = grey_image(page.picture_of(samples.data()), {.as_stored = as_stored}, path, notes);
  Photograph photograph{upright(std::move(grey), as_stored ? 1 : page.orientation), std::move(notes)};
  if (decoder->skip_page())
    photograph.notes.push_back(path.string() + ": has several pages; only the first is used");
  return photograph;
}

}  // namespace

Photograph read_photograph(const Path& path, bool stretch, bool as_stored) {
  Photograph photograph = decode(path, as_stored);
  judge_contrast(photograph, stretch, path, photograph.notes);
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
      if (is_named_as_a_photograph(entry.path()) && !std::filesystem::is_directory(entry.status()))
        files.push_back(entry.path());
    }
    if (std::ssize(files) == before)
      throw InputError(
          name.string() + ": " +
          (error ? error.message() : "the folder has no PNG, JPEG, TIFF, WebP, BMP or PGM files"));
    std::sort(files.begin() + before, files.end());
  }
  return files;
}

}  // namespace reprise
