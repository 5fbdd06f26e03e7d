// The feature extraction's input and output as files. A program does not say at which sample of the pyramid a
// keypoint settled, so keypoints are paired by their places.
#include <fmt/format.h>

#include <algorithm>
#include <cmath>
#include <numbers>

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

// A program's features, which can be searched by place.
class GivenFeatures {
 public:
  GivenFeatures(std::size_t images, const NamedFiles& given) : by_image_(images) {
    if (!given.contains("keypoints"))
      throw InputError("descriptors.npy: cannot be judged without the output 'keypoints'");
    const Path& file = given.at("keypoints");
    const HostArray<float> rows = read_npy<float>(file, {any_rows, keypoint_columns});
    count_ = rows.size() / keypoint_columns;
    HostArray<float> descriptors(count_ * descriptor_length);
    if (given.contains("descriptors") && count_ > 0)
      descriptors = read_npy<float>(given.at("descriptors"), {count_, descriptor_length});
    for (std::size_t k = 0; k < count_; ++k) {
      const auto row = std::span(rows).subspan(k * keypoint_columns, keypoint_columns);
      if (!std::isfinite(row[0] + row[1] + row[2] + row[3] + row[4]) || row[0] < 0 ||
          row[0] >= static_cast<float>(images))
        throw InputError(fmt::format("{}: row {} names no image, or is not finite", file.string(), k));
      Feature& feature = by_image_[static_cast<std::size_t>(row[0])].emplace_back();
      feature.keypoint = {.x = row[1], .y = row[2], .scale = row[3], .angle = row[4]};
      std::copy_n(&descriptors[k * descriptor_length], descriptor_length, feature.descriptor.begin());
    }
    for (std::vector<Feature>& features : by_image_) std::ranges::sort(features, {}, column_of);
  }

  [[nodiscard]] double count() const { return static_cast<double>(count_); }

  /// The first feature within `reach` of `place` that `suits` accepts, or null.
  template <class Suits>
  [[nodiscard]] const Feature* find(std::size_t image, const Keypoint& place, float reach,
                                    Suits suits) const {
    const std::vector<Feature>& features = by_image_[image];
    for (auto one = std::ranges::lower_bound(features, place.x - reach, {}, column_of);
         one != features.end() && one->keypoint.x <= place.x + reach; ++one) {
      if (std::hypot(one->keypoint.x - place.x, one->keypoint.y - place.y) <= reach && suits(one->keypoint))
        return &*one;
    }
    return nullptr;
  }

 private:
  static float column_of(const Feature& feature) { return feature.keypoint.x; }

  std::vector<std::vector<Feature>> by_image_;
  std::size_t count_ = 0;
};

Checks check_feature_files(const PcaSift::Input& input, const PcaSift::Output& reference,
                           const NamedFiles& given) {
  const GivenFeatures found(input.frames.size(), given);
  double pairs = 0;
  double squared_errors = 0;
  double squared_lengths = 0;
  for (std::size_t image = 0; const auto& features : reference.by_image()) {
    for (const Feature& wanted : features) {
      const Keypoint& place = wanted.keypoint;
      const float reach = 0.02F * pixel_size(place.sample.octave);
      const Feature* const partner = found.find(image, place, reach, [&](const Keypoint& other) {
        return std::abs(other.scale - place.scale) <= reach &&
               std::abs(std::remainder(other.angle - place.angle, 2 * std::numbers::pi)) <=
                   std::numbers::pi / 360;
      });
      if (partner == nullptr) continue;
      ++pairs;
      for (int d = 0; d < descriptor_length; ++d) {
        squared_errors += std::pow(partner->descriptor[d] - wanted.descriptor[d], 2);
        squared_lengths += std::pow(wanted.descriptor[d], 2);
      }
    }
    ++image;
  }
  const double most = std::max(found.count(), static_cast<double>(reference.features.size()));
  Checks checks{{"unpaired", std::max(most - pairs - 2, 0.0) / std::max(most, 1.0), 0.01,
                 "the share of keypoints, beyond two, with no partner; rounding alone gives about 0.1%", ""}};
  if (given.contains("descriptors"))
    checks.push_back({"descriptor_rms", std::sqrt(squared_errors / std::max(squared_lengths, 1e-30)), 0.003,
                      "of the descriptors' length, as for a built-in variant", ""});
  return checks;
}

// The second check keeps a grid of points from passing the first.
Checks check_blobs_found(const InputRequest& /*request*/, const PcaSift::Input& input,
                         const PcaSift::Output& reference, const Path& given) {
  constexpr std::size_t most_images = 16;
  const GivenFeatures found(input.frames.size(), {{"keypoints", given}});
  double blobs = 0;
  double overlooked = 0;
  for (std::size_t image = 0; image < input.frames.size(); image += input.frames.size() / most_images + 1) {
    for (const Keypoint& blob : find_clear_blobs(input.pixels.data(), input.frames[image])) {
      const auto is_as_large = [&](const Keypoint& other) {
        return other.scale < 1.5 * blob.scale && blob.scale < 1.5 * other.scale;
      };
      ++blobs;
      overlooked += found.find(image, blob, blob.scale / 2, is_as_large) == nullptr ? 1 : 0;
    }
  }
  return {
      {"blobs_overlooked", blobs > 0 ? overlooked / blobs : 1, 0.4,
       "the share of clear blobs with no keypoint of their size; a detector may drop a few", ""},
      {"keypoints_over_serial", found.count() / std::max(static_cast<double>(reference.features.size()), 1.0),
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
      .truth = {.output = "keypoints",
                .description = "its keypoints lie on the clear blobs of the generated images"},
      .check_truth = check_blobs_found};
}

}  // namespace reprise::pcasift
