#include "datasets/formats/volume/slice_survey.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/raster/orientation.hpp"
#include "datasets/formats/volume/pixel_size.hpp"
#include "datasets/formats/volume/slice_folder.hpp"

namespace reprise {
namespace {

std::pair<std::uint32_t, std::uint32_t> shown_size(const Raster& page) {
  return is_sideways(page.orientation) ? std::pair(page.height, page.width)
                                       : std::pair(page.width, page.height);
}

// Programs that shrink files save a blank slice of a 16-bit volume in a bit or two. Bytes beside 16 bits may
// or may not have been scaled, so they are not alike.
bool are_alike(const Raster& first, const Raster& second) {
  const auto [least, most] = std::minmax(first.bits, second.bits);
  return shown_size(first) == shown_size(second) && first.stored.kind == second.stored.kind &&
         (least == most || most <= 8 || (least < 8 && most == 16 && first.stored.kind == 'u'));
}

// A slice that lies sideways has its sides exchanged, and formats round a resolution differently.
bool have_equal_pixels(const VoxelSize& first, const VoxelSize& second) {
  const double factor = unit_factor(second.unit, first.unit).value_or(0);
  const auto is_near = [&](int mine, int other) {
    return std::abs(first.sides[mine] - factor * second.sides[other]) <= 0.002 * first.sides[mine];
  };
  return (is_near(0, 0) && is_near(1, 1)) || (is_near(0, 1) && is_near(1, 0));
}

std::string in_words(const Raster& page) {
  return fmt::format(
      "{} x {} of {}-bit {}", shown_size(page).first, shown_size(page).second, page.bits,
      page.stored.kind == 'f' ? "reals" : (page.stored.kind == 'i' ? "signed integers" : "integers"));
}

}  // namespace

SliceSurvey::SliceSurvey(const Path& source, VolumeChoice choice) {
  const std::vector<Path> paths = names_slices(source) ? slices_in(source, notes) : std::vector{source};
  double slices = 0;
  for (const Path& path : paths) {
    add_file(path, choice, paths.size() == 1);
    slices += static_cast<double>(files.back().count);
  }
  extent = checked_extent(first_.width, first_.height, slices, source);
  if (turned && is_sideways(first_.orientation)) {
    std::swap(extent.x, extent.y);
    if (voxel_size) std::swap(voxel_size->sides[0], voxel_size->sides[1]);
  }
  type = deepest_.stored.voxel_type();
  calibration = description_.calibration;
  values.settle(files, source);
  add_notes(source);
}

bool SliceSurvey::fits(const Raster& page) const {
  return are_alike(page, deepest_) && page.bits <= deepest_.bits &&
         (turned || page.orientation == first_.orientation);
}

void SliceSurvey::add_file(const Path& path, VolumeChoice choice, bool alone) {
  const auto decoder = open_decoder(path);
  if (!decoder->why_no_volume.empty()) decoder->fail(decoder->why_no_volume);
  const StackDescription stack = describe_stack(decoder->page(), path);
  if (files.empty()) {
    first_ = deepest_ = decoder->page();
    description_ = stack;
  }
  if (stack.calibration.formula != description_.calibration.formula)
    decoder->fail("its values are calibrated otherwise than the first slice's; save the slices as 32-bit");
  add_size(stack.voxel_size, path);
  add_page(*decoder);
  SliceFile file{.path = path};
  for (const Resolution resolution = decoder->page().resolution; decoder->next_page(); ++file.count) {
    const Raster& page = decoder->page();
    // tifffile describes each array that is added to a file on the first of its pages.
    if (file.count >= stack.pages() && page.description.starts_with('{') &&
        describe_stack(page, path).pages() > 1)
      refuse_several_volumes(path);
    if (page.resolution != resolution) add_size(size_from_resolution(page.resolution), path);
    add_page(*decoder);
  }
  if (file.count == 1 && stack.pages() > 1 && stack.may_be_raw && decoder->as_raw_pages(stack.pages())) {
    file.count = file.raw_pages = static_cast<std::int64_t>(stack.pages());
    pages_ += file.count - 1;
  }
  promised_ = std::max(promised_, stack.pages());
  choose_pages(file, stack, choice, alone);
  files.push_back(file);
}

void SliceSurvey::add_page(const Decoder& decoder) {
  const Raster& page = decoder.page();
  ++pages_;
  if (!are_alike(page, deepest_))
    decoder.fail(fmt::format("slice {} is {}, but an earlier one is {}: slices must be of one size and type",
                             pages_, in_words(page), in_words(deepest_)));
  // Some programs invert the samples when they set this mark, and others only the display.
  if (page.zero_is_white != first_.zero_is_white)
    decoder.fail(fmt::format("slice {} shows 0 as {}, but the first does not; save the slices alike", pages_,
                             page.zero_is_white ? "white" : "black"));
  if (page.bits > deepest_.bits) deepest_ = page;
  turned = turned || page.orientation != first_.orientation;
  values.add(page);
}

void SliceSurvey::add_size(const std::optional<VoxelSize>& size, const Path& path) {
  if (!size) return;
  if (!voxel_size) voxel_size = size;
  if (voxel_size->other_pixel.empty() && !have_equal_pixels(*voxel_size, *size))
    voxel_size->other_pixel =
        fmt::format("{:g} x {:g}{}{} in {}", size->sides[0], size->sides[1], size->unit.empty() ? "" : " ",
                    size->unit, path.filename().string());
}

void SliceSurvey::add_notes(const Path& source) {
  const auto note = [&](const std::string& text) { notes.push_back(source.string() + ": " + text); };
  if (pages_ < promised_) {
    note(fmt::format("has {} of the {} slices that it describes", pages_, promised_));
  } else if (promised_ == 1 && files.size() > 1 && extent.z > std::ssize(files)) {
    note(fmt::format("the pages of its {} files are joined into one volume", files.size()));
  }
  if (files.size() == 1 && description_.channels == extent.z && extent.z > 1)
    note(fmt::format("has {} channels and no slices, so the channels are taken as slices", extent.z));
  if (!description_.note.empty()) note(description_.note);
  if (!values.note().empty()) {
    note(values.note());
  } else if (deepest_.bits < 8 && deepest_.stored.kind == 'u') {
    note(fmt::format("has {}-bit samples, whose values run from 0 to {}", deepest_.bits, deepest_.white));
  }
  if (first_.zero_is_white) note("shows 0 as white; the stored values are used");
  if (turned) note("the slices lie in different orientations, so each is turned upright");
}

}  // namespace reprise
