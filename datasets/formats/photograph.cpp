#include "datasets/formats/photograph.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "datasets/formats/raster/orientation.hpp"
#include "datasets/formats/raster/shade_range.hpp"
#include "reprise/errors.hpp"

namespace reprise {
namespace {

// In thousandths, so that equal shades give equal values whatever their depth.
template <class T>
double luma(const T* rgb) {
  return 299.0 * rgb[0] + 587.0 * rgb[1] + 114.0 * rgb[2];
}

// `backdrop` is the grey that shows through. Without one, alpha is ignored.
template <class T>
void fill_with_grey(const Raster& page, const T* samples, ShadeRange range, std::optional<double> backdrop,
                    Image<float>& image) {
  const Channels channels = page.channels;
  const bool has_alpha = backdrop && channels.alpha != Channels::Alpha::None;
  const double opaque = find_opaque(page, reinterpret_cast<const std::byte*>(samples));
  for (float& pixel : image.pixels) {
    double grey = 0;
    double opacity = has_alpha ? std::clamp(samples[channels.colours()] / opaque, 0.0, 1.0) : 1;
    if (page.palette.empty()) {
      const double shade = channels.rgb ? luma(samples) : 1000.0 * samples[0];
      grey = (page.zero_is_white ? 1000 * range.white - shade : shade - 1000 * range.black) /
             (1000 * (range.white - range.black));
    } else {
      const auto& colour = page.palette[static_cast<std::size_t>(samples[0])];
      grey = luma(colour.data()) / (1000 * 255);
      if (backdrop) opacity *= colour[3] / 255.0;
    }
    if (backdrop && opacity < 1)
      grey = (channels.alpha == Channels::Alpha::Premultiplied ? grey : grey * opacity) + *backdrop -
             *backdrop * opacity;
    pixel = grey > 0 ? static_cast<float>(std::min(grey, 1.0)) : 0;  // NaN becomes black.
    samples += channels.count;
  }
}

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
  ShadeRange range = nominal_range(page);
  if (has_open_range(page) && (!as_stored || page.stored.kind != 'u'))
    range = find_range(page, samples.data());
  if (range != nominal_range(page))
    notes.push_back(fmt::format("{}: going by its samples, {:g} is taken as black and {:g} as white",
                                path.string(), range.black, range.white));
  if (!page.channels.rgb && page.channels.count > (page.channels.alpha == Channels::Alpha::None ? 1 : 2))
    notes.push_back(path.string() + ": has several channels that are not colours; only the first is used");

  Image<float> grey(static_cast<int>(page.width), static_cast<int>(page.height));
  const auto lay_over = [&](std::optional<double> backdrop) {
    with_voxel_type(page.stored.voxel_type(), [&]<class T>(T) {
      fill_with_grey(page, reinterpret_cast<const T*>(samples.data()), range, backdrop, grey);
    });
  };
  const auto is_white = [&] {
    return std::ranges::all_of(grey.pixels, [](float shade) { return shade > 0.999F; });
  };
  lay_over(as_stored ? std::nullopt : std::optional(1.0));
  if (!as_stored && is_white()) {
    lay_over(0.0);
    if (!is_white()) notes.push_back(path.string() + ": is blank over white, so it is laid over black");
  }
  Photograph photograph{upright(std::move(grey), as_stored ? 1 : page.orientation), std::move(notes)};
  if (decoder->skip_page())
    photograph.notes.push_back(path.string() + ": has several pages; only the first is used");
  return photograph;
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

Photograph read_photograph(const Path& path, bool stretch, bool as_stored) {
  Photograph photograph = decode(path, as_stored);
  const auto [dark, bright] = usual_shades(photograph);
  if (bright == dark) return photograph;
  if (stretch) {
    for (float& grey : photograph.pixels) grey = std::clamp((grey - dark) / (bright - dark), 0.0F, 1.0F);
  } else if (bright - dark < least_usual_span) {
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
