#include "datasets/formats/photograph.hpp"
#include "datasets/formats/tiff_file.hpp"

namespace reprise {
namespace {

template <class Sample>
void read_samples(TiffFile& file, const TiffFile::Colours& colours, Photograph& photograph) {
  const std::size_t length = std::size_t{1} * colours.channels * photograph.width;
  HostArray<Sample> samples(length * photograph.height);
  file.read_channels(reinterpret_cast<std::byte*>(samples.data()));
  const unsigned white = (1U << colours.bits) - 1;
  if (!colours.rgb && file.shows_zero_as_white()) {
    for (Sample& sample : samples) sample = white - sample;
  }
  for (int y = 0; y < photograph.height; ++y)
    photograph.set_row(y, &samples[y * length], colours.channels, colours.rgb, white);
}

}  // namespace

Photograph read_tiff_photograph(const Path& path) {
  TiffFile file(path);
  const TiffFile::Colours colours = file.colours();
  Photograph photograph(path, colours.width, colours.height);
  if (!colours.plain) {
    Image<std::uint32_t> shown(photograph.width, photograph.height);
    file.read_as_shown(shown.pixels.data());
    for (int y = 0; y < photograph.height; ++y)
      photograph.set_row(y, reinterpret_cast<const std::uint8_t*>(&shown.at(0, y)), 4, /*colour=*/true, 255);
  } else if (colours.bits <= 8) {
    read_samples<std::uint8_t>(file, colours, photograph);
  } else {
    read_samples<std::uint16_t>(file, colours, photograph);
  }
  if (colours.plain && !colours.rgb && colours.channels > 2)
    photograph.notes.push_back(path.string() +
                               ": has several channels that are not colours; only the first is used");
  if (file.next_page())
    photograph.notes.push_back(path.string() + ": has several pages; only the first is used");
  return photograph;
}

}  // namespace reprise
