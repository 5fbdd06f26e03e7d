#include "variants/subtraction/alard/workload.hpp"

#include "datasets/formats/positions.hpp"
#include "harness/workload.hpp"
#include "variants/subtraction/alard/command.hpp"
#include "variants/subtraction/common/parameters.hpp"
#include "variants/subtraction/engine/diagnosis.hpp"
#include "variants/subtraction/io/loading.hpp"

namespace reprise::subtraction {
namespace {

const RegisterWorkload<SubtractionWorkload, Subtraction> alard_workload{{
    .notes = [](const PairOnDisk& input) { return input.notes; },
    .read = SubtractionWorkload::read,
    .write = SubtractionWorkload::write,
    .remove_written = SubtractionWorkload::remove_written,
    .tuned_read = SubtractionWorkload::tuned_read,
    .tuned_write = SubtractionWorkload::tuned_write,
    .metrics = SubtractionWorkload::metrics,
    .previews = SubtractionWorkload::previews,
    .command = {.open = open_subtract_command,
                .thread_safe_variants = {"cpu-tuned", "cuda-tuned"},
                .job = "one frame, from files to files"},
    .program_files = SubtractionWorkload::program_files,
}};

// A square around `centre`, with grey levels from `low` to `high`.
Preview cut_out(const char* name, const Image<float>& image, Point centre, double low, double high) {
  Preview preview{name, std::min(128, image.width), std::min(128, image.height), {}};
  const int left = std::clamp(centre.x - preview.width / 2, 0, image.width - preview.width);
  const int top = std::clamp(centre.y - preview.height / 2, 0, image.height - preview.height);
  for (int y = top; y < top + preview.height; ++y) {
    for (int x = left; x < left + preview.width; ++x) {
      const double grey = 255 * (image.at(x, y) - low) / (high - low);
      preview.pixels.push_back(static_cast<std::uint8_t>(grey > 0 ? std::min(grey, 255.0) : 0));
    }
  }
  return preview;
}

void read_pair(PairOnDisk& input, bool is_serial) {
  for (const Side side : {Template, Science}) {
    Image<float>& image = input.exposures[side].image;
    const FitsReader file(input.files[side]);
    if (file.width() != image.width || file.height() != image.height) {
      throw InputError(input.files[side].string() + ": changed while it was in use");
    }
    is_serial ? file.read(image.pixels) : file.read_whole(image.pixels);
    decode({}, input.decodings[side], image.pixels.data(), image.pixels.size());
    if (input.half_turned) std::ranges::reverse(image.pixels);
  }
}

void write_difference(const Path& path, const Difference& output, FitsWriter::Pace pace) {
  FitsWriter file(path);
  file.add_image(output.difference);
  file.close(pace);
  file.commit();
}

}  // namespace

WorkloadInfo SubtractionWorkload::info() {
  const auto parameters = concatenate({shape_parameters(), fit_parameters(), detector_parameters()});
  return {
      .field = "subtraction",
      .description = "Alard-Lupton subtraction of two FITS images, as HOTPANTS does it",
      .stages = {"read", "init", "fill", "search", "check", "convolve", "output", "write"},
      .parameters = parameters,
      .sizes = image_sizes(),
      .inputs = {{"science", "a FITS image"},
                 {"template", "a FITS image of the same shape, aligned with it"},
                 {"substamps", "lines of 'x y', from 1: centres to fit in place of the search's", false}}};
}

PairOnDisk SubtractionWorkload::load(const InputRequest& request) {
  Options options = options_of(request.parameters);
  std::map<std::string, Path> files = request.files;
  if (files.empty()) {
    const StarFieldFiles generated = generated_pair(request);
    files = {{"science", generated.science}, {"template", generated.template_image}};
  }
  if (files.contains("substamps")) {
    options.centres = read_positions(files.at("substamps"));
    options.search = false;
  }
  LoadedPair loaded = load_pair({exposure_request(request.parameters, Template, files.at("template")),
                                 exposure_request(request.parameters, Science, files.at("science"))},
                                options);
  PairOnDisk pair{std::move(loaded.pair), {files.at("template"), files.at("science")}, loaded.decodings};
  if (!request.files.empty()) pair.notes = loaded.notes;
  pair.out = request.folder / "difference.fits";
  return pair;
}

std::vector<Path> SubtractionWorkload::generate(const InputRequest& request) {
  const StarFieldFiles files(request.folder);
  const std::vector paths{files.science, files.template_image, files.truth};
  for (const Path& path : paths) request.require_free(path.filename());
  write_star_field(star_field_of(request), files);
  return paths;
}

void SubtractionWorkload::digest(const Input& input, Digest& digest) {
  for (const Exposure& exposure : input.exposures) {
    digest.add(exposure.image.width).add(exposure.image.pixels).add(std::span(&exposure.detector, 1));
  }
  const Options& options = input.options;
  const Geometry geometry = input.geometry();
  digest.add(std::array{geometry.r, geometry.s, geometry.stamps_x, geometry.stamps_y, geometry.kernel_order,
                        geometry.background_order, options.substamps,
                        options.convolved ? int{*options.convolved} : -1,
                        options.units ? int{*options.units} : -1});
  digest.add(options.threshold).add(options.centres);
}

// Each run reads the files again, so it is `read` that turns the images.
void SubtractionWorkload::alter(Input& input) {
  input.half_turned = true;
  for (Exposure& exposure : input.exposures) std::ranges::reverse(exposure.mask);
  const Geometry geometry = input.geometry();
  for (Point& centre : input.options.centres)
    centre = {geometry.width - 1 - centre.x, geometry.height - 1 - centre.y};
}

Work SubtractionWorkload::work(const Input& input) {
  const Geometry geometry = input.geometry();
  const double inner =
      static_cast<double>(geometry.width - 2 * geometry.r) * (geometry.height - 2 * geometry.r);
  // Two images in; the difference, its noise and its mask out. The image and its variance are both convolved.
  const double bytes = static_cast<double>(geometry.pixels()) * (4 * sizeof(float) + sizeof(std::uint16_t));
  return {.bytes = bytes,
          .operations = 2 * 2 * inner * geometry.taps(),
          .transfer_bytes = bytes,
          .stages = {"init", "fill", "check", "convolve", "output"}};
}

void SubtractionWorkload::read(Input& input) { read_pair(input, /*is_serial=*/true); }
void SubtractionWorkload::tuned_read(Input& input) { read_pair(input, /*is_serial=*/false); }

void SubtractionWorkload::write(const Input& input, const Output& output) {
  write_difference(input.out, output, FitsWriter::Pace::Serial);
}
void SubtractionWorkload::tuned_write(const Input& input, const Output& output) {
  write_difference(input.out, output, FitsWriter::Pace::Quick);
}

// Replacing a file would make ext4 flush it to disk, which a first write does not pay for.
void SubtractionWorkload::remove_written(const Input& input) { std::filesystem::remove(input.out); }

Metrics SubtractionWorkload::metrics(const Input& input, const Output& output) {
  const Geometry geometry = input.geometry();
  return {{"stamps", geometry.stamps()},
          {"basis_functions", geometry.basis},
          {"kernel_terms", geometry.kernel_terms()},
          {"background_terms", terms_of_order(geometry.background_order)},
          {"clipping_sigmas", input.options.statistics_sigmas},
          {"ill_posed", why_kernel_is_wild(input, output).empty() ? 0 : 1},
          {"kernel_sum", output.summary.kernel_sum},
          {"substamps_used", static_cast<double>(output.used.size())},
          {"solves", output.summary.solves},
          {"difference_sigma", output.summary.image.clipped.difference.deviation}};
}

// Around the brightest new source.
std::vector<Preview> SubtractionWorkload::previews(const Input& input, const Output& output) {
  std::size_t peak = 0;
  for (std::size_t i = 0; i < output.mask.pixels.size(); ++i) {
    if (output.mask.pixels[i] == 0 && output.difference.pixels[i] > output.difference.pixels[peak]) peak = i;
  }
  const Point centre{static_cast<int>(peak % output.mask.width), static_cast<int>(peak / output.mask.width)};
  const auto preview = [&](const char* title, const Image<float>& image) {
    const Clipped sky = clip(image.pixels, 3, image_passes);
    return cut_out(title, image, centre, sky.mean - 4 * sky.deviation, sky.mean + 12 * sky.deviation);
  };
  return {preview("science", input.exposures[Science].image),
          preview("template", input.exposures[Template].image), preview("difference", output.difference)};
}

}  // namespace reprise::subtraction
