// The feature extraction's input and output as files.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/npy.hpp"
#include "variants/pcasift/model/extrema.hpp"
#include "variants/pcasift/sift/blobs.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {
namespace {

constexpr std::size_t keypoint_columns = 5;

void write_image_folder(const PcaSift::Input& input, Path& folder) {
  make_folder(folder);
  for (int number = 0; const Frame& frame : input.frames) {
    const std::array sides{frame.height, frame.width};
    write_npy(folder / fmt::format("{:04}.npy", number++), {sides.begin(), sides.end()},
              std::span(input.pixels).subspan(frame.offset, frame.pixels()));
  }
}

void write_keypoints_file(const PcaSift::Input& /*input*/, const PcaSift::Output& output, const Path& file) {
  std::vector<float> rows;
  for (int image = 0; const auto& features : output.by_image()) {
    for (const auto& [keypoint, descriptor] : features)
      rows.insert(rows.end(),
                  {static_cast<float>(image), keypoint.x, keypoint.y, keypoint.scale, keypoint.angle});
    ++image;
  }
  write_npy(file, {output.features.size(), keypoint_columns}, rows);
}

void write_descriptors_file(const PcaSift::Input& /*input*/, const PcaSift::Output& output,
                            const Path& file) {
  std::vector<float> rows;
  for (const Feature& feature : output.features)
    rows.insert(rows.end(), feature.descriptor.begin(), feature.descriptor.end());
  write_npy(file, {output.features.size(), descriptor_length}, rows);
}

// Undoes keypoint_at(). A keypoint settles within half a sample of its place and its scale.
Sample sample_of(const Keypoint& keypoint) {
  const double levels = intervals * std::log2(std::max(keypoint.scale, 1e-3F) / (base_sigma * pixel_size(0)));
  const int level = static_cast<int>(std::lround(std::clamp(levels, 1.0, 1.0 * intervals * most_octaves)));
  const int octave = (level - 1) / intervals;
  const auto in_samples = [&](float place) {
    return static_cast<int>(
        std::lround(std::clamp((place - doubled_origin) / pixel_size(octave), -1e9F, 1e9F)));
  };
  return {.octave = octave,
          .level = level - octave * intervals,
          .row = in_samples(keypoint.y),
          .column = in_samples(keypoint.x)};
}

// The descriptors are zero unless they are given.
PcaSift::Output read_features(const PcaSift::Input& input, const NamedFiles& given) {
  if (!given.contains("keypoints"))
    throw InputError("descriptors.npy: cannot be judged without the output 'keypoints'");
  const Path& file = given.at("keypoints");
  const HostArray<float> rows = read_npy<float>(file, {any_rows, keypoint_columns});
  const std::size_t count = rows.size() / keypoint_columns;
  HostArray<float> descriptors(count * descriptor_length, 0);
  if (given.contains("descriptors") && count > 0)
    descriptors = read_npy<float>(given.at("descriptors"), {count, descriptor_length});
  std::vector<std::vector<Feature>> by_image(input.frames.size());
  for (std::size_t k = 0; k < count; ++k) {
    const auto row = std::span(rows).subspan(k * keypoint_columns, keypoint_columns);
    if (!std::isfinite(row[0] + row[1] + row[2] + row[3] + row[4]) || row[0] < 0 ||
        row[0] >= static_cast<float>(by_image.size()))
      throw InputError(fmt::format("{}: row {} names no image, or is not finite", file.string(), k));
    Feature& feature = by_image[static_cast<std::size_t>(row[0])].emplace_back();
    feature.keypoint = {.x = row[1], .y = row[2], .scale = row[3], .angle = row[4]};
    feature.keypoint.sample = sample_of(feature.keypoint);
    std::copy_n(&descriptors[k * descriptor_length], descriptor_length, feature.descriptor.begin());
  }
  PcaSift::Output output;
  for (std::vector<Feature>& features : by_image) {
    std::ranges::sort(features, comes_before, &Feature::keypoint);
    output.counts.push_back(static_cast<int>(features.size()));
    output.features.insert(output.features.end(), features.begin(), features.end());
  }
  return output;
}

Checks check_feature_files(const PcaSift::Input& input, const PcaSift::Output& reference,
                           const NamedFiles& given) {
  Checks checks = PcaSiftWorkload::check(input, reference, read_features(input, given));
  if (!given.contains("descriptors"))
    std::erase_if(checks, [](const Check& check) { return check.name.starts_with("descriptor"); });
  return checks;
}

// The second check keeps a grid of points from passing the first.
Checks check_blobs_found(const InputRequest& /*request*/, const PcaSift::Input& input,
                         const PcaSift::Output& reference, const Path& given) {
  constexpr std::size_t most_images = 16;
  const PcaSift::Output output = read_features(input, {{"keypoints", given}});
  const auto found = output.by_image();
  double blobs = 0;
  double overlooked = 0;
  for (std::size_t image = 0; image < input.frames.size(); image += input.frames.size() / most_images + 1) {
    for (const Keypoint& blob : find_clear_blobs(input.pixels.data(), input.frames[image])) {
      const auto lies_on_it = [&](const Keypoint& other) {
        return other.scale < 1.5 * blob.scale && blob.scale < 1.5 * other.scale &&
               std::hypot(other.x - blob.x, other.y - blob.y) <= blob.scale / 2;
      };
      ++blobs;
      overlooked += std::ranges::any_of(found[image], lies_on_it, &Feature::keypoint) ? 0 : 1;
    }
  }
  return {{"blobs_overlooked", blobs > 0 ? overlooked / blobs : 1, 0.4,
           "the share of clear blobs with no keypoint of their size; a detector may drop a few", ""},
          {"keypoints_over_serial",
           static_cast<double>(output.features.size()) /
               std::max(static_cast<double>(reference.features.size()), 1.0),
           5, "a lower threshold finds a few times as many", ""}};
}

}  // namespace

ProgramFiles<PcaSiftWorkload> PcaSiftWorkload::program_files() {
  return {
      .inputs = {{{"images", "a folder with 0000.npy, 0001.npy and so on, each of float32 from 0 to 1", "",
                   /*is_generated=*/true},
                  write_image_folder},
                 {{"projection", "the matrix, as text in Ke's format", ".txt"},
                  [](const Input& input, Path& file) { write_projection(file, input.projection); }}},
      .outputs = {{{"keypoints", "a row for each: its image's number, x, y, scale, and angle in radians"},
                   write_keypoints_file},
                  {{"descriptors", "a row of 36 for each keypoint"}, write_descriptors_file}},
      .check = check_feature_files,
      .perturb =
          [](Input& input, double share) {
            for (float& pixel : input.pixels) pixel *= static_cast<float>(1 - 0.01 * share);
          },
      .truth = {.output = "keypoints",
                .description = "its keypoints lie on the clear blobs of the generated images"},
      .check_truth = check_blobs_found};
}

}  // namespace reprise::pcasift
