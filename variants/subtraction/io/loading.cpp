#include "variants/subtraction/io/loading.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "reprise/errors.hpp"
#include "variants/subtraction/io/planes.hpp"

namespace reprise::subtraction {
namespace {

void require_shape(const Path& name, const FitsReader& file, const Path& other_name, int width, int height) {
  if (file.width() == width && file.height() == height) return;
  throw InputError(fmt::format("{} is {} x {}, but {} is {} x {}: they must have one shape and be aligned",
                               name.string(), file.width(), file.height(), other_name.string(), width,
                               height));
}

class ExposureLoader {
 public:
  explicit ExposureLoader(const ExposureRequest& request)
      : file(request.image), header(file.header()), request_(request) {
    if (!file.choice().empty()) note(file.choice());
  }

  LoadedExposure load() {
    exposure_.image = file.read();
    if (!request_.noise.empty()) exposure_.noise = open(request_.noise)->read().pixels;
    if (!request_.mask.empty()) exposure_.mask = read_mask(*open(request_.mask));
    if (request_.whole_detector) {
      take_detector(*request_.whole_detector);
    } else {
      read_companion_planes();
      decoding = describe_exposure(exposure_,
                                   {.name = request_.image,
                                    .given = request_.given,
                                    .header = lookup_in(header),
                                    .largest_storable = file.largest_storable(),
                                    .is_dithered = file.is_quantised(),
                                    .noise_is_relative = noise_is_relative_},
                                   notes);
    }
    return {std::move(exposure_), header, decoding, notes};
  }

  FitsReader file;
  FitsHeader header;
  Decoding decoding;
  std::vector<std::string> notes;

 private:
  void note(const std::string& text) { notes.push_back(request_.image.string() + ": " + text); }

  [[nodiscard]] std::unique_ptr<FitsReader> open(const Path& name) const {
    auto other = std::make_unique<FitsReader>(name);
    require_shape(name, *other, request_.image, file.width(), file.height());
    return other;
  }

  void take_detector(const Detector& given) {
    require_ordered_limits(given.lower, given.upper, request_.image);
    exposure_.detector = given;
    Detector& detector = exposure_.detector;
    for (float* level : {&detector.lower, &detector.upper, &detector.search_upper})
      *level = std::clamp(*level - request_.pedestal, -beyond_any_light, beyond_any_light);
    if (request_.pedestal == 0) return;
    for (float& pixel : exposure_.image.pixels) pixel -= request_.pedestal;
  }

  void read_companion_planes() {
    const CompanionPlanes planes = find_companion_planes(request_.image, file);
    if (planes.quality && request_.mask.empty()) {
      exposure_.mask = read_quality(*open(planes.quality->name));
      if (const auto count = std::ranges::count(exposure_.mask, bits::input_mask); count > 0)
        note(fmt::format("the extension {} marks {} pixels as bad", planes.quality->title, count));
    }
    if (!planes.noise || !request_.noise.empty() || request_.given.gain) return;
    HostArray<float> deviations = read_deviations(*open(planes.noise->name), planes.noise->kind);
    // Pipelines leave a plane of zeros where they have not computed one.
    if (std::ranges::none_of(deviations, [](float deviation) { return deviation > 0; })) return;
    exposure_.noise = std::move(deviations);
    noise_is_relative_ = planes.noise->kind == PlaneKind::Weight;
    note("the noise is taken from the extension " + planes.noise->title);
  }

  const ExposureRequest& request_;
  Exposure exposure_;
  bool noise_is_relative_ = false;
};

}  // namespace

ExposureRequest exposure_request(const Parameters& parameters, Side side, const Path& image) {
  return {.image = image, .given = given_detector(parameters, side)};
}

LoadedExposure load_exposure(const ExposureRequest& request) { return ExposureLoader(request).load(); }

LoadedPair load_pair(const std::array<ExposureRequest, 2>& requests, const Options& options,
                     const std::function<LoadedExposure()>& lend_template) {
  ExposureLoader science(requests[Science]);
  ExposureLoader reference(requests[Template]);
  require_shape(requests[Template].image, reference.file, requests[Science].image, science.file.width(),
                science.file.height());
  make_geometry(science.file.width(), science.file.height(),
                options);                 // Refuses a small image before it is read.
  constexpr double bytes_per_pixel = 18;  // The pair, the difference, its noise and its mask.
  require_memory(bytes_per_pixel * science.file.width() * science.file.height(), "cut the images into parts");

  LoadedPair loaded;
  for (const Side side : {Science, Template}) {
    LoadedExposure one =
        side == Science ? science.load() : (lend_template ? lend_template() : reference.load());
    loaded.pair.exposures[side] = std::move(one.exposure);
    loaded.headers[side] = std::move(one.header);
    loaded.decodings[side] = one.decoding;
    loaded.notes.insert(loaded.notes.end(), one.notes.begin(), one.notes.end());
  }
  loaded.pair.options = options;
  return loaded;
}

}  // namespace reprise::subtraction
