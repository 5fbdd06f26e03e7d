#include "datasets/formats/volume/common_values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <map>
#include <utility>

#include "datasets/formats/volume/channels.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

constexpr std::uint32_t grey_step = 0x010101;

// For a value of up to 8 bits.
std::uint32_t colour_of(const Raster& page, int value) {
  if (page.palette.empty()) return value * 255 / ((1 << page.bits) - 1) * grey_step;
  const auto& colour = page.palette[value];
  return colour[0] * 0x10000 + colour[1] * 0x100 + colour[2];
}

bool is_grey(std::uint32_t colour) { return colour % grey_step == 0; }

// In the order in which the slice first has them.
std::vector<int> values_in(Decoder& decoder, const SliceFile& file) {
  const Raster& page = decoder.page();
  require_memory(static_cast<double>(page.bytes() + page.pixels()), "save smaller slices");
  HostArray<std::byte> samples(page.bytes());
  HostArray<std::byte> values(page.pixels());
  decoder.read(samples.data());
  ChannelReducer(file.path, page.channels, VoxelType::U8, page.white, file.channel)
      .reduce(samples.data(), page.pixels(), values.data());
  std::array<bool, 256> seen{};
  std::vector<int> found;
  for (const std::byte value : values) {
    if (!std::exchange(seen[std::to_integer<int>(value)], true)) found.push_back(std::to_integer<int>(value));
  }
  return found;
}

}  // namespace

void CommonValues::add(const Raster& page) {
  (page.stored == StoredType{} ? has_bytes_ : has_deeper_) = true;
  if (page.stored != StoredType{}) return;
  for (int value = 0; value < 1 << page.bits; ++value) {
    const Colour colour = colour_of(page, value);
    coloured_ = coloured_ || !is_grey(colour);
    differ_ = differ_ || shown_[value].value_or(colour) != colour;
    relabelled_ = relabelled_ || (!page.palette.empty() && colour != value * grey_step);
    shown_[value] = colour;
  }
}

void CommonValues::settle(std::span<const SliceFile> files, const Path& source) {
  if (has_deeper_ && coloured_)
    throw InputError(source.string() +
                     ": has 16-bit slices and others with a palette of colours; save them alike");
  if (!differ_ && !(has_bytes_ && has_deeper_)) return;
  meaning_ = Meaning::Shades;
  if (coloured_) settle_by_use(files);
  if (meaning_ == Meaning::Colours && labels_.size() > 256)
    throw InputError(
        source.string() +
        ": its slices differ in palette and have over 256 colours, so they are no labels; save them in grey");
}

// Palettes may differ only in entries that no pixel has, and then the stored labels are common after all.
void CommonValues::settle_by_use(std::span<const SliceFile> files) {
  std::map<int, Colour> colours;
  std::map<Colour, int> values;
  bool agree = true;
  for (const SliceFile& file : files) {
    const auto decoder = file.open();
    for (std::int64_t slice = 0; slice < file.count; ++slice) {
      file.move_to(slice, *decoder);
      if (decoder->page().stored != StoredType{}) decoder->fail("changed while it was in use");
      for (const int value : values_in(*decoder, file)) {
        const Colour colour = colour_of(decoder->page(), value);
        const auto [known, is_new] = values.emplace(colour, value);
        if (is_new && colour != 0) labels_.push_back(colour);
        if (colours.emplace(value, colour).first->second != colour || known->second != value) agree = false;
      }
    }
  }
  if (agree) {
    meaning_ = Meaning::Stored;
  } else if (!std::ranges::all_of(labels_, is_grey)) {
    meaning_ = Meaning::Colours;
  }
}

std::string CommonValues::note() const {
  if (meaning_ == Meaning::Stored)
    return relabelled_ ? "has a palette; the labels are measured, and not their colours" : "";
  if (meaning_ == Meaning::Shades)
    return fmt::format("the slices differ in palette or depth, so their shades from 0 to {} are used",
                       has_deeper_ ? 65535 : 255);
  constexpr std::size_t most_named = 16;
  std::string text = "the slices differ in palette, so each colour is given a label:";
  for (std::size_t label = 0; label < std::min(labels_.size(), most_named); ++label)
    text += fmt::format("{} {} for #{:06x}", label > 0 ? "," : "", label, labels_[label]);
  return text + (labels_.size() > most_named ? " and more" : "");
}

void CommonValues::convert(const Raster& page, std::byte* values) const {
  if (meaning_ == Meaning::Stored || page.stored != StoredType{}) return;
  std::array<std::byte, 256> common{};
  for (int value = 0; value < 1 << page.bits; ++value) {
    const Colour colour = colour_of(page, value);
    common[value] = static_cast<std::byte>(meaning_ == Meaning::Shades
                                               ? colour / grey_step
                                               : std::ranges::find(labels_, colour) - labels_.begin());
  }
  // A byte written twice is the same shade in 16 bits. Last first, so that none is overwritten before it is
  // read.
  const std::size_t width = has_deeper_ ? 2 : 1;
  for (std::int64_t k = page.pixels() - 1; k >= 0; --k) {
    const std::byte value = common[std::to_integer<int>(values[k])];
    values[k * width] = value;
    values[k * width + width - 1] = value;
  }
}

}  // namespace reprise
