#include "variants/subtraction/io/loading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"
#include "variants/subtraction/model/search_rules.hpp"

namespace reprise::subtraction {
namespace {

void require_shape(const Path& name, const FitsReader& file, const Path& other_name, int width, int height) {
  if (file.width() == width && file.height() == height) return;
  throw InputError(fmt::format("{} is {} x {}, but {} is {} x {}: they must have one shape and be aligned",
                               name.string(), file.width(), file.height(), other_name.string(), width,
                               height));
}

// Any pixel that is not 0 is bad, and keeps its own low bits.
HostArray<std::uint16_t> read_mask(const FitsReader& file) {
  HostArray<double> values(static_cast<std::size_t>(file.width()) * file.height());
  file.read(values);
  HostArray<std::uint16_t> mask(values.size());
  std::ranges::transform(values, mask.begin(), [](double value) {
    const auto own =
        std::abs(value) < 0x1p62 ? static_cast<std::uint16_t>(static_cast<std::int64_t>(value)) : 0U;
    return static_cast<std::uint16_t>(value == 0 ? 0 : own | bits::input_mask);
  });
  return mask;
}

// An image with its sky in it has no true pixel at or below 0. One without has none far below the sky.
double lower_limit_from_pixels(const Image<float>& image) {
  std::vector<float> sample;
  const std::size_t step = (image.pixels.size() / 20000) | 1U;
  for (std::size_t i = 0; i < image.pixels.size(); i += step) {
    if (std::abs(image.pixels[i]) < beyond_any_light && !is_zero(image.pixels[i]))
      sample.push_back(image.pixels[i]);
  }
  if (sample.empty()) return 0;
  std::ranges::sort(sample);
  const auto quartile = [&](int which) { return double{sample[Sky::rank(which, sample.size())]}; };
  const double sigma = (quartile(2) - quartile(0)) / 1.35;
  return quartile(1) > 5 * sigma ? 0 : quartile(1) - 20 * sigma;
}

float brightest_pixel(const Image<float>& image) {
  float brightest = -FLT_MAX;
  for (const float pixel : image.pixels)
    brightest = pixel < beyond_any_light ? std::max(brightest, pixel) : brightest;
  return brightest;
}

// Resampling leaves zeros where a frame had no data. With the sky removed, no limit can tell them from it,
// but noise never gives a long run of them. Returns how many it masked.
std::size_t mask_zero_padding(Exposure& exposure) {
  constexpr int shortest_run = 32;
  const Image<float>& image = exposure.image;
  std::size_t masked = 0;
  const auto extend = [&](int& run, std::size_t i, std::size_t step) {
    run = image.pixels[i] == 0 ? run + 1 : 0;
    if (run < shortest_run) return;
    exposure.mask.resize(image.pixels.size(), 0);
    for (int back = run == shortest_run ? run - 1 : 0; back >= 0; --back) {
      std::uint16_t& mask = exposure.mask[i - back * step];
      masked += mask == 0 ? 1 : 0;
      mask |= bits::input_mask;
    }
  };
  std::vector<int> down(image.width);
  for (std::size_t y = 0, i = 0; y < static_cast<std::size_t>(image.height); ++y) {
    for (int x = 0, across = 0; x < image.width; ++x, ++i) {
      extend(across, i, 1);
      extend(down[x], i, image.width);
    }
  }
  return masked;
}

class ExposureLoader {
 public:
  explicit ExposureLoader(const ExposureRequest& request)
      : file(request.image), header(file.header()), request_(request) {
    if (!file.choice().empty()) note(file.choice());
  }

  Exposure load() {
    Exposure exposure{.image = file.read()};
    exposure.detector = describe_detector(exposure.image);
    if (request_.pedestal != 0) {
      for (float& pixel : exposure.image.pixels) pixel -= static_cast<float>(request_.pedestal);
    }
    const auto companion = [&](const Path& name, auto read) {
      const FitsReader other(name);
      require_shape(name, other, request_.image, file.width(), file.height());
      return read(other);
    };
    if (!request_.noise.empty())
      exposure.noise = companion(request_.noise, [](const FitsReader& noise) { return noise.read().pixels; });
    if (!request_.mask.empty()) exposure.mask = companion(request_.mask, read_mask);
    if (!request_.lower && exposure.detector.lower < 0) {
      if (const std::size_t count = mask_zero_padding(exposure); count > 0)
        note(fmt::format("{} pixels in long runs of zeros are taken as padding, and masked", count));
    }
    return exposure;
  }

  FitsReader file;
  FitsHeader header;
  std::vector<std::string> notes;

 private:
  void note(const std::string& text) { notes.push_back(request_.image.string() + ": " + text); }

  // Observatories write 0 or a negative number for a value that they do not know.
  [[nodiscard]] std::optional<double> given_or_in_header(std::optional<double> given,
                                                         std::initializer_list<const char*> keys) const {
    for (const char* key : keys) {
      if (const auto value = header.number(key); !given && value && *value > 0) given = value;
    }
    return given;
  }

  Detector describe_detector(const Image<float>& image) {
    // EGAIN is first since cameras that write it use GAIN for a setting that is not in electrons.
    const auto gain = given_or_in_header(request_.gain, {"EGAIN", "GAIN", "CCDGAIN", "ATODGAIN"});
    if (!gain && request_.noise.empty())
      note("no gain in the header; using 1, which affects the noise image");
    const auto read_noise =
        given_or_in_header(request_.read_noise, {"RDNOISE", "READNOIS", "READNSE", "RON"});

    auto upper = given_or_in_header(request_.upper, {"SATURATE", "SATLEVEL", "SATURATI", "SATUR", "MAXLIN"});
    const auto storable = file.largest_storable();
    if (!request_.upper && storable) {
      if (!upper)
        note(fmt::format("no saturation level in the header; using {:g}, the most that it can store",
                         *storable));
      upper = std::min(upper.value_or(*storable), *storable);
    }
    if (!upper) note("no saturation level in the header; no pixel is taken as saturated");
    // The search works down from this level, so it must be near the stars that there are.
    const double search_upper = request_.search_upper   ? *request_.search_upper
                                : upper && *upper < 1e9 ? *upper
                                                        : brightest_pixel(image);
    const double lower = request_.lower ? *request_.lower : lower_limit_from_pixels(image);
    if (upper && lower >= *upper) {
      throw InputError(fmt::format("{}: the lower limit, {:g}, is not below the upper, {:g}",
                                   request_.image.string(), lower, *upper));
    }
    const auto shifted = [&](double level) {
      return static_cast<float>(
          std::clamp<double>(level - request_.pedestal, -beyond_any_light, beyond_any_light));
    };
    return {shifted(lower), shifted(upper.value_or(FLT_MAX)), shifted(search_upper),
            static_cast<float>(gain.value_or(1)), static_cast<float>(read_noise.value_or(0))};
  }

  const ExposureRequest& request_;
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
    add("upper", "pixels at or above this are bad; auto reads SATURATE", -1e38, 1e38);
    add("lower", "pixels at or below this are bad; auto is 0, or far below a sky that was removed", -1e38,
        1e38);
    add("gain", "electrons for each count; auto reads GAIN", 1e-9, 1e9);
    add("read_noise", "in electrons; auto reads RDNOISE", 0, 1e9);
  }
  return specs;
}

ExposureRequest exposure_request(const Parameters& parameters, Side side, const Path& image) {
  const auto given = [&](const char* name) {
    return parameters.number(fmt::format("{}_{}", name_of(side), name));
  };
  return {.image = image,
          .lower = given("lower"),
          .upper = given("upper"),
          .gain = given("gain"),
          .read_noise = given("read_noise")};
}

LoadedPair load_pair(const std::array<ExposureRequest, 2>& requests, const Options& options) {
  ExposureLoader science(requests[Science]);
  ExposureLoader reference(requests[Template]);
  require_shape(requests[Template].image, reference.file, requests[Science].image, science.file.width(),
                science.file.height());
  make_geometry(science.file.width(), science.file.height(),
                options);                 // Refuses a small image before it is read.
  constexpr double bytes_per_pixel = 18;  // The pair, the difference, its noise and its mask.
  require_memory(bytes_per_pixel * science.file.width() * science.file.height(), "cut the images into parts");

  LoadedPair loaded{.science_header = science.header};
  loaded.pair.exposures[Science] = science.load();
  loaded.pair.exposures[Template] = reference.load();
  loaded.pair.options = options;
  loaded.notes = science.notes;
  loaded.notes.insert(loaded.notes.end(), reference.notes.begin(), reference.notes.end());
  return loaded;
}

}  // namespace reprise::subtraction
