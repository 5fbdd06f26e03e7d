// Rounding moves borderline extrema, peaks and window sizes, so keypoints are paired before they are
// compared.
#include <fmt/format.h>

#include <map>
#include <numeric>

#include "harness/checks.hpp"
#include "variants/pcasift/cpu/plain.hpp"
#include "variants/pcasift/model/orientation.hpp"
#include "variants/pcasift/sift/blobs.hpp"
#include "variants/pcasift/sift/ties.hpp"
#include "variants/pcasift/sift/workload.hpp"

namespace reprise::pcasift {
namespace {

constexpr double unpaired_share = 0.01;
constexpr double unpaired_share_of_part = 3 * unpaired_share;

// Compares two keypoints at one sample. Within these limits, their patches are all but the same.
bool are_a_pair(const Keypoint& first, const Keypoint& second) {
  constexpr double half_a_degree = pi / 360;
  constexpr double pixels = 0.02;
  return std::abs(std::remainder(double{first.angle} - second.angle, 2 * std::numbers::pi)) <=
             half_a_degree &&
         std::hypot(first.x - second.x, first.y - second.y, first.scale - second.scale) <=
             pixels * pixel_size(first.sample.octave) &&
         window_side(first) == window_side(second);
}

double distance(const Descriptor& first, const Descriptor& second) {
  double squares = 0;
  for (int d = 0; d < descriptor_length; ++d) squares += std::pow(double{first[d]} - second[d], 2);
  return std::sqrt(squares);
}

bool is_finite(const Feature& feature) {
  const Keypoint& keypoint = feature.keypoint;
  return std::isfinite(keypoint.x + keypoint.y + keypoint.scale + keypoint.angle +
                       distance(feature.descriptor, {}));
}

Check well_formed(const PcaSift::Input& input, const PcaSift::Output& output) {
  Check check{"malformed", 0, 0,
              "the counts add up, every number is finite, and keypoints are in the image and in order"};
  if (output.counts.size() != input.frames.size() ||
      std::ranges::any_of(output.counts, [](int count) { return count < 0; }) ||
      std::reduce(output.counts.begin(), output.counts.end(), std::int64_t{0}) !=
          std::ssize(output.features)) {
    check.value = 1;
    check.where = "the counts";
    return check;
  }
  const auto images = output.by_image();
  for (std::size_t image = 0; image < images.size(); ++image) {
    const auto& features = images[image];
    for (std::size_t k = 0; k < features.size(); ++k) {
      const Keypoint& keypoint = features[k].keypoint;
      if (is_finite(features[k]) && keypoint.x > 0 && keypoint.x < input.frames[image].width &&
          keypoint.y > 0 && keypoint.y < input.frames[image].height && keypoint.sample.octave >= 0 &&
          keypoint.sample.octave < most_octaves &&
          (k == 0 || comes_before(features[k - 1].keypoint, keypoint)))
        continue;
      if (check.value++ == 0) check.where = fmt::format("keypoint {} of image {}", k, image);
    }
  }
  return check;
}

// Keypoints that share a sample fail together, so a group counts samples.
struct Group {
  int samples = 0;
  int lacking = 0;  // With a keypoint of serial's that has no partner.
  int extra = 0;    // With one of the variant's.

  // Any one sample may be borderline.
  [[nodiscard]] double unpaired() const {
    return std::max(std::max(lacking, extra) - 1, 0) / std::max<double>(samples, 1);
  }

  // In an image or an octave, two or three samples may be borderline, unless they are most of it.
  [[nodiscard]] double unpaired_as_a_part() const {
    return std::max(lacking, extra) <= 3 && unpaired() < 0.25 ? 0 : unpaired();
  }
};

class Comparison {
 public:
  void add_image(int image, std::span<const Feature> expected, std::span<const Feature> actual) {
    image_ = image;
    while (!expected.empty() || !actual.empty()) {
      const bool from_expected =
          actual.empty() || (!expected.empty() && expected[0].keypoint.sample < actual[0].keypoint.sample);
      const Sample sample = (from_expected ? expected : actual)[0].keypoint.sample;
      add_sample(sample, take(expected, sample), take(actual, sample));
    }
  }

  // No later image can make up for that.
  [[nodiscard]] bool has_failed_image() const {
    return std::ranges::any_of(images_, [](const auto& image) {
      return image.second.unpaired_as_a_part() > unpaired_share_of_part;
    });
  }

  [[nodiscard]] Checks checks() const {
    Check in_part{"unpaired_in_part", 0, unpaired_share_of_part,
                  "the same for each image and each octave; a small part varies more"};
    const auto consider = [&](const char* kind, const std::map<int, Group>& groups) {
      for (const auto& [number, group] : groups) {
        if (group.unpaired_as_a_part() <= in_part.value) continue;
        in_part.value = group.unpaired();
        in_part.where = fmt::format("{} {}", kind, number);
      }
    };
    consider("image", images_);
    consider("octave", octaves_);
    return {{"unpaired", all_.unpaired(), unpaired_share,
             "the share of samples, beyond one, with a keypoint that has no partner; rounding alone gives "
             "about 0.1%"},
            in_part,
            {"descriptor_rms", std::sqrt(squared_errors_ / std::max(squared_lengths_, 1e-30)), 0.003,
             "of the descriptors' length; 16-bit sums and 8-bit texture weights each give under 0.1%"},
            descriptor_};
  }

 private:
  static std::span<const Feature> take(std::span<const Feature>& features, const Sample& sample) {
    std::size_t count = 0;
    while (count < features.size() && features[count].keypoint.sample == sample) ++count;
    return std::exchange(features, features.subspan(count)).first(count);
  }

  void add_sample(const Sample& sample, std::span<const Feature> expected, std::span<const Feature> actual) {
    std::size_t pairs = 0;
    for (const Feature& wanted : expected) {
      // A sample's angles are at least a bin apart, so no keypoint is taken twice.
      const auto partner = std::ranges::find_if(
          actual, [&](const Feature& found) { return are_a_pair(wanted.keypoint, found.keypoint); });
      if (partner == actual.end()) continue;
      ++pairs;
      add_pair(wanted, *partner);
    }
    for (Group* group : {&all_, &images_[image_], &octaves_[sample.octave]}) {
      ++group->samples;
      group->lacking += pairs < expected.size() ? 1 : 0;
      group->extra += pairs < actual.size() ? 1 : 0;
    }
  }

  void add_pair(const Feature& wanted, const Feature& found) {
    const double error = distance(wanted.descriptor, found.descriptor);
    const double length = distance(wanted.descriptor, {});
    if (error > descriptor_.value * length) {
      descriptor_.value = error / length;
      descriptor_.where =
          fmt::format("({:.2f}, {:.2f}) of image {}", wanted.keypoint.x, wanted.keypoint.y, image_);
    }
    squared_errors_ += error * error;
    squared_lengths_ += length * length;
  }

  int image_ = 0;
  Group all_;
  std::map<int, Group> images_;
  std::map<int, Group> octaves_;
  Check descriptor_{"descriptor", 0, 0.1,
                    "of the descriptor's length; a pair may be half a degree apart, or differ in a sample at "
                    "the image's rim"};
  double squared_errors_ = 0;
  double squared_lengths_ = 0;
};

// The difference of Gaussians at a keypoint, straight from the input. Empty near the image's edge.
std::optional<double> direct_contrast(const float* pixels, const Frame& frame, const Keypoint& keypoint) {
  const double wider = std::exp2(1.0 / intervals);
  const int reach = static_cast<int>(4 * wider * keypoint.scale) + 1;
  const auto column = static_cast<int>(keypoint.x);
  const auto row = static_cast<int>(keypoint.y);
  if (std::min({column, row, frame.width - 1 - column, frame.height - 1 - row}) < reach) return std::nullopt;
  const auto blurred = [&](double sigma) {
    // The input's own blur is taken off, and the blur that doubling adds is put on.
    const double variance = sigma * sigma - 0.25 + 0.1875;
    double sum = 0;
    double weights = 0;
    for (int y = row - reach; y <= row + reach; ++y) {
      for (int x = column - reach; x <= column + reach; ++x) {
        const double weight =
            std::exp(-(std::pow(x - keypoint.x, 2) + std::pow(y - keypoint.y, 2)) / (2 * variance));
        sum += weight * pixels[frame.offset + std::int64_t{y} * frame.width + x];
        weights += weight;
      }
    }
    return sum / weights;
  };
  return std::abs(blurred(wider * keypoint.scale) - blurred(keypoint.scale));
}

Check count_overlooked(const PcaSift::Input& input, const PcaSift::Output& output) {
  constexpr std::size_t most_images = 4;
  const auto images = output.by_image();
  const std::size_t count = std::min(images.size(), most_images);
  double blobs = 0;
  double overlooked = 0;
  for (std::size_t k = 0; k < count; ++k) {
    const std::size_t image = k * (images.size() - 1) / std::max<std::size_t>(count - 1, 1);
    for (const Keypoint& blob : find_clear_blobs(input.pixels.data(), input.frames[image])) {
      const auto is_near = [&](const Feature& found) {
        return std::hypot(found.keypoint.x - blob.x, found.keypoint.y - blob.y) <= blob.scale;
      };
      ++blobs;
      overlooked += std::ranges::any_of(images[image], is_near) ? 0 : 1;
    }
  }
  return {"blobs_overlooked", std::max(overlooked - 2, 0.0) / std::max(blobs, 1.0), 0.4,
          "the share of clear blobs, beyond two, that have no keypoint; refinement drops a few"};
}

// A pattern's copies of one blob count once above, which lets an answer with nothing in it pass. Whether the
// definition keeps those copies is known only by following it, so that is done for an image that got none.
Check count_left_out(const PcaSift::Input& input, const PcaSift::Output& output) {
  Check check{"left_out", 0, 2,
              "the keypoints that the definition finds in an image that has none; two may be borderline"};
  for (std::size_t image = 0; image < input.frames.size() && check.passed(); ++image) {
    if (output.counts[image] > 0) continue;
    const auto frame = std::span(input.frames).subspan(image, 1);
    const Layout layout(frame);
    PlainExtractor extractor(frame, /*parallel=*/true);
    double found = 0;
    for (const Octave& octave : layout.octaves) {
      extractor.build(input.pixels.data(), frame[0], octave);
      found += static_cast<double>(extractor.keypoints().size());
    }
    if (found <= check.value) continue;
    check.value = found;
    check.where = fmt::format("image {}", image);
  }
  return check;
}

}  // namespace

Checks PcaSiftWorkload::check(const Input& input, const Output& reference, const Output& output) {
  Checks checks{well_formed(input, output)};
  if (!checks[0].passed()) return checks;
  const auto expected = reference.by_image();
  const auto actual = output.by_image();
  const auto compare = [&](bool decides_ties) {
    Comparison comparison;
    for (int image = 0; image < std::ssize(actual); ++image) {
      if (!decides_ties) {
        comparison.add_image(image, expected[image], actual[image]);
        continue;
      }
      comparison.add_image(image, decide_ties(input, input.frames[image], expected[image], actual[image]),
                           actual[image]);
      if (comparison.has_failed_image()) break;
    }
    return comparison.checks();
  };
  // Finding the ties costs as much as the job itself, and most images have too few to matter. It ends at the
  // first image that ties do not explain, because every case is also held against an answer that must fail.
  Checks compared = compare(/*decides_ties=*/false);
  if (!std::ranges::all_of(compared, &Check::passed)) compared = compare(/*decides_ties=*/true);
  std::ranges::copy(compared, std::back_inserter(checks));
  return checks;
}

Checks PcaSiftWorkload::check_alone(const Input& input, const Output& output) {
  Checks checks{well_formed(input, output)};
  if (!checks[0].passed()) return checks;
  Check contrast{
      "contrast_shortfall", 0, 0.25,
      "below the threshold, for the first keypoints of each image; the direct sum has no pyramid's errors"};
  const auto images = output.by_image();
  for (std::size_t image = 0; image < images.size(); ++image) {
    int tried = 0;
    for (const Feature& feature : images[image]) {
      // The first octave's Gaussians are too narrow to be sampled at the input's pixels.
      if (feature.keypoint.sample.octave != 1 || tried++ >= 32) continue;
      const double shortfall =
          1 - direct_contrast(input.pixels.data(), input.frames[image], feature.keypoint).value_or(1) /
                  least_contrast;
      if (shortfall <= contrast.value) continue;
      contrast.value = shortfall;
      contrast.where =
          fmt::format("({:.2f}, {:.2f}) of image {}", feature.keypoint.x, feature.keypoint.y, image);
    }
  }
  checks.push_back(contrast);
  checks.push_back(count_overlooked(input, output));
  checks.push_back(count_left_out(input, output));
  return checks;
}

}  // namespace reprise::pcasift
