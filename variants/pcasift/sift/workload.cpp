#include "variants/pcasift/sift/workload.hpp"

#include <fmt/format.h>

#include "datasets/formats/photograph.hpp"
#include "datasets/generators/dead_leaves.hpp"
#include "datasets/random.hpp"
#include "harness/workload.hpp"
#include "variants/pcasift/model/outline.hpp"
#include "variants/pcasift/sift/command.hpp"

namespace reprise::pcasift {
namespace {

const RegisterWorkload<PcaSiftWorkload, PcaSift> sift_workload{{
    .notes = [](const PcaSift::Input& input) { return input.notes; },
    .metrics = PcaSiftWorkload::metrics,
    .previews = PcaSiftWorkload::previews,
    .command = {.open = open_features_command,
                .thread_safe_variants = {"cpu-tuned", "cuda-tuned"},
                .job = "all of the images, from files to files"},
    .program_files = PcaSiftWorkload::program_files,
}};

Parameters batch(double images, double width, double height) {
  return {{{"images", images}, {"width", width}, {"height", height}}};
}

// Images go in pairs that differ from the mean size by the same amount, up to an eighth, either way.
std::vector<Frame> generated_frames(const InputRequest& request) {
  const int count = request.parameters.integer("images");
  std::vector<Frame> frames;
  for (int k = 0; k < count; ++k) {
    Random random(request.shape_seed.value_or(request.seed), 0, k / 2);
    const double spread = k % 2 == 1 ? -0.125 : (k + 1 < count ? 0.125 : 0);
    const auto side = [&](const char* name) {
      const int mean = request.parameters.integer(name);
      return mean + static_cast<int>(mean * spread * random.uniform(-1, 1));
    };
    frames.push_back({frames.empty() ? 0 : frames.back().end(), side("width"), side("height")});
  }
  return frames;
}

void generate_images(const InputRequest& request, PcaSift::Input& input) {
  input.frames = generated_frames(request);
  if (std::ranges::any_of(input.frames,
                          [](const Frame& frame) { return frame.pixels() > most_photograph_pixels; }))
    throw InputError(
        fmt::format("an image may have at most {:.0f} million pixels", most_photograph_pixels / 1e6));
  require_memory(8.0 * input.frames.back().end(), "choose fewer or smaller images");
  input.pixels.resize(input.frames.back().end());
#pragma omp parallel for schedule(dynamic)
  for (std::size_t k = 0; k < input.frames.size(); ++k) {
    const Frame& frame = input.frames[k];
    std::ranges::copy(
        dead_leaves(frame.width, frame.height, request.parameters.real("detail"), request.seed, k).pixels,
        &input.pixels[frame.offset]);
  }
}

void read_images(const Path& name, PcaSift::Input& input) {
  const std::vector<Path> files = photographs_in({name});
  if (files.size() > PcaSift::most_images)
    throw InputError(fmt::format("{}: has over {} images", name.string(), PcaSift::most_images));
  for (const Path& file : files) {
    const Photograph photograph = read_photograph(file);
    require_memory(12.0 * static_cast<double>(input.pixels.size() + photograph.pixels.size()),
                   "choose fewer images");
    input.add(photograph);
    input.notes.insert(input.notes.end(), photograph.notes.begin(), photograph.notes.end());
  }
}

}  // namespace

WorkloadInfo PcaSiftWorkload::info() {
  constexpr double largest_mean_side = 24000;
  return {.field = "pcasift",
          .description = "finds the keypoints of photographs, and describes each by 36 numbers",
          .stages = {"upload", "pyramid", "keypoints", "descriptors", "download", "wait_for_cpu"},
          .parameters = {{.name = "images",
                          .description = "in the batch",
                          .default_value = 64.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = most_images,
                          .generator_only = true},
                         {.name = "width",
                          .description = "their mean, in pixels",
                          .default_value = 515.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = largest_mean_side,
                          .generator_only = true},
                         {.name = "height",
                          .description = "their mean, in pixels",
                          .default_value = 439.0,
                          .numbers = Numbers::Whole,
                          .low = 1,
                          .high = largest_mean_side,
                          .generator_only = true},
                         {.name = "detail",
                          .description = "how crowded they are; 1 gives the paper's density of keypoints",
                          .default_value = 1.0,
                          .numbers = Numbers::Real,
                          .low = 0,
                          .high = 10,
                          .generator_only = true}},
          .sizes = {{"quick", {batch(4, 200, 160)}},
                    {"paper", {batch(64, 515, 439)}},
                    {"large", {batch(64, 515, 439)}}},
          .inputs = {
              {"images", "a PNG, JPEG, TIFF, WebP, BMP or PGM file, or a folder of them"},
              {"projection", "a matrix in Ke's format, in place of the built-in one", /*required=*/false}}};
}

PcaSift::Input PcaSiftWorkload::load(const InputRequest& request) {
  const auto own = request.files.find("projection");
  Input input{.projection = own == request.files.end() ? trained_projection() : read_projection(own->second)};
  if (request.files.empty()) {
    generate_images(request, input);
  } else {
    read_images(request.files.at("images"), input);
  }
  return input;
}

std::vector<Path> PcaSiftWorkload::generate(const InputRequest& request) {
  std::vector<std::string> names(request.parameters.integer("images"));
  for (std::size_t k = 0; k < names.size(); ++k) names[k] = fmt::format("image-{:04}.png", k + 1);
  std::vector<Path> files = request.paths_for(names);
  Input input;
  generate_images(request, input);
  for (std::size_t k = 0; k < files.size(); ++k) {
    const Frame& frame = input.frames.at(k);
    Image<float> image(frame.width, frame.height);
    std::copy_n(&input.pixels[frame.offset], frame.pixels(), image.pixels.begin());
    write_png(files[k], image);
  }
  return files;
}

void PcaSiftWorkload::digest(const Input& input, Digest& digest) {
  digest.add(input.pixels).add(input.frames).add(input.projection.mean).add(input.projection.components);
}

void PcaSiftWorkload::alter(Input& input) {
  for (const Frame& frame : input.frames)
    std::ranges::reverse(std::span(input.pixels).subspan(frame.offset, frame.pixels()));
}

// The blurs alone, as the rest depends on how many keypoints there are.
Work PcaSiftWorkload::work(const Input& input) {
  Work work{.bytes = 4.0 * std::ssize(input.pixels)};
  for (const Octave& octave : Layout(input.frames).octaves) {
    const double pixels = 1.0 * octave.width * octave.height;
    for (int level = octave.number == 0 ? 0 : 1; level < gaussian_levels; ++level)
      work.operations += pixels * 2 * (3 * blur_radius(level) + 1);
  }
  work.stages = {"pyramid"};
  return work;
}

Metrics PcaSiftWorkload::metrics(const Input& input, const Output& output) {
  const auto images = static_cast<double>(input.frames.size());
  return {{"keypoints", output.features.size()},
          {"keypoints_per_image", std::ssize(output.features) / images},
          {"input_bytes", input.pixels.size() * sizeof(float)},
          {"output_bytes", output.features.size() * sizeof(Feature)}};
}

std::vector<Preview> PcaSiftWorkload::previews(const Input& input, const Output& output) {
  const Frame& frame = input.frames.front();
  Preview preview{"keypoints", std::min(frame.width, 192), std::min(frame.height, 160), {}};
  for (int y = 0; y < preview.height; ++y) {
    for (int x = 0; x < preview.width; ++x)
      preview.pixels.push_back(std::lround(200 * input.pixels[std::int64_t{y} * frame.width + x]));
  }
  for (const Feature& feature : std::span(output.features).first(output.counts.front())) {
    trace_keypoint(feature.keypoint, [&](int x, int y) {
      if (x >= 0 && y >= 0 && x < preview.width && y < preview.height)
        preview.pixels[y * preview.width + x] = 255;
    });
  }
  return {preview};
}

}  // namespace reprise::pcasift
