#include "variants/pcasift/tool/key_file.hpp"

#include <fmt/compile.h>

#include <algorithm>
#include <cmath>

#include "datasets/formats/npy.hpp"
#include "datasets/formats/volume_file.hpp"
#include "reprise/errors.hpp"
#include "support/numbers.hpp"
#include "variants/pcasift/engine/defaults.hpp"

namespace reprise::pcasift {
namespace {

constexpr std::size_t numbers_per_keypoint = 4 + descriptor_length;

bool is_usable(float number) { return std::abs(number) <= largest_component; }

Features features_in(std::span<const float> numbers, bool x_first) {
  Features features(numbers.size() / numbers_per_keypoint);
  const float* next = numbers.data();
  for (Feature& feature : features) {
    feature.keypoint = {next[x_first ? 0 : 1], next[x_first ? 1 : 0], next[2], next[3], {}};
    std::copy_n(next + 4, descriptor_length, feature.descriptor.begin());
    next += numbers_per_keypoint;
  }
  return features;
}

}  // namespace

void write_key_file(const Path& path, std::span<const Feature> features) {
  constexpr int per_line = 12;
  fmt::memory_buffer text;
  const auto end = fmt::format_to(fmt::appender(text), "{} {}\n", features.size(), descriptor_length);
  for (const auto& [keypoint, descriptor] : features) {
    fmt::format_to(end, "{:.2f} {:.2f} {:.3f} {:.4f}\n", keypoint.y, keypoint.x, keypoint.scale,
                   keypoint.angle);
    for (int d = 0; d < descriptor_length; ++d) {
      fmt::format_to(end, FMT_COMPILE(" {}"), static_cast<std::int64_t>(descriptor[d]));
      if (d % per_line == per_line - 1) text.push_back('\n');
    }
  }
  write_text_file(path, {text.data(), text.size()});
}

Features read_key_file(const Path& path) {
  const auto fail = [&](const std::string& cause) { throw InputError(path.string() + ": " + cause); };
  const std::vector<float> numbers = parse_numbers<float>(read_text_file(path), path);
  if (numbers.size() < 2) fail("does not start with a count and a length");
  if (numbers[1] != descriptor_length)
    fail(fmt::format("has descriptors of {} numbers, and PCA-SIFT's have {}", numbers[1], descriptor_length));
  if (static_cast<double>(numbers.size() - 2) != double{numbers[0]} * numbers_per_keypoint ||
      numbers[0] != std::floor(numbers[0])) {
    fail(fmt::format("promises {} keypoints of {} numbers each, but {} numbers follow", numbers[0],
                     numbers_per_keypoint, numbers.size() - 2));
  }
  if (!std::ranges::all_of(numbers, is_usable)) fail("has a number beyond 1e18");
  return features_in(std::span(numbers).subspan(2), /*x_first=*/false);
}

void write_feature_array(const Path& path, std::span<const Feature> features) {
  std::vector<float> values;
  for (const auto& [keypoint, descriptor] : features) {
    values.insert(values.end(), {keypoint.x, keypoint.y, keypoint.scale, keypoint.angle});
    for (const float component : descriptor) values.push_back(std::trunc(component));
  }
  write_npy(path, "<f4", {features.size(), numbers_per_keypoint}, std::as_bytes(std::span(values)));
}

bool is_key_file(const Path& path) {
  return starts_like(path, "^(\xEF\xBB\xBF)?\\s*[0-9]+[ \t]+(36|128)(\\s|$)");
}

Features read_feature_array(const Path& path) {
  if (starts_like(path, R"('shape': \(0, 40\))")) return {};
  const Volume array = read_volume(*open_volume(path));
  const std::span values(array.as<float>(), array.bytes.size() / sizeof(float));
  if (array.type != VoxelType::F32 || array.extent.x != numbers_per_keypoint || array.extent.z != 1 ||
      !std::ranges::all_of(values, is_usable))
    throw InputError(
        fmt::format("{}: is not rows of {} finite float32 numbers", path.string(), numbers_per_keypoint));
  return features_in(values, /*x_first=*/true);
}

bool holds_our_features(const Path& path) {
  if (starts_like(path, "^[0-9]+ 36\n")) return true;
  if (!starts_like(path, R"('<f4', 'fortran_order': False, 'shape': \([0-9]+, 40\))")) return false;
  return std::ranges::all_of(read_feature_array(path), [](const Feature& feature) {
    return std::ranges::all_of(feature.descriptor,
                               [](float component) { return component == std::trunc(component); });
  });
}

}  // namespace reprise::pcasift
