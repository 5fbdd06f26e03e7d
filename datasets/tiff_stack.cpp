// A volume from the pages of one TIFF file, or of every TIFF file in a folder.
#include <fmt/core.h>

#include <algorithm>
#include <regex>

#include "datasets/tiff_file.hpp"
#include "support/errors.hpp"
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

void require_one_volume(const TiffFile& file) {
  const std::string text = file.description();
  if (stated(text, "\nchannels=") > 1 || stated(text, " SizeC=\"") > 1)
    file.fail("has several channels; save one grey channel");
  if (std::min(stated(text, "\nframes="), stated(text, "\nslices=")) > 1 ||
      std::min(stated(text, " SizeT=\""), stated(text, " SizeZ=\"")) > 1)
    file.fail("is a series of volumes in time; save one of them");
}

// A name as text and numbers, so that "slice2" sorts before "slice10".
struct SliceName {
  explicit SliceName(Path file) : path(std::move(file)) {
    static const std::regex piece("([^0-9]*)([0-9]{0,15})");
    const std::string name = lower_case(path.stem());
    for (std::sregex_iterator match(name.begin(), name.end(), piece), end; match != end; ++match) {
      words.push_back(match->str(1));
      if (const auto number = parse_number(match->str(2))) numbers.push_back(*number);
    }
  }

  Path path;
  std::vector<std::string> words;
  std::vector<double> numbers;
};

// A stray picture or a missing slice would change the answer and show no sign.
std::vector<Path> slices_in(const Path& folder, std::vector<std::string>& notes) {
  std::vector<SliceName> names;
  std::error_code error;
  for (const auto& entry : std::filesystem::directory_iterator(folder, error)) {
    const std::string extension = lower_case(entry.path().extension());
    if ((extension == ".tif" || extension == ".tiff") && !entry.path().filename().string().starts_with('.'))
      names.emplace_back(entry.path());
  }
  if (names.empty())
    throw InputError(folder.string() + ": " +
                     (error ? error.message() : "the folder has no .tif or .tiff files"));
  std::ranges::sort(names, {}, [](const SliceName& name) { return std::tie(name.numbers, name.words); });
  std::vector<Path> paths{names.front().path};
  for (std::size_t k = 1; k < names.size(); ++k) {
    const auto pair = [&] {
      return names[k - 1].path.filename().string() + " and " + names[k].path.filename().string();
    };
    const auto step = [&](std::size_t to) {
      const auto [before, after] = std::ranges::mismatch(names[to - 1].numbers, names[to].numbers);
      return *after - *before;
    };
    if (names[k].words != names[0].words || names[k].numbers.size() != names[0].numbers.size() ||
        names[k].numbers == names[k - 1].numbers)
      throw InputError(
          fmt::format("{}: {} are not of one numbered series, so the order of the slices is unclear",
                      folder.string(), pair()));
    if (notes.empty() && step(k) != step(1))
      notes.push_back(
          fmt::format("{}: the numbering is uneven at {}; is a slice missing?", folder.string(), pair()));
    paths.push_back(names[k].path);
  }
  return paths;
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
    for (const Path& name : paths_) {
      TiffFile file(name);
      require_one_volume(file);
      if (pages == 0) page_ = file.page();
      if (pages == 0 && file.shows_zero_as_white())
        notes.push_back(name.string() + ": shows 0 as white; the stored values are used");
      const double promised = pages + stated(file.description(), "\nimages=");
      for (bool more = true; more; more = file.next_page()) {
        ++pages;
        if (file.page() != page_)
          file.fail(fmt::format("slice {} is {}, but the first is {}: slices must be of one size and type",
                                pages, describe(file.page()), describe(page_)));
      }
      if (paths_.size() == 1 && pages < promised)
        file.fail(fmt::format("has {} of its {} slices: the file is truncated", pages, promised));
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
  if (!std::filesystem::is_directory(path)) {
    // Past 4 GiB, ImageJ describes only the first slice, and the rest follow it raw.
    TiffFile file(path);
    require_one_volume(file);
    const double slices = stated(file.description(), "\nimages=");
    if (auto format = file.raw_format(); format && slices > 1 && !file.next_page()) {
      format->extent = checked_extent(format->extent.x, format->extent.y, slices, path);
      return open_raw_volume(path, *format, /*must_fill_file=*/false);
    }
  }
  return std::make_unique<TiffStack>(path);
}

}  // namespace reprise
