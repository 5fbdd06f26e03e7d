#include "datasets/formats/volume/slice_file.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/volume/channels.hpp"
#include "reprise/errors.hpp"

namespace reprise {

std::unique_ptr<Decoder> SliceFile::open() const {
  auto decoder = open_decoder(path);
  auto raw = raw_pages > 0 ? decoder->as_raw_pages(static_cast<double>(raw_pages)) : nullptr;
  return raw ? std::move(raw) : std::move(decoder);
}

void SliceFile::move_to(std::int64_t slice, Decoder& decoder) const {
  for (std::int64_t k = 0; k < (slice == 0 ? first : step); ++k) {
    if (!decoder.next_page()) decoder.fail("changed while it was in use");
  }
}

void choose_pages(SliceFile& file, StackDescription stack, VolumeChoice choice, bool alone) {
  const auto pages = static_cast<double>(file.count);
  if (alone && pages < stack.pages())
    throw InputError(
        fmt::format("{}: has {} of the {} slices that it describes: it is truncated, or one of a set, whose "
                    "folder can be given",
                    file.path.string(), pages, stack.pages()));
  if (stack.pages() > 1 && pages > stack.pages())
    throw InputError(fmt::format(
        "{}: has {} pages but describes a volume of {}, so it holds several volumes; save one of them",
        file.path.string(), pages, stack.pages()));
  const bool is_whole = pages == stack.pages();
  if (!is_whole) {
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
  if (is_whole && file.count > 1 && !alone)
    throw InputError(fmt::format(
        "{}: describes itself as a whole volume of {} slices, so it is not joined to the files beside it; "
        "give one file",
        file.path.string(), file.count));
  std::int64_t stride = 1;
  for (const char axis : stack.order) {
    if (axis == 'Z') file.step = stride;
    file.first += stride * (axis == 'C' ? channel : (axis == 'T' ? frame : 0));
    stride *=
        static_cast<std::int64_t>(axis == 'C' ? stack.channels : (axis == 'T' ? stack.frames : stack.slices));
  }
}

}  // namespace reprise
