#include "variants/subtraction/common/star_field_files.hpp"

#include <nlohmann/json.hpp>

#include "datasets/formats/fits.hpp"

namespace reprise {
namespace {

void write_exposure(const Path& path, const Image<float>& image, const SimulatedCamera& camera) {
  FitsWriter file(path);
  file.add_image(image);
  file.set("GAIN", camera.gain, "[electron/count]");
  file.set("RDNOISE", camera.read_noise, "[electron]");
  file.set("SATURATE", double{simulated_saturation}, "[count]");
  file.set("CTYPE1", "RA---TAN");
  file.set("CTYPE2", "DEC--TAN");
  file.set("CRPIX1", (image.width + 1) / 2.0);
  file.set("CRPIX2", (image.height + 1) / 2.0);
  file.set("CRVAL1", 150.0);
  file.set("CRVAL2", 2.0);
  file.set("CDELT1", -1e-4);
  file.set("CDELT2", 1e-4);
  file.close();
  file.commit();
}

nlohmann::ordered_json describe(const std::vector<Source>& sources) {
  auto list = nlohmann::ordered_json::array();
  for (const Source& source : sources)
    list.push_back({{"x", source.x}, {"y", source.y}, {"flux", source.flux}});
  return list;
}

}  // namespace

void write_star_field(const StarFieldSpec& spec, const StarFieldFiles& files) {
  const StarField field = make_star_field(spec);
  write_exposure(files.science, field.science, science_camera);
  write_exposure(files.template_image, field.template_image, template_camera);
  const nlohmann::ordered_json truth = {
      {"about",
       "Positions count from 0. Transients are in the science image's counts, stars in the template's."},
      {"width", spec.width},
      {"height", spec.height},
      {"seed", spec.seed},
      {"scale", science_camera.throughput},
      {"saturation", simulated_saturation},
      {"transients", describe(field.transients)},
      {"stars", describe(field.stars)}};
  write_text_file(files.truth, truth.dump(1) + '\n');
}

}  // namespace reprise
