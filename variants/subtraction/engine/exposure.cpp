#include "variants/subtraction/engine/exposure.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"
#include "variants/subtraction/passes/photon_noise.hpp"
#include "variants/subtraction/survey/cutouts.hpp"
#include "variants/subtraction/survey/limits.hpp"
#include "variants/subtraction/survey/photon_noise.hpp"

namespace reprise::subtraction {
namespace {

// An image with its sky in it has no true pixel at or below 0. One without has none far below the sky.
bool holds_its_sky(const SkyStatistics& sky) { return sky.level > 5 * sky.spread; }

class ExposureDescriber {
 public:
  ExposureDescriber(Exposure& exposure, const ExposureSource& source, std::vector<std::string>& notes)
      : exposure_(exposure),
        source_(source),
        given_(source.given),
        notes_(notes),
        decoding_(decoding_in(source.header)) {}

  Decoding describe() {
    decode_plane(decoding_, exposure_.layers().pixels);
    describe_detector();
    return decoding_;
  }

 private:
  void note(const std::string& text) { notes_.push_back(source_.name + ": " + text); }

  void decode_plane(const Decoding& decoding, float* values) const {
    decode(exposure_.workspace, decoding, values, exposure_.view().size());
  }

  // From here on, the exposure's values are the file's times `decoding_.factor`.
  void bring_into_range(SkyStatistics& sky) {
    if (sky.noise == 0 || (sky.noise > 1e-3 && sky.noise < 1e8)) return;
    const Decoding scaling{.factor = std::exp2(-std::round(std::log2(sky.noise)))};
    decode_plane(scaling, exposure_.layers().pixels);
    decode_plane(scaling, exposure_.layers().noise);
    decoding_.factor = scaling.factor;
    sky = {sky.level * scaling.factor, sky.spread * scaling.factor, sky.noise * scaling.factor,
           sky.grain * scaling.factor};
  }

  [[nodiscard]] std::optional<double> stated_upper() const {
    std::optional<double> upper = saturation_in(source_.header);
    const std::optional<double> storable = decoding_.softening ? std::nullopt : source_.largest_storable;
    if (storable) upper = std::min(upper.value_or(*storable), *storable);
    return upper;
  }

  void describe_detector() {
    const double stated = given_.upper.value_or(stated_upper().value_or(FLT_MAX));
    if (const std::size_t count = mask_padding(exposure_, static_cast<float>(stated), source_.is_dithered);
        count > 0)
      note(fmt::format("{} pixels in and beside regions of one value are taken as padding, and masked",
                       count));
    SkyStatistics sky = measure_sky_statistics(exposure_);
    bring_into_range(sky);
    const double factor = decoding_.factor;

    double upper = stated * factor;
    if (!given_.upper) {
      // Such a level was meant for other units, or for the frame before it was stacked.
      if (upper < sky.level + 10 * sky.noise) upper = FLT_MAX;
      const std::optional<double> ceiling = find_ceiling(exposure_, sky);
      if (ceiling && *ceiling < static_cast<float>(upper)) {
        upper = *ceiling;
        note(fmt::format("bright stars are cut off at {:g}, so pixels from there up are masked",
                         upper / factor));
      }
    }
    const double lower = given_.lower         ? *given_.lower * factor
                         : holds_its_sky(sky) ? 0
                                              : sky.level - 20 * std::max(sky.spread, sky.noise) - zero_limit;
    require_ordered_limits(lower / factor, upper / factor, source_.name);
    const auto bounded = [](double level) {
      return static_cast<float>(std::clamp<double>(level, -beyond_any_light, beyond_any_light));
    };
    // The search works down from its upper level, so that must be near the stars that there are.
    exposure_.detector = {bounded(lower), bounded(upper),
                          upper < 1e9 ? bounded(upper) : brightest_pixel(exposure_)};
    describe_noise(sky);
  }

  // The model is |value| / gain plus a constant. What the user did not give is made to fit the sky's noise.
  void describe_noise(const SkyStatistics& sky) {
    constexpr double electrons_in_a_removed_sky = 1000;  // The difference corrects this guess.
    const double variance = sky.noise * sky.noise;
    const double light = std::max(sky.level, 0.8 * sky.noise);  // The mean of |value| on the sky.
    const std::optional<double> stated = given_.gain ? given_.gain : gain_in(source_.header);
    double gain = stated.value_or(1) / decoding_.factor;
    double constant =
        stated ? std::pow(given_.read_noise.value_or(read_noise_in(source_.header).value_or(0)) / gain, 2)
               : 0;
    const bool has_own_noise = exposure_.has_noise() && !source_.noise_is_relative;
    if (sky.grain > 0 && !exposure_.has_noise() && !given_.gain) {
      // Read noise makes a photon's measured value come out low.
      const bool is_plausible = stated && gain * sky.grain > 0.2 && gain * sky.grain < 1.5;
      if (!is_plausible) gain = 1 / sky.grain;
      note("the sky holds only a few photons, so its noise is measured");
      PlacedArray<float> noise = noise_from_light(exposure_, sky, 1 / gain);
      exposure_.swap_noise(noise);
    } else if (variance > 0 && !has_own_noise) {
      if (!stated) {
        gain = holds_its_sky(sky) ? light / variance : std::sqrt(electrons_in_a_removed_sky / variance);
        note("the header gives no gain for these pixels, so their noise is measured");
      } else if (!given_.gain && light / gain + constant > 1.5 * variance) {
        gain *= (light / gain + constant) / variance;
        constant = 0;
        note("the sky is less noisy than the header's gain implies, as in a stack, so its noise is measured");
      }
      const bool may_add = !given_.read_noise || !holds_its_sky(sky);
      if (may_add && (!stated || variance > 1.5 * (light / gain + constant))) {
        constant = std::max(variance - light / gain, 0.0);
        if (stated)
          note("the sky is noisier than its level implies, as if it was removed, so its noise is measured");
      }
    }
    exposure_.detector.gain = static_cast<float>(gain);
    exposure_.detector.read_noise = static_cast<float>(std::sqrt(constant) * gain);
    if (source_.noise_is_relative) scale_weights(sky, gain);
  }

  // A weight says how the sky's noise varies, but not how large it is, and leaves out the light of the stars.
  void scale_weights(const SkyStatistics& sky, double gain) {
    const ImageView image = exposure_.view();
    std::vector<double> sample;
    for (const PixelValues& pixel : read_pixels(exposure_, EvenSample(image, 0, 20000).points())) {
      if (is_finite(pixel.noise)) sample.push_back(pixel.noise);
    }
    const double scale = sample.empty() ? 1 : sky.noise / quantile(sample, 0.5);
    exposure_.workspace.each(image.size(), NoiseFromWeights{exposure_.layers(), scale, sky.level, gain});
  }

  Exposure& exposure_;
  const ExposureSource& source_;
  const GivenDetector& given_;
  std::vector<std::string>& notes_;
  Decoding decoding_;
};

}  // namespace

std::vector<ParameterSpec> detector_parameters() {
  std::vector<ParameterSpec> specs;
  for (const Side side : {Science, Template}) {
    const auto add = [&](const char* name, const char* description, double low, double high) {
      specs.push_back({fmt::format("{}_{}", name_of(side), name),
                       description,
                       "auto",
                       Numbers::Real,
                       low,
                       high,
                       {"auto"}});
    };
    add("upper", "pixels at or above this are bad; auto reads the header, and looks at the stars", -1e38,
        1e38);
    add("lower", "pixels at or below this are bad; auto is 0, or far below a sky that was removed", -1e38,
        1e38);
    add("gain", "electrons for each count; auto reads the header, and measures the sky", 1e-9, 1e9);
    add("read_noise", "in electrons; auto reads the header", 0, 1e9);
  }
  return specs;
}

GivenDetector given_detector(const Parameters& parameters, Side side) {
  const auto given = [&](const char* name) {
    return parameters.number(fmt::format("{}_{}", name_of(side), name));
  };
  return {.lower = given("lower"),
          .upper = given("upper"),
          .gain = given("gain"),
          .read_noise = given("read_noise")};
}

Decoding describe_exposure(Exposure& exposure, const ExposureSource& source,
                           std::vector<std::string>& notes) {
  return ExposureDescriber(exposure, source, notes).describe();
}

void decode(const Workspace& workspace, const Decoding& decoding, float* values, std::size_t count) {
  if (values != nullptr && decoding.changes_values()) workspace.each(count, Decode{decoding, values});
}

void require_ordered_limits(double lower, double upper, const std::string& name) {
  if (lower < upper) return;
  throw InputError(
      fmt::format("{}: the lower limit, {:g}, is not below the upper, {:g}", name, lower, upper));
}

}  // namespace reprise::subtraction
