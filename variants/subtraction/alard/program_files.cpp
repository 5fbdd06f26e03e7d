// The subtraction's input and output as FITS files.
#include <fmt/format.h>

#include "datasets/formats/fits.hpp"
#include "variants/subtraction/alard/truth_check.hpp"
#include "variants/subtraction/alard/workload.hpp"
#include "variants/subtraction/common/parameters.hpp"

namespace reprise::subtraction {
namespace {

// A program gets the light that the variants get, so the file is written afresh even if it is the user's.
template <Side side>
void write_exposure_file(const PairOnDisk& input, Path& file) {
  const Exposure& exposure = input.exposures[side];
  if (!exposure.noise.empty() || !input.options.centres.empty())
    throw Unavailable("a program cannot be given a plane of noise or a list of substamps");
  Image<float> image = exposure.image;
  for (std::size_t i = 0; i < exposure.mask.size(); ++i) {
    if (exposure.mask[i] != 0) image.pixels[i] = NAN;
  }
  FitsWriter writer(file);
  writer.add_image(image);
  writer.set("GAIN", exposure.detector.gain, "[electron/count]");
  writer.set("RDNOISE", exposure.detector.read_noise, "[electron]");
  writer.set("SATURATE", exposure.detector.upper, "[count]");
  writer.close();
  writer.commit();
}

template <auto plane>
void write_plane_file(const PairOnDisk& /*input*/, const Difference& output, const Path& file) {
  FitsWriter writer(file);
  writer.add_image(output.*plane);
  writer.close();
  writer.commit();
}

Image<float> read_plane_file(const Path& file, const Geometry& geometry) {
  const FitsReader reader(file);
  if (reader.width() != geometry.width || reader.height() != geometry.height)
    throw InputError(fmt::format("{}: has {} x {} pixels, and not {} x {}", file.string(), reader.width(),
                                 reader.height(), geometry.width, geometry.height));
  return reader.read();
}

// The given planes replace the reference's, and only the checks that read them are kept.
Checks check_plane_files(const PairOnDisk& input, const Difference& reference, const NamedFiles& given) {
  Difference output = reference;
  for (const auto& [name, file] : given) {
    Image<float> plane = read_plane_file(file, input.geometry());
    if (name == "mask") {
      std::ranges::transform(plane.pixels, output.mask.pixels.begin(), [](float bits) {
        return static_cast<std::uint16_t>(bits >= INT16_MIN && bits <= UINT16_MAX ? static_cast<int>(bits)
                                                                                  : -1);
      });
    } else {
      (name == "noise" ? output.noise : output.difference) = std::move(plane);
    }
  }
  Checks checks = SubtractionWorkload::check(input, reference, output);
  std::erase_if(checks, [&](const Check& check) {
    return !given.contains(check.name == "fill_values_wrong" ? "difference"
                                                             : check.name.substr(0, check.name.find('_')));
  });
  return checks;
}

// No pixel becomes bad, or stops being so.
void perturb_pair(PairOnDisk& input, double share) {
  for (Exposure& exposure : input.exposures) {
    const Detector& detector = exposure.detector;
    for (float& pixel : exposure.image.pixels) {
      const auto changed = static_cast<float>(pixel * (1 + 1e-3 * share));
      if (std::min(pixel, changed) > detector.lower && std::max(pixel, changed) < detector.upper &&
          pixel != input.options.fill)
        pixel = changed;
    }
  }
}

void resolve_settings(const PairOnDisk& input, Parameters& parameters) {
  parameters.values["kernel_half_width"] = 1.0 * input.options.kernel.half_width;
  parameters.values["substamp_half_width"] = 1.0 * input.options.substamp_half_width;
  for (const Side side : {Template, Science}) {
    const Detector& detector = input.exposures[side].detector;
    for (const auto& [name, value] : {std::pair{"upper", detector.upper},
                                      {"lower", detector.lower},
                                      {"gain", detector.gain},
                                      {"read_noise", detector.read_noise}})
      parameters.values[fmt::format("{}_{}", name_of(side), name)] = double{value};
  }
}

}  // namespace

ProgramFiles<SubtractionWorkload> SubtractionWorkload::program_files() {
  return {
      .inputs = {{{"science", "a FITS image", ".fits", /*is_generated=*/true}, write_exposure_file<Science>},
                 {{"template", "a FITS image", ".fits", /*is_generated=*/true},
                  write_exposure_file<Template>}},
      .outputs = {{{"difference", "a FITS image of science minus template, with 1e-30 where it is unusable",
                    ".fits"},
                   write_plane_file<&Difference::difference>},
                  {{"noise", "a FITS image of its standard deviation", ".fits"},
                   write_plane_file<&Difference::noise>},
                  {{"mask", "a FITS image of HOTPANTS's mask bits", ".fits"},
                   write_plane_file<&Difference::mask>}},
      .check = check_plane_files,
      .perturb = perturb_pair,
      .resolve = resolve_settings,
      .derived = {{"kernel_half_width", "HOTPANTS's -r"}, {"substamp_half_width", "HOTPANTS's -rss"}},
      .truth = {.output = "difference",
                .description =
                    "the generator's new sources keep their flux, its stars cancel, and the sky is noise"},
      .check_truth = [](const InputRequest& request, const Input& input, const Output& reference,
                        const Path& given) {
        return check_against_truth(star_field_of(request), input, reference,
                                   read_plane_file(given, input.geometry()));
      }};
}

}  // namespace reprise::subtraction
