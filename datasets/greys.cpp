#include "datasets/greys.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/shade_range.hpp"

namespace reprise {
namespace {

// `backdrop` is the grey that shows through. Without one, alpha is ignored.
template <class T>
void fill_with_grey(const PictureSamples& picture, ShadeRange range, std::optional<double> backdrop,
                    Image<float>& image) {
  const T* samples = static_cast<const T*>(picture.data);
  const Channels channels = picture.channels;
  const bool has_alpha = backdrop && channels.alpha != Channels::Alpha::None;
  const double opaque = find_opaque(picture);
  if (picture.zero_is_white) std::swap(range.black, range.white);
  for (float& pixel : image.pixels) {
    double grey = 0;
    double opacity = has_alpha ? std::clamp(samples[channels.colours()] / opaque, 0.0, 1.0) : 1;
    if (picture.palette.empty()) {
      grey = grey_within(shade_of(samples, channels.rgb), range);
    } else {
      const auto& colour = picture.palette[static_cast<std::size_t>(samples[0])];
      grey = grey_within(shade_of(colour.data(), /*is_rgb=*/true), {0, 255});
      if (backdrop) opacity *= colour[3] / 255.0;
    }
    if (backdrop && opacity < 1)
      grey = (channels.alpha == Channels::Alpha::Premultiplied ? grey : grey * opacity) + *backdrop -
             *backdrop * opacity;
    pixel = clamped_grey(grey);
    samples += channels.count;
  }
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

void write_greys(const OpaqueSamples& samples, float* greys) {
  with_voxel_type(samples.type, [&]<class T>(T) {
#pragma omp parallel for
    for (std::int64_t pixel = 0; pixel < samples.pixels; ++pixel) greys[pixel] = samples.grey_at<T>(pixel);
  });
}

Image<float> grey_image(const PictureSamples& picture, const GreyOptions& options, const std::string& name,
                        std::vector<std::string>& notes) {
  ShadeRange range = options.range.value_or(nominal_range(picture));
  if (!options.range && has_open_range(picture) && (!options.as_stored || picture.kind != 'u'))
    range = find_range(picture);
  if (!options.range && range != nominal_range(picture))
    notes.push_back(fmt::format("{}: going by its samples, {:g} is taken as black and {:g} as white", name,
                                range.black, range.white));
  const Channels channels = picture.channels;
  if (!channels.rgb && channels.count > (channels.alpha == Channels::Alpha::None ? 1 : 2))
    notes.push_back(name + ": has several channels that are not colours; only the first is used");

  Image<float> grey(picture.width, picture.height);
  const auto lay_over = [&](std::optional<double> backdrop) {
    with_voxel_type(picture.type, [&]<class T>(T) { fill_with_grey<T>(picture, range, backdrop, grey); });
  };
  const auto is_white = [&] {
    return std::ranges::all_of(grey.pixels, [](float shade) { return shade > 0.999F; });
  };
  lay_over(options.as_stored ? std::nullopt : std::optional(1.0));
  if (!options.as_stored && is_white()) {
    lay_over(0.0);
    if (!is_white()) notes.push_back(name + ": is blank over white, so it is laid over black");
  }
  return grey;
}

void judge_contrast(Image<float>& image, bool stretch, const std::string& name,
                    std::vector<std::string>& notes) {
  const auto [dark, bright] = usual_shades(image);
  if (!stretch) {
    note_if_dull(bright - dark, name, notes);
  } else if (bright > dark) {
    for (float& grey : image.pixels) grey = std::clamp((grey - dark) / (bright - dark), 0.0F, 1.0F);
  }
}

void note_if_dull(double span, const std::string& name, std::vector<std::string>& notes) {
  if (std::isnan(span) || span <= 0 || span >= least_usual_span) return;
  notes.push_back(fmt::format(
      "{}: its shades span {:.2g}% of the range from black to white, so it has few keypoints; see --stretch",
      name, 100 * span));
}

}  // namespace reprise
