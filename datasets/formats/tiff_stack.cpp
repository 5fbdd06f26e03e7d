// A volume from the pages of one TIFF file, or of every TIFF file in a folder.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <nlohmann/json.hpp>
#include <numeric>

#include "datasets/formats/slice_folder.hpp"
#include "datasets/formats/tiff_file.hpp"
#include "reprise/errors.hpp"
#include "support/text.hpp"

namespace reprise {
namespace {

// The number after `key` in ImageJ's or OME's description of a stack; 1 if there is none.
double stated(const std::string& description, const std::string& key) {
  const auto at = description.find(key);
  if (at == std::string::npos) return 1;
  const auto first = at + key.size();
  return parse_number(description.substr(first, description.find_first_not_of("0123456789", first) - first))
      .value_or(1);
}

// The sides over 1 of the array that tifffile says it wrote.
std::vector<double> stated_sides(const std::string& description) {
  const auto document = nlohmann::json::parse(description, nullptr, /*allow_exceptions=*/false);
  std::vector<double> sides;
  if (!document.contains("shape")) return sides;
  for (const auto& side : document["shape"]) {
    if (side.is_number() && side > 1) sides.push_back(side);
  }
  return sides;
}

// How many slices the description promises; 1 if it says nothing. Refuses what is not one grey volume.
double promised_slices(const TiffFile& file) {
  const TiffFile::Page page = file.page();
  const std::string text = file.description();
  const std::vector<double> sides = stated_sides(text);
  const double in_ome = stated(text, " SizeT=\"") * stated(text, " SizeZ=\"");
  if (stated(text, "\nchannels=") > 1 || stated(text, " SizeC=\"") > 1)
    file.fail("has several channels; save one grey channel");
  if (std::min(stated(text, "\nframes="), stated(text, "\nslices=")) > 1 ||
      std::min(stated(text, " SizeT=\""), stated(text, " SizeZ=\"")) > 1)
    file.fail("is a series of volumes in time; save one of them");
  if (sides.size() > 3 || (in_ome > 1 && text.find(" SizeZ=") != text.rfind(" SizeZ=")))
    file.fail("holds several volumes; save one of them");
  const double voxels = std::accumulate(sides.begin(), sides.end(), 1.0, std::multiplies{});
  return std::max({stated(text, "\nimages="), in_ome, std::floor(voxels / page.width / page.height)});
}

// Past 4 GiB ImageJ, and on request tifffile, describes only the first slice, and the rest follow it raw.
std::optional<RawFormat> raw_stack(const Path& path) {
  TiffFile file(path);
  const double slices = promised_slices(file);
  auto format = file.raw_format();
  if (!format || slices == 1 || file.description().find(" SizeZ=") != std::string::npos || file.next_page())
    return std::nullopt;
  format->extent = checked_extent(format->extent.x, format->extent.y, slices, path);
  return format;
}

std::string describe(const TiffFile::Page& page) {
  return fmt::format(
      "{} x {} of {}-bit {}", page.width, page.height, page.bits,
      page.stored.kind == 'f' ? "reals" : (page.stored.kind == 'i' ? "signed integers" : "integers"));
}

class TiffStack final : public VolumeReader {
 public:
  // Looks at every page first, so that a fault is found before the long read.
  explicit TiffStack(const Path& path)
      : paths_(std::filesystem::is_directory(path) ? slices_in(path, notes) : std::vector{path}) {
    double pages = 0;
    double promised = 1;
    for (const Path& name : paths_) {
      TiffFile file(name);
      promised = std::max(promised, promised_slices(file));
      if (const auto raw = promised > 1 && paths_.size() > 1 ? raw_stack(name) : std::nullopt;
          raw && std::filesystem::file_size(name) >= raw->offset + raw->extent.voxels() * raw->stored.bytes)
        file.fail("is a whole stack behind one page; give it alone, not in a folder");
      if (pages == 0) page_ = file.page();
      if (pages == 0 && file.shows_zero_as_white())
        notes.push_back(name.string() + ": shows 0 as white; the stored values are used");
      for (bool more = true; more; more = file.next_page()) {
        ++pages;
        if (file.page() != page_)
          file.fail(fmt::format("slice {} is {}, but the first is {}: slices must be of one size and type",
                                pages, describe(file.page()), describe(page_)));
      }
    }
    if (pages < promised) {
      const std::string count =
          fmt::format("{}: has {} of the {} slices that it describes", path.string(), pages, promised);
      if (paths_.size() == 1)
        throw InputError(count + ": it is truncated, or one of a set, whose folder can be given");
      notes.push_back(count);
    }
    extent = checked_extent(page_.width, page_.height, pages, path);
    type = page_.stored.voxel_type();
  }

  void read(int planes, std::byte* voxels) override {
    for (int k = 0; k < planes; ++k, voxels += extent.plane() * size_of(type)) {
      if (!file_ || !file_->next_page()) file_.emplace(paths_.at(next_path_++));
      if (file_->page() != page_) file_->fail("changed while it was in use");
      file_->read(voxels);
      page_.stored.convert_in_place(voxels, extent.plane());
    }
  }

 private:
  std::vector<Path> paths_;
  TiffFile::Page page_;
  std::optional<TiffFile> file_;
  std::size_t next_path_ = 0;
};

}  // namespace

std::unique_ptr<VolumeReader> open_tiff_volume(const Path& path) {
  if (const auto format = std::filesystem::is_directory(path) ? std::nullopt : raw_stack(path))
    return open_raw_volume(path, *format, /*must_fill_file=*/false);
  return std::make_unique<TiffStack>(path);
}

}  // namespace reprise
