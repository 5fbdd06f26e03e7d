// A volume from the pages of one picture file, or of every slice in a folder.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>

#include "datasets/formats/raster/orientation.hpp"
#include "datasets/formats/volume/channels.hpp"
#include "datasets/formats/volume/readers.hpp"
#include "datasets/formats/volume/slice_folder.hpp"
#include "datasets/formats/volume/stack_description.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// The pages of one file that are slices of the chosen volume.
struct SliceFile {
  Path path;
  std::int64_t raw_pages = 0;  // How many pages it holds, if it lists only the first.
  std::int64_t first = 0;
  std::int64_t step = 1;
  std::int64_t count = 1;
  int channel = 0;  // The choice among a pixel's samples.

  [[nodiscard]] std::unique_ptr<Decoder> open() const {
    auto decoder = open_decoder(path);
    auto raw = raw_pages > 0 ? decoder->as_raw_pages(static_cast<double>(raw_pages)) : nullptr;
    return raw ? std::move(raw) : std::move(decoder);
  }
};

void choose_pages(SliceFile& file, StackDescription stack, VolumeChoice choice, bool alone) {
  const auto pages = static_cast<double>(file.count);
  if (pages != stack.pages()) {
    const bool is_plain = stack.channels == 1 && std::min(stack.slices, stack.frames) == 1;
    if (is_plain) stack.frames = 1;
    stack.slices = pages / stack.channels / stack.frames;
    if (!is_plain && (stack.slices != std::floor(stack.slices) || !alone))
      throw InputError(file.path.string() +
                       ": has only some pages of several channels or frames; save one volume of them");
  }
  // Programs that are told nothing of a stack's axes call its slices frames, or even channels.
  if (stack.frames == pages && choice.frame == 0) std::swap(stack.slices, stack.frames);
  if (stack.channels == pages && choice.channel == 0 && alone && !stack.channels_are_real)
    std::swap(stack.slices, stack.channels);
  const std::int64_t frame = chosen_index(file.path, "frame", stack.frames, choice.frame);
  const std::int64_t channel =
      stack.channels > 1 ? chosen_index(file.path, "channel", stack.channels, choice.channel) : 0;
  file.channel = stack.channels > 1 ? 0 : choice.channel;
  file.count = static_cast<std::int64_t>(stack.slices);
  std::int64_t stride = 1;
  for (const char axis : stack.order) {
    if (axis == 'Z') file.step = stride;
    file.first += stride * (axis == 'C' ? channel : (axis == 'T' ? frame : 0));
    stride *=
        static_cast<std::int64_t>(axis == 'C' ? stack.channels : (axis == 'T' ? stack.frames : stack.slices));
  }
}

// The shade from 0 to 255 of a value of up to 8 bits, or -1 if it is a colour.
int shade_of(const Raster& page, int value) {
  if (page.palette.empty()) return value * 255 / ((1 << page.bits) - 1);
  const auto& colour = page.palette[value];
  return colour[0] == colour[1] && colour[1] == colour[2] ? colour[0] : -1;
}

// Programs that shrink files give each grey slice the fewest bits and a palette of its own. A stored value
// then means one thing in one slice and another in the next, and only the shades are common to them.
class ShadeSurvey {
 public:
  void add(const Raster& page) {
    if (page.stored != StoredType{}) return;
    for (int value = 0; value < 1 << page.bits; ++value) {
      const int shade = shade_of(page, value);
      coloured_ = coloured_ || shade < 0;
      differ_ = differ_ || shades_[value].value_or(shade) != shade;
      relabelled_ = relabelled_ || (!page.palette.empty() && shade != value);
      shades_[value] = shade;
    }
  }

  [[nodiscard]] bool needs_shades() const { return differ_ && !coloured_; }
  [[nodiscard]] bool has_labels() const { return relabelled_; }

 private:
  std::array<std::optional<int>, 256> shades_;
  bool coloured_ = false;
  bool differ_ = false;
  bool relabelled_ = false;
};

std::pair<std::uint32_t, std::uint32_t> shown_size(const Raster& page) {
  return is_sideways(page.orientation) ? std::pair(page.height, page.width)
                                       : std::pair(page.width, page.height);
}

bool are_alike(const Raster& first, const Raster& second) {
  return shown_size(first) == shown_size(second) && first.stored.kind == second.stored.kind &&
         std::max(first.bits, 8) == std::max(second.bits, 8);
}

std::string in_words(const Raster& page) {
  return fmt::format(
      "{} x {} of {}-bit {}", shown_size(page).first, shown_size(page).second, page.bits,
      page.stored.kind == 'f' ? "reals" : (page.stored.kind == 'i' ? "signed integers" : "integers"));
}

class SliceStack final : public VolumeReader {
 public:
  // Looks at every page first, so that a fault is found before the long read.
  SliceStack(const Path& source, VolumeChoice choice) : source_(source) {
    const std::vector<Path> paths = names_slices(source) ? slices_in(source, notes) : std::vector{source};
    double slices = 0;
    for (const Path& path : paths) {
      files_.push_back(survey(path, choice, paths.size() == 1));
      slices += static_cast<double>(files_.back().count);
    }
    if (pages_ < promised_)
      notes.push_back(
          fmt::format("{}: has {} of the {} slices that it describes", source.string(), pages_, promised_));
    if (files_.size() == 1 && description_.channels == slices && slices > 1)
      notes.push_back(fmt::format("{}: has {} channels and no slices, so the channels are taken as slices",
                                  source.string(), slices));
    note_values();
    voxel_size = description_.voxel_size;
    extent = checked_extent(first_.width, first_.height, slices, source);
    if (turned_ && is_sideways(first_.orientation)) {
      std::swap(extent.x, extent.y);
      if (voxel_size) std::swap(voxel_size->sides[0], voxel_size->sides[1]);
    }
    type = first_.stored.voxel_type();
  }

  [[nodiscard]] const Calibration& calibration() const { return description_.calibration; }

  void read(int planes, std::byte* voxels) override {
    for (int k = 0; k < planes; ++k, voxels += extent.plane() * size_of(type)) {
      advance();
      read_slice(voxels);
    }
  }

 private:
  SliceFile survey(const Path& path, VolumeChoice choice, bool alone) {
    const auto decoder = open_decoder(path);
    const StackDescription stack = describe_stack(decoder->page(), path);
    if (files_.empty()) {
      first_ = decoder->page();
      description_ = stack;
    }
    if (stack.calibration.formula != description_.calibration.formula)
      decoder->fail("its values are calibrated otherwise than the first slice's; save the slices as 32-bit");
    SliceFile file{.path = path, .count = 0};
    for (bool more = true; more; more = decoder->next_page()) {
      const Raster& page = decoder->page();
      ++file.count;
      ++pages_;
      if (!are_alike(page, first_))
        decoder->fail(fmt::format("slice {} is {}, but the first is {}: slices must be of one size and type",
                                  pages_, in_words(page), in_words(first_)));
      turned_ = turned_ || page.orientation != first_.orientation;
      shades_.add(page);
    }
    if (file.count == 1 && stack.pages() > 1 && stack.may_be_raw && decoder->as_raw_pages(stack.pages())) {
      file.count = file.raw_pages = static_cast<std::int64_t>(stack.pages());
      pages_ += file.count - 1;
    }
    if (alone && file.count < stack.pages())
      decoder->fail(
          fmt::format("has {} of the {} slices that it describes: it is truncated, or one of a set, whose "
                      "folder can be given",
                      file.count, stack.pages()));
    promised_ = std::max(promised_, stack.pages());
    choose_pages(file, stack, choice, alone);
    return file;
  }

  void note_values() {
    const auto note = [&](const std::string& text) { notes.push_back(source_.string() + ": " + text); };
    if (shades_.needs_shades()) {
      note("the slices differ in palette or depth, so their shades from 0 to 255 are used");
    } else if (shades_.has_labels()) {
      note("has a palette; the labels are measured, and not their colours");
    } else if (first_.bits < 8 && first_.stored.kind == 'u') {
      note(fmt::format("has {}-bit samples, whose values run from 0 to {}", first_.bits, first_.white));
    }
    if (first_.zero_is_white) note("shows 0 as white; the stored values are used");
    if (turned_) note("the slices lie in different orientations, so each is turned upright");
  }

  void advance() {
    if (slices_left_ == 0) {
      file_ = &files_.at(next_file_++);
      decoder_ = file_->open();
      slices_left_ = file_->count;
    }
    const std::int64_t pages = slices_left_-- == file_->count ? file_->first : file_->step;
    bool found = true;
    for (std::int64_t k = 0; found && k < pages; ++k) found = decoder_->next_page();
    const Raster& page = decoder_->page();
    if (!found || !are_alike(page, first_) || (!turned_ && page.orientation != first_.orientation))
      decoder_->fail("changed while it was in use");
  }

  void read_slice(std::byte* voxels) {
    const Raster& page = decoder_->page();
    const int orientation = turned_ ? page.orientation : 1;
    const ChannelReducer reducer(file_->path, page.channels, type, page.stored.kind == 'f' ? 1 : page.white,
                                 file_->channel);
    if (orientation != 1) unturned_.resize(extent.plane() * size_of(type));
    std::byte* const values = orientation != 1 ? unturned_.data() : voxels;
    if (page.channels.count == 1) {
      decoder_->read(values);
    } else {
      if (samples_.size() < page.bytes())
        require_memory(static_cast<double>(page.bytes()), "save one channel");
      samples_.resize(page.bytes());
      decoder_->read(samples_.data());
      if (reducer.reduce(samples_.data(), page.pixels(), values) && !std::exchange(faded_, true))
        notes.push_back(file_->path.string() + ChannelReducer::transparency_note);
    }
    // A quirk of one slice is usually in all of them.
    if (!decoder_->notes.empty() && !std::exchange(quirky_, true)) notes.push_back(decoder_->notes.front());
    if (shades_.needs_shades()) {
      std::array<std::byte, 256> shades{};
      for (int value = 0; value < 1 << page.bits; ++value)
        shades[value] = static_cast<std::byte>(shade_of(page, value));
      for (std::byte& value : std::span(values, page.pixels())) value = shades[std::to_integer<int>(value)];
    }
    if (orientation == 1) return;
    with_voxel_type(type, [&]<class T>(T) {
      turn_upright(reinterpret_cast<const T*>(values), page.width, page.height, orientation,
                   reinterpret_cast<T*>(voxels));
    });
  }

  Path source_;
  std::vector<SliceFile> files_;
  Raster first_;
  StackDescription description_;  // Of the first file.
  ShadeSurvey shades_;
  std::int64_t pages_ = 0;
  double promised_ = 1;
  bool turned_ = false;  // Slices that all lie one way are left so, since no figure depends on it.

  std::size_t next_file_ = 0;
  const SliceFile* file_ = nullptr;
  std::unique_ptr<Decoder> decoder_;
  std::int64_t slices_left_ = 0;
  HostArray<std::byte> samples_;
  HostArray<std::byte> unturned_;
  bool faded_ = false;
  bool quirky_ = false;
};

}  // namespace

std::unique_ptr<VolumeReader> open_slices(const Path& path, VolumeChoice choice) {
  auto stack = std::make_unique<SliceStack>(path, choice);
  Calibration calibration = stack->calibration();
  return calibrated(std::move(stack), std::move(calibration), path);
}

}  // namespace reprise
